import { check } from '../errors.js';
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
  crashed: boolean;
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

    const app = await GuardedApp.start({ program, args, outputToStderr: json === true });
    await app.untilExit(lifetimeMs === undefined ? undefined : after(lifetimeMs));
    app.signal(signalName === 'KILL' || signalName === '9' ? 'SIGKILL' : 'SIGTERM');
    const survivors = await app.leftovers(after(settleMs));
    const report: Report = {
      ok: survivors.length === 0 && !app.hasCrashed && app.exit !== null,
      ...(app.exit ?? { code: null, signal: null }),
      wasEnded: app.wasSignalled,
      crashed: app.hasCrashed,
      survivors,
      treeEmpty: await app.endAll(),
    };
    return { isOk: report.ok, data: report, lines: describe(report) };
  },
};

function describe({ code, signal, crashed, wasEnded, survivors, treeEmpty }: Report): string[] {
  const fault = CODES_OF_NO_START.includes(code ?? 0) && !wasEnded ? 'never started' : 'crashed';
  const ending = code === null && !signal ? 'did not end' : endingOf({ code, signal });
  const sentence = crashed ? `The app ${fault}: it ${ending}` : `The app ${ending}`;
  if (survivors.length === 0) {
    return [`${sentence}, and left nothing behind.${crashed ? ' That proves nothing about an app that works.' : ''}`];
  }
  return [
    `${sentence}, and left ${survivors.length} behind:`,
    ...processTable(survivors),
    treeEmpty ? 'All have been ended.' : 'They were told to end, but the system could not confirm that all did.',
  ];
}
