import type { ThreadItem } from '../protocol.js';
import type { Thread } from '../types/threads.js';

const EARLIER_TURNS = 50;
/** Several times what the core keeps of an entry. This only saves converting megabytes that it would cut. */
const MAX_OUTPUT = 20_000;

/** Only what the user wrote themselves has the role 'user'. */
export interface TranscriptEntry {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** The first and the latest turns in summary, and the running one in full. */
export async function transcriptOf(thread: Thread, signal: AbortSignal): Promise<TranscriptEntry[]> {
  const { items, turnId: running } = thread.snapshot();
  const list = (params: object) => thread.request('thread/turns/list', { itemsView: 'summary', ...params }, { signal });
  const latest = await list({ limit: EARLIER_TURNS });
  const earlier = latest.data.toReversed().filter(({ id }) => id !== running);
  const first = latest.nextCursor ? (await list({ limit: 1, sortDirection: 'asc' })).data : [];
  const opening = first.filter(({ id }) => id !== earlier[0]?.id).flatMap((turn) => turn.items.flatMap(entriesOf));
  if (opening.length > 0) opening.push({ role: 'tool', text: '[... earlier turns cut ...]' });
  return [...opening, ...[...earlier.flatMap((turn) => turn.items), ...items].flatMap(entriesOf)];
}

function entriesOf(item: ThreadItem): TranscriptEntry[] {
  switch (item.type) {
    case 'userMessage':
      return [
        {
          role: 'user',
          text: item.content.map((part) => (part.type === 'text' ? part.text : `[${part.type}]`)).join('\n'),
        },
      ];
    case 'agentMessage':
      return [{ role: 'assistant', text: item.text }];
    case 'reasoning':
      return [];
    case 'commandExecution':
      return [{ role: 'tool', text: `$ ${item.command}\n(${item.status})\n${shorten(item.aggregatedOutput ?? '')}` }];
    default:
      return [{ role: 'tool', text: shorten(JSON.stringify(item)) }];
  }
}

function shorten(text: string): string {
  return text.length > MAX_OUTPUT ? `${text.slice(0, MAX_OUTPUT / 2)}…${text.slice(-MAX_OUTPUT / 2)}` : text;
}
