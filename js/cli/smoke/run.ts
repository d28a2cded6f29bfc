// Runs the app once, in a new profile, and notes what happens. It judges nothing.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Drive, DriveContext } from '../../testing/drive.js';
import type { ModelRequest } from '../../testing/model-stub.js';
import { type Profile, createProfile } from '../../testing/profile.js';
import { type Step, pause, text } from '../../testing/steps.js';
import { LOGGING, electronAmong } from '../electron-crashes.js';
import { type AppProcess, type Exit, GuardedApp, after } from '../guarded-app.js';
import { endingOf } from '../output.js';
import { hasCompletedTurn, notifySetting } from './completion.js';
import { type Driving, startDrive } from './drive.js';
import { Inspector, MAIN_PORT, WINDOWS_PORT } from './inspector.js';
import { type Cast, castOf } from './processes.js';
import { type Subject, argsWith } from './subject.js';

const POLL_MS = 25;
/** After its turn, the app gets this long to end by itself, or to crash over the answer. */
const AFTERMATH_MS = 1000;
/** How long a drive may go on once the app has ended. */
const DRIVE_GRACE_MS = 5000;
/** From SIGTERM until the app has to be gone. It may wait for its Codex first. */
const QUIT_MS = 15_000;

export interface Plan {
  subject: Subject;
  drive: Drive | undefined;
  signedIn: boolean;
  timeoutMs: number;
  settleMs: number;
  /** Each run makes a folder of its own there. */
  logs: string;
  interrupted: AbortSignal;
}

export interface Observed {
  lastOutput: string;
  recording: string;
  /** One for each request to the model. */
  casts: Cast[];
  codexVersion: string | null;
  /** A turn was completed; or in the killed run, the app was killed in the middle of one. */
  hasReachedGoal: boolean;
  hasTimedOut: boolean;
  driveProblem: string | undefined;
  /** In words. */
  crash: string | undefined;
  /** The signal that it ended by, if it did not end by itself. */
  endedBy: 'SIGTERM' | 'SIGKILL' | undefined;
  exit: Exit | null;
  leftovers: AppProcess[];
}

export async function runApp(plan: Plan, run: DriveContext['run']): Promise<Observed> {
  const { subject, drive, interrupted } = plan;
  const folder = join(plan.logs, run);
  mkdirSync(folder, { recursive: true });
  const [log, recording, mark] = [
    join(folder, 'app.log'),
    join(folder, 'recording.jsonl'),
    join(folder, 'turn-completed'),
  ];
  const casts: Cast[] = [];
  let isMidTurn = false;

  function intercept(steps: Step[], { headers }: ModelRequest): Step[] {
    casts.push(castOf(app.processes(), subject.folder));
    const endsTurn = !headers['x-openai-subagent'] && !steps.some((step) => 'item' in step);
    if (run === 'normal' || !endsTurn) return steps;
    isMidTurn = true;
    return [text('The app is about to be killed.', { phase: 'commentary' }), pause()];
  }

  async function until(holds: () => unknown, ms: number): Promise<void> {
    const deadline = after(ms, interrupted);
    while (!holds() && !deadline.aborted) await sleep(POLL_MS);
  }

  await using profile = await createProfile({
    signedIn: plan.signedIn,
    config: { top: notifySetting(mark) },
    intercept,
  });
  const env = { ...profile.env, ...LOGGING, CODEX_HOST_RECORD: recording };
  const switches = subject.isElectron ? [...profile.args, MAIN_PORT, ...(drive ? [WINDOWS_PORT] : [])] : [];
  const app = await GuardedApp.start({ program: subject.program, args: argsWith(subject, switches), env, log });
  const over = new AbortController();
  try {
    const inspector = new Inspector(log, over.signal);
    if (subject.isElectron) inspector.reportCrashes().catch(() => {});
    const given = { run, model: profile.model, cwd: profile.cwd, env, pid: app.pid, signal: over.signal };
    const driving: Driving = drive ? startDrive(drive, given, inspector, subject.isElectron) : { isDone: true };
    const hasCompleted = () => casts.length > 0 && hasCompletedTurn({ mark, recording, codexHome: profile.codexHome });
    const isReady = () => (run === 'killed' ? isMidTurn : driving.isDone && hasCompleted());
    const isDead = () => app.exit !== null || inspector.crash() !== undefined;
    await until(() => isReady() || isDead() || driving.problem, plan.timeoutMs);
    const hasTimedOut = !isReady() && !isDead() && !driving.problem;
    const wasKilledInTurn = isMidTurn && !isDead();
    if (run === 'normal' && !hasTimedOut) await until(isDead, AFTERMATH_MS);
    const endedWell = app.exit !== null && !app.hasCrashed;
    if (endedWell) await until(() => driving.isDone || driving.problem, Math.min(DRIVE_GRACE_MS, plan.timeoutMs));
    const isUnfinished = (hasTimedOut || endedWell) && !driving.isDone;
    const driveProblem = driving.problem ?? (isUnfinished ? 'It had not returned when its time was up.' : undefined);

    // An error dialog would keep a crashed app from quitting.
    const earlierCrash = inspector.crash();
    const endedBy = app.exit ? undefined : run === 'killed' || earlierCrash ? 'SIGKILL' : 'SIGTERM';
    const appPid = electronAmong(app.processes()) ?? casts.at(-1)?.appPid;
    if (endedBy) app.signal(endedBy, appPid);
    await until(() => app.exit || (endedBy === 'SIGTERM' && inspector.crash()), Math.min(QUIT_MS, plan.timeoutMs));
    const innerCrash = endedBy === 'SIGKILL' ? earlierCrash : inspector.crash();
    const isStuckOnCrash = innerCrash !== undefined && !app.exit;
    const ownCrash = app.hasCrashed && app.exit ? `it ${endingOf(app.exit)}` : undefined;
    const crash = innerCrash ?? ownCrash;
    const leftovers = await app.leftovers(after(app.exit ? plan.settleMs : 0, interrupted));
    return {
      lastOutput: inspector.lastOutput(),
      recording,
      casts,
      codexVersion: /\/(\d+\.\d+\.\S+) \(/.exec(profile.model.requests[0]?.headers['user-agent'] ?? '')?.[1] ?? null,
      hasReachedGoal: run === 'killed' ? wasKilledInTurn : hasCompleted(),
      hasTimedOut,
      driveProblem: wasKilledInTurn ? undefined : driveProblem,
      crash: crash && endedBy === 'SIGTERM' ? `${crash} while it was quitting` : crash,
      endedBy: isStuckOnCrash ? 'SIGKILL' : endedBy,
      exit: app.exit,
      leftovers,
    };
  } finally {
    over.abort();
    await app.endAll();
    keepFrom(profile, folder);
  }
}

/** All that there is to read about an app that makes no recording. */
function keepFrom({ model, codexHome }: Profile, folder: string): void {
  writeFileSync(
    join(folder, 'model-requests.json'),
    JSON.stringify(
      model.requests.map(({ body }) => body),
      undefined,
      2,
    ),
  );
  const sessions = join(codexHome, 'sessions');
  if (existsSync(sessions)) cpSync(sessions, join(folder, 'sessions'), { recursive: true });
}
