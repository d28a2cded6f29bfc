import type { TurnLog } from './turn-log.js';
import type { CodexNotification } from './types/threads.js';

type Result = IteratorResult<CodexNotification, undefined>;

/** One pass through a turn's notifications. An async generator would take more promises and microtasks for each. */
export class TurnIterator implements AsyncIterableIterator<CodexNotification, undefined> {
  readonly #log: TurnLog;
  /** The `seq` of the last one that it has yielded. */
  #seq = 0;
  #ready: CodexNotification[] = [];
  #yielded = 0;
  /** The log's `seq` when it was last seen to have dropped none of `#ready`. */
  #checkedAt = 0;
  #arrival: Promise<void> | undefined;
  #wake: (() => void) | undefined;
  #isDone = false;

  constructor(log: TurnLog) {
    this.#log = log;
  }

  /** It has yielded all there was. So it is handed what comes next, which spares parsing that a second time. */
  get isWaiting(): boolean {
    return this.#arrival !== undefined;
  }

  receive(notification: CodexNotification): void {
    this.#checkedAt = notification.seq;
    if (this.#ready.push(notification) === 1) this.wake();
  }

  wake(): void {
    this.#wake?.();
  }

  next(): Promise<Result> {
    if (this.#arrival) return this.#arrival.then(() => this.next());
    try {
      const result = this.#take();
      if (result) return Promise.resolve(result);
    } catch (error) {
      return Promise.reject(error);
    }
    this.#arrival = new Promise((resolve) => (this.#wake = resolve));
    return this.#arrival.then(() => {
      this.#arrival = undefined;
      return this.#take() ?? this.next();
    });
  }

  return(): Promise<Result> {
    this.#finish();
    return Promise.resolve({ value: undefined, done: true });
  }

  throw(error: unknown): Promise<Result> {
    this.#finish();
    return Promise.reject(error);
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#finish();
  }

  /** `undefined` if it has to wait. */
  #take(): Result | undefined {
    if (this.#isDone) return { value: undefined, done: true };
    const log = this.#log;
    try {
      if (this.#yielded === this.#ready.length) {
        log.addReader(this);
        this.#ready = this.#seq < log.seq ? log.readAfter(this.#seq) : [];
        this.#yielded = 0;
      } else if (this.#checkedAt !== log.seq) {
        // It may have been away for long since it yielded the one before.
        log.checkHasAllAfter(this.#seq);
      }
      this.#checkedAt = log.seq;
      const value = this.#ready[this.#yielded];
      if (value) {
        this.#yielded++;
        this.#seq = value.seq;
        return { value, done: false };
      }
      if (!log.ending) return undefined;
      if (log.ending.error) throw log.ending.error;
    } catch (error) {
      this.#finish();
      throw error;
    }
    this.#finish();
    return { value: undefined, done: true };
  }

  #finish(): void {
    this.#isDone = true;
    this.#ready = [];
    this.#log.removeReader(this);
    this.wake();
  }
}
