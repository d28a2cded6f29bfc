import type { ProcessInfo, TraceRecord } from 'codex-host';
import type { Overview } from '../api.js';
import { byId, element, keepingToEnd, redraw, withoutColours } from './dom.js';

/** Long ids and paths would drown the rest. */
const UNSHOWN = new Set([
  'time',
  'pid',
  'level',
  'event',
  'span',
  'server',
  'threadId',
  'turnId',
  'promptId',
  'program',
  'elapsedMs',
]);

export function drawDiagnostics({ state, processes, timeline, stderr }: Overview): void {
  Object.assign(byId('state'), { className: `badge ${state}`, textContent: state });
  redraw(byId('processes'), processes, () => (processes[0] ? rowsOf(processes[0], processes, 0) : []));
  keepingToEnd(byId('timeline'), () => redraw(byId('timeline'), timeline, () => timeline.map(entryOf)));
  keepingToEnd(byId('stderr'), () => redraw(byId('stderr'), stderr, () => [withoutColours(stderr)]));
}

function rowsOf(
  { pid, name, command, memoryBytes, ageSeconds }: ProcessInfo,
  all: ProcessInfo[],
  depth: number,
): HTMLElement[] {
  const age = ageSeconds < 120 ? `${ageSeconds} s` : `${Math.floor(ageSeconds / 60)} min`;
  const cells = [
    `${' '.repeat(depth)}${depth > 0 ? '└ ' : ''}${name}`,
    String(pid),
    `${Math.round(memoryBytes / 2 ** 20)} MiB`,
    age,
  ];
  const row = element('tr', { title: command.join(' ') }, ...cells.map((cell) => element('td', {}, cell)));
  return [row, ...all.filter(({ parentPid }) => parentPid === pid).flatMap((child) => rowsOf(child, all, depth + 1))];
}

function entryOf(record: TraceRecord): HTMLElement {
  const shown = Object.entries(record).filter(([name, value]) => !UNSHOWN.has(name) && String(value) !== '');
  const details = shown.map(([name, value]) => (typeof value === 'string' ? value : `${name} ${value}`));
  if (record.elapsedMs && record.span !== 'thread') details.push(`+${record.elapsedMs} ms`);
  return element(
    'li',
    { className: record.level, title: JSON.stringify(record, undefined, 2) },
    element('time', {}, new Date(record.time).toLocaleTimeString('en-GB')),
    element('span', {}, record.event, element('small', {}, details.join(' · '))),
  );
}
