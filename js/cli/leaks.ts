import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { check } from '../errors.js';
import { crashIn, electronAmong, isElectron } from './electron-crashes.js';
import { GrowingFile } from './growing-file.js';
import { type AppProcess, type Exit, GuardedApp, after } from './guarded-app.js';
import { endingOf } from './output.js';
import { processTable } from './process-table.js';
import { TIME_HELP, milliseconds } from './times.js';
import type { Verb } from './verb.js';

/** What a shell, `env` and the dynamic loader exit with when they cannot run a program. */
const CODES_OF_NO_START = [126, 127];

interface Report extends Exit {
  ok: boolean;
  wasEnded: boolean;
  /** In words. */
  crash: string | null;
  survivors: AppProcess[];
  treeEmpty: boolean;
}

export const leaks: Verb = {
  summary: 'Runs any app, lists the processes that outlive it, and ends them.',
  help: `Usage: codex-host leaks [options] -- COMMAND [ARGUMENT...]

  --after TIME     End the app after this long. By default it ends by itself.
  --signal NAME    How to end it: TERM (default) or KILL.
  --settle TIME    How long the rest may take to follow. Default 4s, just over the default graceMs.
  --json           Print the report as JSON. The app's own output then goes to stderr.

${TIME_HELP}
Exit status: 0 the app ended well and nothing survived; 1 it crashed, or something survived; 2 it could not be run.`,
  options: { after: { type: 'string' }, signal: { type: 'string' }, settle: { type: 'string' } },
  takesArguments: true,

  async run({ after: lifetime, signal, settle = '4s', json }, [program, ...args]) {
    check(program !== undefined, 'command', 'the app to run, after --');
    const signalName = String(signal ?? 'TERM')
      .toUpperCase()
      .replace(/^SIG/, '');
    check(['TERM', 'KILL', '15', '9'].includes(signalName), '--signal', 'TERM or KILL');
    check(signal === undefined || lifetime !== undefined, '--signal', '--after with it');
    const lifetimeMs = lifetime === undefined ? undefined : milliseconds('--after', lifetime);
    const settleMs = milliseconds('--settle', settle);

    const errors = [program, ...args].some(namesElectron) ? watchErrors() : undefined;
    const app = await GuardedApp.start({ program, args, errorLog: errors?.file, outputToStderr: json === true });
    await app.untilExit(lifetimeMs === undefined ? errors?.crashed : after(lifetimeMs, errors?.crashed));
    // An error dialog would keep a crashed app from quitting.
    const isKilled = signalName === 'KILL' || signalName === '9' || errors?.crashed.aborted;
    app.signal(isKilled ? 'SIGKILL' : 'SIGTERM', electronAmong(app.processes()));
    const survivors = await app.leftovers(after(settleMs));
    const crash = errors?.finish() ?? (app.exit && app.hasCrashed ? `it ${endingOf(app.exit)}` : null);
    const report: Report = {
      ok: survivors.length === 0 && !crash && app.exit !== null,
      ...(app.exit ?? { code: null, signal: null }),
      wasEnded: app.wasSignalled,
      crash,
      survivors,
      treeEmpty: await app.endAll(),
    };
    const early =
      lifetimeMs !== undefined && !report.wasEnded ? ['It had ended before --after, and got no signal.'] : [];
    return { isOk: report.ok, data: report, lines: [...describe(report), ...early] };
  },
};

function namesElectron(word: string): boolean {
  return basename(word) === 'electron' || (existsSync(word) && isElectron(realpathSync(word)));
}

/** Passes an Electron app's stderr on, and looks in it for the crashes that the app outlives. */
function watchErrors() {
  const folder = mkdtempSync(join(tmpdir(), 'codex-host-leaks-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  const file = join(folder, 'stderr');
  writeFileSync(file, '');
  const [errors, crashed] = [new GrowingFile(file), new AbortController()];
  let crash: string | undefined;
  const catchUp = () => {
    for (const piece of errors.read()) {
      process.stderr.write(piece);
      if ((crash ??= crashIn(errors.end))) crashed.abort();
    }
    return crash;
  };
  setInterval(catchUp, 50).unref();
  return { file, crashed: crashed.signal, finish: catchUp };
}

function describe({ code, signal, crash, wasEnded, survivors, treeEmpty }: Report): string[] {
  const fault = CODES_OF_NO_START.includes(code ?? 0) && !wasEnded ? 'never started' : 'crashed';
  const ending = code === null && !signal ? 'did not end' : endingOf({ code, signal });
  const sentence = crash ? `The app ${fault}: ${crash}. It left` : `The app ${ending}, and left`;
  if (survivors.length === 0) return [`${sentence} nothing behind${crash ? ', which proves nothing' : ''}.`];
  return [
    `${sentence} ${survivors.length} behind:`,
    ...processTable(survivors),
    treeEmpty ? 'All have been ended.' : 'They were told to end, but the system could not confirm that all did.',
  ];
}
