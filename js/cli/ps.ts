import { setTimeout as sleep } from 'node:timers/promises';
import { check } from '../errors.js';
import { addon, callNative } from '../native.js';
import type { ProcessInfo } from '../types/diagnostics.js';
import { interruption } from './interruption.js';
import { asJson, print, shortened, write } from './output.js';
import { type Column, processTable } from './process-table.js';
import { TIME_HELP, milliseconds } from './times.js';
import type { Outcome, Verb } from './verb.js';

const CLEAR_SCREEN = '\x1b[H\x1b[J';

interface Tree {
  /** Null if the app ran in another PID namespace, and is dead. */
  appPid: number | null;
  app: ProcessInfo | null;
  /** `cpuPercent` is the share of one core since the look before. */
  processes: (ProcessInfo & { cpuPercent?: number })[];
}

const COLUMNS: Column[] = [
  { title: 'ROLE', of: ({ role }) => role },
  { title: 'THREAD', of: ({ threadId }) => shortened(threadId ?? '-', 40) },
  { title: 'STATE', of: ({ isStopped }) => (isStopped ? 'stopped' : 'running') },
  { title: 'CPU TIME', isNumber: true, of: ({ cpuSeconds }) => `${cpuSeconds.toFixed(2)} s` },
];
const CPU_NOW: Column = {
  title: 'CPU',
  isNumber: true,
  of: ({ cpuPercent }: Tree['processes'][number]) => (cpuPercent === undefined ? '-' : `${cpuPercent}%`),
};

export const ps: Verb = {
  summary: "Lists this user's Codex process trees, each with the app that owns it.",
  help: `Usage: codex-host ps [options]

  --watch           Look again and again, until Ctrl+C. It adds each process's present share of a core.
  --interval TIME   Between two looks. Default 1s.
  --json            Print the trees as JSON; with --watch, one line for each look.

${TIME_HELP}
Exit status: 0, or 1 if a tree's app is dead. Such a tree is in its grace, and about to end.`,
  options: { watch: { type: 'boolean', short: 'w' }, interval: { type: 'string' } },

  run({ watch, interval, json }) {
    check(interval === undefined || watch === true, '--interval', '--watch with it');
    return watch ? keepWatching(milliseconds('--interval', interval ?? 1), json === true) : show(look(), COLUMNS);
  },
};

function look(): Tree[] {
  return JSON.parse(callNative(() => addon().listTrees()));
}

function show(trees: Tree[], columns: Column[]): Outcome {
  const lines = trees.flatMap(({ appPid, app, processes }, index) => [
    ...(index > 0 ? [''] : []),
    app
      ? `App ${appPid}: ${shortened(app.command.join(' ') || app.name, 200)}`
      : `${appPid === null ? 'An app in a container' : `App ${appPid}`} is dead; its tree is being stopped.`,
    ...processTable(processes, columns),
  ]);
  return {
    isOk: trees.every(({ app }) => app),
    data: { trees },
    lines: lines.length > 0 ? lines : ['No tree is running.'],
  };
}

async function keepWatching(intervalMs: number, isJson: boolean): Promise<undefined> {
  const signal = interruption();
  let before = { time: 0, cpuSeconds: new Map<number, number>() };
  while (!signal.aborted) {
    const [trees, time] = [look(), performance.now()];
    const processes = trees.flatMap((tree) => tree.processes);
    for (const each of processes) {
      const used = each.cpuSeconds - (before.cpuSeconds.get(each.pid) ?? Infinity);
      if (used >= 0) each.cpuPercent = Math.round((100_000 * used) / (time - before.time));
    }
    before = { time, cpuSeconds: new Map(processes.map(({ pid, cpuSeconds }) => [pid, cpuSeconds])) };

    const { data, lines } = show(trees, [...COLUMNS, CPU_NOW]);
    const { isTTY, columns, rows } = process.stdout;
    const screen = [new Date().toLocaleTimeString('en-GB'), ...lines];
    if (isJson) write(`${asJson(data)}\n`);
    else if (!isTTY || !columns) print([...screen, '']);
    else {
      write(CLEAR_SCREEN);
      print(screen.slice(0, rows - 1).map((line) => shortened(line, columns - 1)));
    }
    await sleep(intervalMs, undefined, { signal }).catch(() => {});
  }
  return undefined;
}
