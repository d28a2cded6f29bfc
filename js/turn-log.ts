import { applyPatch } from './client/patch.js';
import { CodexHostError } from './errors.js';
import { copyOf } from './json.js';
import type { NativeTurnLog } from './native.js';
import type { CodexNotification, Snapshot } from './types/threads.js';

/** An iterator that has yielded all there is. It is handed what comes next, which spares parsing that a second time. */
interface Waiting {
  fresh: CodexNotification[];
  wake(): void;
}

/** Reads a turn's log in the core, as far as the app has been told of it. */
export class TurnLog {
  readonly #native: NativeTurnLog;
  readonly #waiting = new Set<Waiting>();
  /** The `seq` of the turn's latest notification. */
  #seq = 0;
  #snapshot: Pick<Snapshot, 'items' | 'truncated'> = { items: [] };
  #ending: { error: Error | undefined } | undefined;

  constructor(native: NativeTurnLog) {
    this.#native = native;
  }

  /** `copy` gives the notification with this `seq`, for one reader to keep. */
  advance(seq: number, copy: () => CodexNotification): void {
    this.#seq = seq;
    for (const { fresh, wake } of this.#waiting) if (fresh.push(copy()) === 1) wake();
  }

  /** Only what has changed since the last one crosses, so a snapshot after every delta stays cheap. */
  snapshot(): Pick<Snapshot, 'items' | 'truncated'> {
    this.#snapshot = applyPatch(this.#snapshot, JSON.parse(this.#native.snapshotPatch(this.#seq)));
    return { ...this.#snapshot, items: this.#snapshot.items.map((item) => copyOf(item)) };
  }

  end(error: Error | undefined): void {
    [this.#ending, this.#snapshot] = [{ error }, { items: [] }];
    this.#native.finish();
    for (const { wake } of this.#waiting) wake();
  }

  async *read(): AsyncGenerator<CodexNotification, void> {
    for (let seq = 0; ;) {
      let notifications: CodexNotification[] = [];
      if (seq < this.#seq) {
        notifications = this.#readAfter(seq);
      } else if (this.#ending) {
        if (this.#ending.error) throw this.#ending.error;
        return;
      } else {
        const waiting: Waiting = { fresh: notifications, wake() {} };
        this.#waiting.add(waiting);
        await new Promise<void>((resolve) => (waiting.wake = resolve));
        this.#waiting.delete(waiting);
      }
      const latest = this.#seq;
      for (const notification of notifications) {
        // It may have been away for long since it yielded the one before.
        if (this.#seq !== latest && this.#native.read(seq, seq) === null) throw tooSlow();
        seq = notification.seq;
        yield notification;
      }
    }
  }

  #readAfter(seq: number): CodexNotification[] {
    const json = this.#native.read(seq, this.#seq);
    if (json === null) throw tooSlow();
    const entries: [number, CodexNotification][] = JSON.parse(json);
    return entries.map(([seq, message]) => Object.assign(message, { seq }));
  }
}

function tooSlow(): CodexHostError {
  const message =
    'This iterator fell more than 32 MiB behind its turn, which goes on. ' +
    "Await turn.result, or catch up with thread.snapshot() and the 'notification' event.";
  return new CodexHostError({ code: 'CONSUMER_TOO_SLOW', message });
}
