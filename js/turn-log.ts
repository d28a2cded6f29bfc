import { REPEATS_PER_PACK, type Repeat, repeated } from './deltas.js';
import { CodexHostError } from './errors.js';
import { copyOf } from './json.js';
import type { CodexNotification } from './types/threads.js';

const MAX_BYTES = 32 * 2 ** 20;
/** Long deltas are left as they are: packing them would cost time and save nothing. */
const PACK_BYTES = 32 * 2 ** 10;

/** One notification, or with `repeats` the shape of several deltas. */
interface Entry {
  notification: CodexNotification;
  /** As JSON once it is full. */
  repeats?: Repeat[] | string;
  /** How many bytes came before it. */
  offset: number;
  next?: Entry;
}

interface Reader {
  /** The next entry to yield; none when it has caught up. */
  next: Entry | undefined;
  isTooSlow: boolean;
  wake?: () => void;
}

/** A turn's notifications for its iterators. As a linked list, what no reader points to is collected. */
export class TurnLog {
  /** Stands for the iterators that have not begun, each of which starts from the turn's start. */
  readonly #start: Reader = { next: undefined, isTooSlow: false };
  readonly #readers = new Set([this.#start]);
  #last: Entry | undefined;
  #bytes = 0;
  #ending: { error: Error | undefined } | undefined;

  push(notification: CodexNotification, bytes: number, repeats?: Repeat[]): void {
    const entry: Entry = { notification, repeats, offset: this.#bytes };
    if (this.#last) {
      if (this.#last.repeats?.length === REPEATS_PER_PACK) this.#last.repeats = JSON.stringify(this.#last.repeats);
      this.#last.next = entry;
    }
    for (const reader of this.#readers) {
      if (reader.next && this.#bytes - reader.next.offset > MAX_BYTES) {
        Object.assign(reader, { next: undefined, isTooSlow: true });
        this.#readers.delete(reader);
      } else {
        reader.next ??= entry;
      }
      reader.wake?.();
    }
    this.#last = entry;
    this.#bytes += bytes;
  }

  pushRepeat(shape: CodexNotification, repeat: Repeat, bytes: number): void {
    const { repeats, offset = 0 } = this.#last ?? {};
    const hasRoom = Array.isArray(repeats) && repeats.length < REPEATS_PER_PACK && this.#bytes - offset < PACK_BYTES;
    if (!hasRoom) return this.push(shape, bytes, [repeat]);
    repeats.push(repeat);
    this.#bytes += bytes;
    for (const reader of this.#readers) reader.wake?.();
  }

  end(error: Error | undefined): void {
    this.#ending = { error };
    for (const reader of this.#readers) reader.wake?.();
  }

  async *read(): AsyncGenerator<CodexNotification, void> {
    const reader = { ...this.#start };
    if (!reader.isTooSlow) this.#readers.add(reader);
    // Of the entry last taken. Holding the entry itself would hold all that follow it.
    let notification: CodexNotification | undefined;
    let repeats: Repeat[] = [];
    let yielded = 0;
    try {
      for (;;) {
        const repeat = repeats[yielded];
        if (reader.isTooSlow) throw tooSlow();
        if (notification && repeat) {
          yielded++;
          yield repeated(notification, repeat);
        } else if (reader.next) {
          [notification, repeats, yielded] = [reader.next.notification, unpacked(reader.next), 0];
          reader.next = reader.next.next;
          if (repeats.length === 0) yield copyOf(notification);
        } else if (this.#ending) {
          if (this.#ending.error) throw this.#ending.error;
          return;
        } else {
          await new Promise<void>((resolve) => (reader.wake = resolve));
          reader.wake = undefined;
        }
      }
    } finally {
      this.#readers.delete(reader);
    }
  }
}

function unpacked({ repeats = [] }: Entry): Repeat[] {
  return typeof repeats === 'string' ? JSON.parse(repeats) : repeats;
}

function tooSlow(): CodexHostError {
  const message =
    'This iterator fell more than 32 MiB behind its turn, which goes on. ' +
    "Await turn.result, or catch up with thread.snapshot() and the 'notification' event.";
  return new CodexHostError({ code: 'CONSUMER_TOO_SLOW', message });
}
