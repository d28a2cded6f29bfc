import type { ProcessInfo, TraceRecord } from 'codex-host';
import type { Overview } from '../api.js';
import { byId, element, keepingToEnd, redraw, withoutColours } from './dom.js';

/** Long ids and paths would drown the rest. */
const UNSHOWN = new Set([
  'time',
  'pid',
  'host',
  'itemId',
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

const ROLES: Record<ProcessInfo['role'], string> = {
  guardian: 'guardian',
  server: 'server',
  'mcp-server': 'MCP server',
  command: 'command',
  detached: 'daemon',
  other: 'other',
};

export function drawDiagnostics({ state, processes, timeline, stderr, origin }: Overview): void {
  const isFrozen = state === 'running' && processes.some(({ role, isStopped }) => role === 'server' && isStopped);
  const shownState = isFrozen ? 'frozen' : state;
  Object.assign(byId('state'), { className: `badge ${shownState}`, textContent: shownState });
  const rows = () => (processes[0] ? rowsOf(processes[0], processes, 0) : []);
  redraw(byId('processes'), processes, rows);
  keepingToEnd(byId('timeline'), () =>
    redraw(byId('timeline'), timeline, () => timeline.map((record) => entryOf(record, origin))),
  );
  keepingToEnd(byId('stderr'), () => redraw(byId('stderr'), stderr, () => [withoutColours(stderr)]));
}

/** In seconds, as `codex-host trace` shows them. */
export function timeSince(origin: number, time: number): HTMLElement {
  return element('time', { title: new Date(time).toLocaleTimeString('en-GB') }, ((time - origin) / 1000).toFixed(3));
}

function rowsOf(process: ProcessInfo, all: ProcessInfo[], depth: number): HTMLElement[] {
  const { pid, name, command, role, threadId, itemId, isStopped, cpuSeconds, memoryBytes, ageSeconds } = process;
  const cells = [
    `${' '.repeat(depth)}${depth > 0 ? '└ ' : ''}${name}`,
    isStopped ? 'frozen' : ROLES[role],
    threadId ? `…${threadId.slice(-6)}` : '',
    String(pid),
    `${cpuSeconds.toFixed(1)} s`,
    `${Math.round(memoryBytes / 2 ** 20)} MiB`,
  ];
  const facts = [
    command.join(' '),
    threadId && `Thread ${threadId}`,
    itemId && `Item ${itemId}`,
    `Started ${ageSeconds} s ago`,
  ];
  const properties = { title: facts.filter(Boolean).join('\n'), className: isStopped ? 'frozen' : role };
  const children = all.filter(({ parentPid }) => parentPid === pid);
  return [
    element('tr', properties, ...cells.map((cell) => element('td', {}, cell))),
    ...children.flatMap((child) => rowsOf(child, all, depth + 1)),
  ];
}

function entryOf(record: TraceRecord, origin: number): HTMLElement {
  const shown = Object.entries(record).filter(([name, value]) => !UNSHOWN.has(name) && String(value) !== '');
  const details = shown.map(([name, value]) => (typeof value === 'string' ? value : `${name} ${value}`));
  return element(
    'li',
    { className: record.level, title: JSON.stringify(record, undefined, 2) },
    timeSince(origin, record.time),
    element('span', {}, record.event, element('small', {}, details.join(' · '))),
  );
}
