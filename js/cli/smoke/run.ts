// Runs the app once, in a new profile, and notes what happens. It judges nothing.
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.js';
import type { Drive, DriveContext } from '../../testing/drive.js';
import type { ModelRequest } from '../../testing/model-stub.js';
import { DEFAULT_ANSWER, type Profile, createProfile } from '../../testing/profile.js';
import { type Step, pause, text } from '../../testing/steps.js';
import { type AppProcess, type Exit, GuardedApp, after } from '../guarded-app.js';
import { hasCompletedTurn, notifySetting } from './completion.js';
import { DRIVE_ARGS, catchStrayErrors, inMainOf, untilDebuggable } from './drive.js';
import { type Cast, castOf } from './processes.js';
import type { Subject } from './subject.js';

const POLL_MS = 25;
/** After its turn, the app gets this long to end by itself, or to crash over the answer. */
const AFTERMATH_MS = 1000;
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
  /** The app's output, and the files beside it. */
  log: string;
  recording: string;
  /** One for each request to the model. */
  casts: Cast[];
  codexVersion: string | null;
  /** A turn was completed; or in the killed run, the app was killed in the middle of one. */
  hasReachedGoal: boolean;
  hasTimedOut: boolean;
  driveProblem: string | undefined;
  exit: Exit | null;
  wasSignalled: boolean;
  hasCrashed: boolean;
  leftovers: AppProcess[];
}

export async function runApp(plan: Plan, run: DriveContext['run']): Promise<Observed> {
  const folder = join(plan.logs, run);
  mkdirSync(folder, { recursive: true });
  const [log, recording, mark] = [
    join(folder, 'app.log'),
    join(folder, 'recording.jsonl'),
    join(folder, 'turn-completed'),
  ];
  const casts: Cast[] = [];
  let app: GuardedApp | undefined;
  let isMidTurn = false;

  function intercept(steps: Step[], { headers }: ModelRequest): Step[] {
    casts.push(castOf(app?.processes() ?? [], plan.subject.folder));
    const endsTurn = !headers['x-openai-subagent'] && !steps.some((step) => 'item' in step);
    if (run === 'normal' || !endsTurn) return steps;
    isMidTurn = true;
    return [text('The app is about to be killed.', { phase: 'commentary' }), pause()];
  }

  await using profile = await createProfile({
    signedIn: plan.signedIn,
    config: { top: notifySetting(mark) },
    intercept,
  });
  const env = { ...profile.env, CODEX_HOST_RECORD: recording };
  const { program, args, isElectron } = plan.subject;
  const switches = isElectron ? [...profile.args, ...(plan.drive ? DRIVE_ARGS : [])] : [];
  app = await GuardedApp.start({ program, args: withSwitches(args, switches), env, log });
  const over = new AbortController();
  try {
    const driving = startDrive(
      plan,
      { run, model: profile.model, cwd: profile.cwd, env, pid: app.pid, signal: over.signal },
      log,
    );
    const hasCompleted = () => casts.length > 0 && hasCompletedTurn({ mark, recording, codexHome: profile.codexHome });
    const isReady = () => (run === 'killed' ? isMidTurn : driving.isDone && hasCompleted());
    const deadline = after(plan.timeoutMs, plan.interrupted);
    while (!isReady() && !app.exit && !driving.problem && !deadline.aborted) await sleep(POLL_MS);
    const hasTimedOut = deadline.aborted && !isReady();
    const wasKilledInTurn = isMidTurn && !app.exit;
    if (run === 'normal' && !hasTimedOut) await app.untilExit(after(AFTERMATH_MS, plan.interrupted));
    const unfinished = hasTimedOut && !driving.isDone ? 'It had not returned when the time was up.' : undefined;
    const driveProblem = wasKilledInTurn ? undefined : (driving.problem ?? unfinished);

    app.signal(run === 'killed' ? 'SIGKILL' : 'SIGTERM', casts.at(-1)?.appPid);
    await app.untilExit(after(Math.min(QUIT_MS, plan.timeoutMs), plan.interrupted));
    const leftovers = await app.leftovers(after(app.exit ? plan.settleMs : 0, plan.interrupted));
    return {
      log,
      recording,
      casts,
      codexVersion: /\/(\d+\.\d+\.\S+) \(/.exec(profile.model.requests[0]?.headers['user-agent'] ?? '')?.[1] ?? null,
      hasReachedGoal: run === 'killed' ? wasKilledInTurn : hasCompleted(),
      hasTimedOut,
      driveProblem,
      exit: app.exit,
      wasSignalled: app.wasSignalled,
      hasCrashed: app.hasCrashed,
      leftovers,
    };
  } finally {
    over.abort();
    await app.endAll();
    keepFrom(profile, folder);
  }
}

/** Chromium reads no switch after a `--`. */
function withSwitches(args: string[], switches: string[]): string[] {
  return args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, ...switches);
}

function startDrive({ drive, subject }: Plan, given: Omit<DriveContext, 'cdpUrl' | 'inMain' | 'answer'>, log: string) {
  const driving = { isDone: drive === undefined, problem: undefined as string | undefined };
  const fail = (error: unknown) => void (driving.problem ??= messageOf(error));
  if (!drive) return driving;
  catchStrayErrors(fail);
  void (async () => {
    const cdpUrl = subject.isElectron ? await untilDebuggable(log, given.signal) : '';
    await drive({ ...given, cdpUrl, inMain: inMainOf(log, given.signal), answer: DEFAULT_ANSWER });
    driving.isDone = true;
  })().catch(fail);
  return driving;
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
