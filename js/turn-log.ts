import { applyPatch } from './client/patch.js';
import { CodexHostError } from './errors.js';
import { copyOf } from './json.js';
import type { NativeTurnLog } from './native.js';
import type { TurnIterator } from './turn-iterator.js';
import type { CodexNotification, Snapshot } from './types/threads.js';

/** Reads a turn's log in the core, as far as the app has been told of it. */
export class TurnLog {
  /** The `seq` of the turn's latest notification. */
  seq = 0;
  ending: { error: Error | undefined } | undefined;
  readonly #native: NativeTurnLog;
  readonly #onReadersChange: () => void;
  /** The iterators that have begun and not finished. */
  readonly #readers = new Set<TurnIterator>();
  #snapshot: Pick<Snapshot, 'items' | 'truncated'> = { items: [] };

  constructor(native: NativeTurnLog, onReadersChange: () => void) {
    this.#native = native;
    this.#onReadersChange = onReadersChange;
  }

  get hasReaders(): boolean {
    return this.#readers.size > 0;
  }

  addReader(reader: TurnIterator): void {
    if (this.ending || this.#readers.has(reader)) return;
    this.#readers.add(reader);
    this.#onReadersChange();
  }

  removeReader(reader: TurnIterator): void {
    if (this.#readers.delete(reader)) this.#onReadersChange();
  }

  /** Each iterator gets a notification of its own. The first gets this very one, unless it `isTaken`. */
  advance(notification: CodexNotification, isTaken: boolean): void {
    this.seq = notification.seq;
    for (const reader of this.#readers) {
      if (!reader.isWaiting) continue;
      reader.receive(isTaken ? copyOf(notification) : notification);
      isTaken = true;
    }
  }

  /** Only what has changed since the last one crosses, so a snapshot after every delta stays cheap. */
  snapshot(): Pick<Snapshot, 'items' | 'truncated'> {
    this.#snapshot = applyPatch(this.#snapshot, JSON.parse(this.#native.snapshotPatch(this.seq)));
    return { ...this.#snapshot, items: this.#snapshot.items.map((item) => copyOf(item)) };
  }

  end(error: Error | undefined): void {
    [this.ending, this.#snapshot] = [{ error }, { items: [] }];
    this.#native.finish();
    for (const reader of this.#readers) reader.wake();
    this.#readers.clear();
  }

  /** At least one, if the log has got beyond `seq`. */
  readAfter(seq: number): CodexNotification[] {
    const entries: [number, CodexNotification][] = JSON.parse(this.#read(seq, this.seq));
    return entries.map(([seq, message]) => Object.assign(message, { seq }));
  }

  checkHasAllAfter(seq: number): void {
    this.#read(seq, seq);
  }

  #read(afterSeq: number, untilSeq: number): string {
    const json = this.#native.read(afterSeq, untilSeq);
    if (json !== null) return json;
    const message =
      'This iterator fell more than 32 MiB behind its turn, which goes on. ' +
      "Await turn.result, or catch up with thread.snapshot() and the 'notification' event.";
    throw new CodexHostError({ code: 'CONSUMER_TOO_SLOW', message });
  }
}
