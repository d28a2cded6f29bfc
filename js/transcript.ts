import { type Delta, REPEATS_PER_PACK } from './deltas.js';
import { copyOf } from './json.js';
import type { ThreadItem } from './protocol.js';
import type { CodexNotification, Snapshot } from './types/threads.js';

const MAX_SIZE = 32 * 2 ** 20;
/** A reasoning part's index is the server's word, and must not size an array. */
const MAX_PARTS = 4096;
/** Texts up to this length wait to be joined, since a string that grows by each of them holds a node for each. */
const SHORT_TEXT = 512;

interface Entry {
  /** As the server last sent it whole. */
  base: ThreadItem;
  item: ThreadItem;
  baseSize: number;
  streamedSize: number;
}

/**
 * The active turn's items. It is folded as notifications are delivered, not in the core, which runs ahead of them:
 * only so does a snapshot match its `seq`. Items are replaced, never changed, since the turn's log shares them.
 */
export class Transcript {
  readonly #entries = new Map<string, Entry>();
  /** The last delta's shape, and the text that is not folded in yet. */
  #stream: { shape: Delta; texts: string[] } | undefined;
  #size = 0;
  #isTruncated = false;

  read(): Omit<Snapshot, 'seq'> {
    this.#foldStream();
    const items = Array.from(this.#entries.values(), ({ item }) => copyOf(item));
    return this.#isTruncated ? { items, truncated: true } : { items };
  }

  fold(notification: CodexNotification, bytes: number): void {
    const { method, params } = notification;
    this.#foldStream();
    if (method === 'item/started' || method === 'item/completed') {
      if (params.item?.id !== undefined) this.#put(params.item, bytes);
      return;
    }
    if (method !== 'item/fileChange/patchUpdated') return;
    const item = this.#entries.get(params.itemId)?.item;
    if (item?.type === 'fileChange') this.#put({ ...item, changes: params.changes }, bytes);
  }

  /** Takes a delta, which those given to `append` then repeat. */
  stream(shape: Delta): void {
    this.#foldStream();
    this.#stream = { shape, texts: [] };
    this.append(shape.params.delta);
  }

  append(text: string): void {
    if (this.#stream?.texts.push(text) === REPEATS_PER_PACK || text.length > SHORT_TEXT) this.#foldStream();
  }

  #foldStream(): void {
    if (!this.#stream?.texts.length) return;
    const { shape, texts } = this.#stream;
    const [entry, text] = [this.#entries.get(shape.params.itemId), texts.splice(0).join('')];
    if (!entry) return;
    entry.item = withText(entry.item, shape, text);
    entry.streamedSize += text.length;
    this.#grow(text.length, entry);
  }

  #put(item: ThreadItem, bytes: number): void {
    const earlier = this.#entries.get(item.id);
    const entry = { base: item, item, baseSize: bytes, streamedSize: 0 };
    this.#entries.set(item.id, entry);
    this.#grow(bytes - (earlier ? earlier.baseSize + earlier.streamedSize : 0), entry);
  }

  #grow(size: number, latest: Entry): void {
    this.#size += size;
    if (this.#size <= MAX_SIZE) return;
    for (const [id, entry] of this.#entries) {
      if (entry === latest || this.#size <= MAX_SIZE) continue;
      this.#entries.delete(id);
      this.#size -= entry.baseSize + entry.streamedSize;
      this.#isTruncated = true;
    }
    if (this.#size > MAX_SIZE && latest.streamedSize > 0) {
      this.#size -= latest.streamedSize;
      Object.assign(latest, { item: latest.base, streamedSize: 0 });
      this.#isTruncated = true;
    }
  }
}

function withText(item: ThreadItem, { method, params }: CodexNotification, text: string): ThreadItem {
  switch (method) {
    case 'item/agentMessage/delta':
    case 'item/plan/delta':
      return 'text' in item ? { ...item, text: item.text + text } : item;
    case 'item/commandExecution/outputDelta':
      if (item.type !== 'commandExecution') return item;
      return { ...item, aggregatedOutput: (item.aggregatedOutput ?? '') + text };
    case 'item/reasoning/summaryTextDelta':
      if (item.type !== 'reasoning') return item;
      return { ...item, summary: appendTo(item.summary, params.summaryIndex, text) };
    case 'item/reasoning/textDelta':
      if (item.type !== 'reasoning') return item;
      return { ...item, content: appendTo(item.content, params.contentIndex, text) };
    default:
      return item;
  }
}

function appendTo(parts: string[] | undefined, index: number, text: string): string[] {
  const length = Math.min(Math.max(parts?.length ?? 0, index + 1), MAX_PARTS);
  return Array.from({ length }, (_, at) => (parts?.[at] ?? '') + (at === index ? text : ''));
}
