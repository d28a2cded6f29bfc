// Judges the package, and what the two runs have shown.
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { readRecording } from '../../testing/recording.js';
import { type Check, shortened } from '../output.js';
import { readContents } from '../package/app.js';
import { OWN_PARTS, checkParts } from '../package/parts.js';
import { processTable } from '../process-table.js';
import { duration } from '../times.js';
import { summaryOf } from '../trace/summary.js';
import { Timeline } from '../trace/timeline.js';
import { lacksDisplay } from './display.js';
import type { Observed, Plan } from './run.js';
import { type Subject, isInside } from './subject.js';

const QUOTED_LINES = 8;
/** What Chromium and the debugger print in any CI. */
const NOISE =
  /:ERROR:dbus\/|:WARNING:|^(Debugger|DevTools) (listening|attached|ending)|^For help, see|^codex-host saw a crash/;

const passed = (name: string, detail: string): Check => ({ name, ok: true, detail });
const failed = (name: string, ...lines: string[]): Check => ({ name, ok: false, detail: lines.join('\n') });
const notTried = (name: string, why: string): Check => ({
  name,
  ok: false,
  skipped: true,
  detail: `Not tried, since ${why}.`,
});

export function checkFiles({ folder, packaged }: Subject): Check[] {
  const skipped = (detail: string): Check[] => [{ name: 'package', ok: true, skipped: true, detail }];
  if (!packaged) return skipped(`${folder} is no packaged Electron app, so its files are not checked.`);
  const contents = readContents(packaged.resources);
  const has = (name: string) => [...contents.onDisk, ...contents.packed.keys()].some((path) => path.includes(name));
  const checks = checkParts(contents, packaged.targets);
  if (has('/node_modules/codex-host/')) return checks;
  if (has('/@openai/codex')) return checks.filter(({ name }) => !OWN_PARTS.includes(name));
  return skipped('It has neither codex-host nor @openai/codex, so only the runs show where its Codex is.');
}

/** `killed` is absent if the first run has shown that there is no turn to kill the app in. */
export async function checkRuns(plan: Plan, normal: Observed, killed: Observed | undefined): Promise<Check[]> {
  const runs = killed ? [normal, killed] : [normal];
  const driveProblem = runs.find((run) => run.driveProblem)?.driveProblem;
  const drive = driveProblem
    ? failed('drive', 'The drive module failed.', ...quoted(driveProblem))
    : passed('drive', 'the module ran');
  return [
    ...(plan.drive ? [drive] : []),
    normal.hasReachedGoal
      ? passed('turn', `Codex${normal.codexVersion ? ` ${normal.codexVersion}` : ''} completed a turn`)
      : failed('turn', ...(await whyNoTurn(plan, normal))),
    checkOrigin(plan.subject, runs),
    checkCrash(plan.subject, runs),
    checkNormalEnd(plan, normal),
    await checkKill(plan, killed),
  ];
}

async function whyNoTurn(plan: Plan, run: Observed): Promise<string[]> {
  const cause = run.crash ? 'the app crashed' : run.endedBy ? 'the drive failed' : 'the app ended';
  const when = run.hasTimedOut ? `within ${duration(plan.timeoutMs)}` : `before ${cause}`;
  const start = plan.drive
    ? 'The drive has to send a message.'
    : 'The app has to start a turn by itself, unless --drive makes it.';
  const remedy = ` ${start} Its Codex has to get CODEX_HOME, and --signed-in gives it a login.`;
  const what =
    run.casts.length > 0
      ? `Codex asked the model, and did not complete its turn ${when}.`
      : `No Codex asked the scripted model ${when}.${run.crash || run.driveProblem ? '' : remedy}`;
  const timeline = new Timeline();
  if (existsSync(run.recording)) for await (const entry of readRecording(run.recording)) timeline.add(entry);
  return [what, ...summaryOf(timeline, { onlyTrouble: true }), ...(run.crash ? [] : lastOutput(run))];
}

function checkOrigin({ folder }: Subject, runs: Observed[]): Check {
  const casts = runs.flatMap((run) => run.casts);
  if (casts.length === 0) return notTried('origin', 'no Codex asked the model');
  if (casts.some(({ codexes }) => codexes.length === 0)) {
    return failed(
      'origin',
      "The model was asked while no Codex ran among the app's processes. The app has to start its own.",
    );
  }
  const programs = [
    ...new Set(casts.flatMap(({ codexes, guardians }) => [...codexes, ...guardians]).map(({ program }) => program)),
  ];
  const outside = programs.filter((program) => !isInside(folder, program));
  if (outside.length === 0) return passed('origin', programs.join('\n'));
  return failed(
    'origin',
    `This ran from outside ${folder}, so a user would not have it:`,
    ...outside.map((program) => `  ${program ?? 'a program whose file cannot be found'}`),
    'Put it into the package. If the package is another folder, name that with --package.',
  );
}

function checkCrash({ isElectron }: Subject, runs: Observed[]): Check {
  const crashed = runs.find(({ crash }) => crash);
  if (!crashed) return passed('no crash', 'the app did not crash');
  const hint =
    isElectron && lacksDisplay() ? ['There is no display, and Electron can crash without one. Install Xvfb.'] : [];
  return failed('no crash', `The app crashed: ${crashed.crash}.`, ...hint, ...lastOutput(crashed));
}

function checkNormalEnd(plan: Plan, run: Observed): Check {
  if (run.endedBy === 'SIGKILL') return notTried('normal end', 'the app had crashed');
  if (run.exit) return checkLeftovers('normal end', run.endedBy ?? 'the app had ended by itself', plan, run);
  return failed(
    'normal end',
    'The app did not end after SIGTERM. The usual causes are a window that prevents its close, an open dialog, and a listener',
    'for that signal. Let the app quit, or have the drive quit it.',
  );
}

async function checkKill(plan: Plan, killed: Observed | undefined): Promise<Check> {
  if (!killed) return notTried('SIGKILL', 'the first run failed');
  if (killed.hasReachedGoal) return checkLeftovers('SIGKILL', 'SIGKILL in the middle of a turn', plan, killed);
  return failed('SIGKILL', 'The second run had no turn in which to kill the app.', ...(await whyNoTurn(plan, killed)));
}

function checkLeftovers(name: string, ending: string, { settleMs }: Plan, { leftovers }: Observed): Check {
  if (leftovers.length === 0) return passed(name, `nothing was left after ${ending}`);
  return failed(
    name,
    `These were still running ${duration(settleMs)} after ${ending}, and have been ended now:`,
    ...processTable(leftovers),
    'Start them through the host, or make them end when their input closes. If the app itself is among them, name it as the',
    'command in place of its launcher.',
  );
}

function lastOutput(run: Observed): string[] {
  const lines = quoted(run.lastOutput);
  return lines.length > 0 ? ['Its output ends:', ...lines] : [];
}

function quoted(text: string): string[] {
  const lines = stripVTControlCharacters(text).split(/\r?\n/);
  // A stack would push out the message above it.
  const telling = lines.filter((line) => line.trim() && !NOISE.test(line) && !/^\s+at /.test(line));
  return telling.slice(-QUOTED_LINES).map((line) => `  ${shortened(line.replaceAll('\t', ' '), 300)}`);
}
