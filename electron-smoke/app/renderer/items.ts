import type { FileUpdateChange, ThreadItem } from 'codex-host/protocol';
import { badge, element, withoutColours } from './dom.js';

export interface ItemView {
  node: HTMLElement;
  /** Where the item's deltas go. */
  stream?: HTMLElement;
}

export function viewOf(item: ThreadItem, cwd: string): ItemView {
  const prose = (text: string) => {
    const node = element('div', { className: item.type }, text);
    return { node, stream: node };
  };
  switch (item.type) {
    case 'userMessage':
      return prose(item.content.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`)).join('\n'));
    case 'agentMessage':
      return prose(item.text);
    case 'reasoning':
      return prose(item.summary.join('\n'));
    case 'commandExecution': {
      const stream = element('pre', {}, withoutColours(item.aggregatedOutput ?? ''));
      return { node: card(`$ ${item.command}`, item.status, stream), stream };
    }
    case 'fileChange': {
      const paths = item.changes.map(({ path }) => (path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path));
      return { node: card(paths.join('\n'), item.status, ...item.changes.map(diffOf)) };
    }
    case 'mcpToolCall':
      return { node: card(`${item.server}: ${item.tool}`, item.status) };
    case 'webSearch':
      return { node: card(`Search: ${item.query}`, 'completed') };
    default:
      return { node: card(item.type, 'status' in item ? String(item.status) : 'completed') };
  }
}

export function diffOf({ kind, diff }: FileUpdateChange): HTMLElement {
  // Only an update comes as a diff; the other two are the file's text.
  const mark = { add: '+', delete: '-', update: '' }[kind.type];
  const lines = diff
    .trimEnd()
    .split('\n')
    .map((line) => mark + line);
  const classOf = (line: string) => (line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : '');
  return element(
    'pre',
    {},
    ...lines.slice(0, 2000).map((line) => element('div', { className: classOf(line) }, line)),
    lines.length > 2000 ? `… and ${lines.length - 2000} more lines` : '',
  );
}

function card(title: string, status: string, ...body: HTMLElement[]): HTMLElement {
  const header = element(
    'header',
    {},
    element('pre', {}, title),
    badge(status === 'inProgress' ? 'in progress' : status, status),
  );
  return element('div', { className: 'card' }, header, ...body);
}
