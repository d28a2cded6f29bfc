import { check } from '../errors.js';
import { addon, callNative, installation } from '../native.js';
import type { ProcessInfo } from '../types/diagnostics.js';
import { processTable } from './output.js';
import type { Verb } from './verb.js';

interface Report {
  code: number | null;
  signal: string | null;
  wasEnded: boolean;
  survivors: ProcessInfo[];
  treeEmpty: boolean;
}

export const leaks: Verb = {
  summary: 'Runs any app, lists the processes that outlive it, and ends them.',
  help: `Usage: codex-host leaks [options] -- COMMAND [ARGUMENT...]

  --after TIME     End the app after this long. By default it ends by itself.
  --signal NAME    How to end it: TERM (default) or KILL.
  --settle TIME    How long the rest may take to follow. Default 4s, just over the default graceMs.
  --json           Print the report as JSON. The app's own output then goes to stderr.

A time is seconds, or has a unit: 5, 1.5s, 500ms, 2m.
Exit status: 0 nothing survived, whatever the app's own status; 1 something did; 2 the app could not be run.`,
  options: { after: { type: 'string' }, signal: { type: 'string' }, settle: { type: 'string' } },
  takesArguments: true,

  run({ after, signal, settle = '4s', json }, [program, ...args]) {
    check(program !== undefined, 'command', 'the app to run, after --');
    const signalName = String(signal ?? 'TERM')
      .toUpperCase()
      .replace(/^SIG/, '');
    check(['TERM', 'KILL', '15', '9'].includes(signalName), '--signal', 'TERM or KILL');
    check(signal === undefined || after !== undefined, '--signal', '--after with it');
    const request = {
      program,
      args,
      endAfterMs: after === undefined ? null : milliseconds('--after', after),
      kill: signalName === 'KILL' || signalName === '9',
      settleMs: milliseconds('--settle', settle),
      outputToStderr: json === true,
    };
    const report: Report = JSON.parse(callNative(() => addon().findLeaks(JSON.stringify(request), installation())));
    return { isOk: report.survivors.length === 0, data: report, lines: describe(report) };
  },
};

function milliseconds(name: string, time: unknown): number {
  const [, amount, unit] = /^(\d*\.?\d+) ?(ms|s|m|min)?$/.exec(String(time).trim()) ?? [];
  check(amount !== undefined, name, 'a time such as 5, 1.5s or 500ms');
  return Number(amount) * (unit === 'ms' ? 1 : unit?.startsWith('m') ? 60_000 : 1000);
}

function describe({ code, signal, survivors, treeEmpty }: Report): string[] {
  const ending = signal ? `was ended by ${signal}` : code === null ? 'did not end' : `exited with code ${code}`;
  if (survivors.length === 0) return [`The app ${ending}, and left nothing behind.`];
  return [
    `The app ${ending}, and left ${survivors.length} behind:`,
    ...processTable(survivors),
    treeEmpty ? 'All have been ended.' : 'They were told to end, but the system could not confirm that all did.',
  ];
}
