import type { Overview, WireRow } from '../api.js';
import { timeSince } from './diagnostics.js';
import { byId, drawParts, element, keepingToEnd } from './dom.js';

const MAX_ROWS = 1000;
const filter = byId<HTMLInputElement>('wire-filter');
let rows: WireRow[] = [];
let origin = 0;

export async function refreshWire(overview: Overview): Promise<void> {
  // Another host's process has another recording.
  if (overview.origin !== origin) [rows, origin] = [[], overview.origin];
  filter.title = `The messages are read from ${overview.recording}`;
  if (byId('wire-pane').hidden) return;
  const last = rows.at(-1);
  const latest = await workbench('wireSince', last?.line ?? 0);
  // The last row stays the same object unless it has grown, so that it stays open.
  if (last && latest[0]?.line === last.line) {
    if (latest[0].count === last.count) latest.shift();
    else rows.pop();
  }
  rows = [...rows, ...latest].slice(-MAX_ROWS);
  draw();
}

/** Each word has to be in the message. One with a minus before it must not be. */
function draw(): void {
  const words = filter.value
    .toLowerCase()
    .split(/\s+/)
    .filter((word) => word && word !== '-');
  const matches = ({ name, note, json }: WireRow) => {
    const text = `${name} ${note} ${json}`.toLowerCase();
    return words.every((word) => (word.startsWith('-') ? !text.includes(word.slice(1)) : text.includes(word)));
  };
  const parts = rows.filter(matches).map((row) => ({ key: String(row.line), data: row, draw: () => entryOf(row) }));
  keepingToEnd(byId('wire'), () => drawParts(byId('wire'), parts));
}

function entryOf({ time, isSent, name, note, count, json }: WireRow): HTMLElement {
  const label = element(
    'span',
    {},
    `${isSent ? '→' : '←'} ${name}`,
    element('small', {}, count > 1 ? `×${count}` : note),
  );
  const summary = element('summary', { className: isSent ? 'sent' : '' }, timeSince(origin, time), label);
  return element('li', {}, element('details', {}, summary, element('pre', {}, json)));
}

filter.addEventListener('input', draw);
for (const tab of byId('tabs').children) {
  tab.addEventListener('click', () => {
    for (const each of byId('tabs').children) {
      each.ariaSelected = String(each === tab);
      byId(each.getAttribute('aria-controls') ?? '').hidden = each !== tab;
    }
  });
}
