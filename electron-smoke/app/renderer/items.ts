import type { FileUpdateChange, ThreadItem, UserInput } from 'codex-host/protocol';
import { badge, element, withoutColours } from './dom.js';
import { markdown } from './markdown.js';

const MAX_DIFF_LINES = 2000;
/** A command can print megabytes, and this is drawn again for each frame of it. */
const MAX_OUTPUT = 20_000;

export function viewOf(item: ThreadItem, cwd: string): HTMLElement {
  switch (item.type) {
    case 'userMessage':
      return element('div', { className: item.type }, textOf(item.content));
    case 'agentMessage':
      return element('div', { className: 'markdown' }, markdown(item.text));
    case 'plan':
      return card('Plan', undefined, element('div', { className: 'markdown' }, markdown(item.text)));
    case 'reasoning':
      return element('div', { className: item.type }, item.summary.join('\n'));
    case 'commandExecution': {
      const output = item.aggregatedOutput ?? '';
      const shown = output.length > MAX_OUTPUT ? `…${output.slice(-MAX_OUTPUT)}` : output;
      return card(
        `$ ${item.command}`,
        item.status,
        element('pre', { className: 'output' }, element('span', {}, withoutColours(shown))),
      );
    }
    case 'fileChange': {
      const paths = item.changes.map(({ path }) => (path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path));
      return card(paths.join('\n'), item.status, ...item.changes.map(diffOf));
    }
    case 'mcpToolCall':
      return card(`${item.server}: ${item.tool}`, item.status);
    case 'webSearch':
      return card(`Search: ${item.query}`, 'completed');
    default:
      return card(item.type, 'status' in item ? String(item.status) : 'completed');
  }
}

export function textOf(input: UserInput[]): string {
  return input.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`)).join('\n');
}

export function diffOf({ kind, diff }: FileUpdateChange): HTMLElement {
  // Only an update comes as a diff; the other two are the file's text.
  return linesOf(diff, { add: '+', delete: '-', update: '' }[kind.type]);
}

export function linesOf(diff: string, mark = ''): HTMLElement {
  const lines = diff
    .trimEnd()
    .split('\n')
    .map((line) => mark + line);
  const classOf = (line: string) => (line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : '');
  return element(
    'pre',
    {},
    ...lines.slice(0, MAX_DIFF_LINES).map((line) => element('div', { className: classOf(line) }, line)),
    lines.length > MAX_DIFF_LINES ? `… and ${lines.length - MAX_DIFF_LINES} more lines` : '',
  );
}

export function statusBadge(status: string): HTMLElement {
  return badge(status === 'inProgress' ? 'in progress' : status, status);
}

function card(title: string, status: string | undefined, ...body: HTMLElement[]): HTMLElement {
  const header = element('header', {}, element('pre', {}, title), status ? statusBadge(status) : '');
  return element('div', { className: 'card' }, header, ...body);
}
