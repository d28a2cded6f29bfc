import { clearInterval, setImmediate, setInterval } from 'node:timers';
import type { Activity, Calls, Interest } from './core.js';
import { DeltaShapes } from './delta-shapes.js';
import { CodexHostError, checkSignal } from './errors.js';
import type { AppEvent, CoreEvent } from './events.js';
import { toJson } from './json.js';
import { type NativeHost, addon, callNative, installation } from './native.js';

/** Taken now, so that an app's fake timers do not hold up its events. */
const { nextTick } = process;

/** Channels that may still hear something. Garbage collection must not stop a server, nor keep an unused host. */
const listening = new Set<Channel>();

interface Pending {
  resolve(result: never): void;
  reject(error: Error): void;
}

export type CallName = keyof Calls;
export type ArgumentsOf<Name extends CallName> = Calls[Name]['arguments'];
export type ReplyOf<Name extends CallName> = Calls[Name]['result'];

export interface CallOptions<T> {
  thread?: number;
  /** From `newKey`, for a call that owns handlers. */
  key?: number;
  signal?: AbortSignal;
  /** Gets a result that came although the call was aborted. */
  undo?(result: T): void;
}

/** Calls go in, and events come out in the core's order. */
export class Channel {
  readonly #native: NativeHost;
  readonly #deliver: (event: AppEvent) => void;
  readonly #pending = new Map<number, Pending>();
  /** Those pending calls that somebody still waits for. */
  readonly #awaited = new Set<number>();
  readonly #shapes = new DeltaShapes();
  /** Of the latest notification, heard or not. */
  #seq = 0;
  /** Set until the app's code that is running now has run, its microtasks included. */
  #isCaughtUp = false;
  #activity: Activity = { running: false, working: false };
  #keepAlive: NodeJS.Timeout | undefined;
  #lastKey = 0;

  constructor(options: unknown, deliver: (event: AppEvent) => void) {
    this.#deliver = deliver;
    const wake = Channel.#waker(new WeakRef(this));
    this.#native = callNative(() => new (addon().NativeHost)(toJson(options), installation(), wake));
  }

  /** Static, so that the closure, which the addon holds for good, captures nothing else. */
  static #waker(weak: WeakRef<Channel>): () => void {
    return () => {
      const channel = weak.deref();
      if (channel) channel.#drain();
    };
  }

  newKey(): number {
    return ++this.#lastKey;
  }

  call<Name extends CallName>(
    name: Name,
    args: ArgumentsOf<Name>,
    { thread = 0, key = this.newKey(), signal, undo }: CallOptions<ReplyOf<Name>> = {},
  ) {
    return new Promise<ReplyOf<Name>>((resolve, reject) => {
      checkSignal(signal);
      signal?.throwIfAborted();
      this.catchUp();
      this.#native.submit(key, name, thread, toJson(args));
      const abort = () => {
        this.cancel(key);
        this.#awaited.delete(key);
        this.#holdOn();
        reject(signal?.reason);
      };
      signal?.addEventListener('abort', abort, { once: true });
      this.#pending.set(key, {
        resolve(result: ReplyOf<Name>) {
          signal?.removeEventListener('abort', abort);
          if (signal?.aborted) undo?.(result);
          resolve(result);
        },
        reject(error) {
          signal?.removeEventListener('abort', abort);
          reject(error);
        },
      });
      this.#awaited.add(key);
      this.#holdOn();
    });
  }

  setTracing(isWanted: boolean): void {
    this.#native.setTracing(isWanted);
  }

  /** Thread zero stands for the host. The core wakes JavaScript only for notifications that somebody listens to. */
  setInterest(thread: number, interest: Interest): void {
    this.catchUp();
    this.#native.setInterest(thread, interest);
  }

  /**
   * Passes over the notifications that nobody has listened to. It does so only once in each run of the app's code, so none is
   * passed over between a snapshot, or a call, and a listener that is added later in that run.
   */
  catchUp(): void {
    if (this.#isCaughtUp) return;
    this.#markCaughtUp();
    this.#dispatch(this.#native.catchUp());
  }

  cancel(key: number): void {
    this.#native.cancel(key);
  }

  answer(id: string, answer: { value?: unknown; error?: string }): boolean {
    this.catchUp();
    return this.#native.answer(id, toJson(answer));
  }

  #markCaughtUp(): void {
    this.#isCaughtUp = true;
    void Promise.resolve().then(this.#awaitEndOfRun);
  }

  /** A tick that a microtask asks for comes after all other microtasks. */
  readonly #awaitEndOfRun = () => nextTick(this.#endRun);

  readonly #endRun = () => void (this.#isCaughtUp = false);

  #drain(): void {
    if (!this.#isCaughtUp) this.#markCaughtUp();
    while (this.#dispatch(this.#native.takeBatch()));
    this.#holdOn();
  }

  /** True if the next batch is to be taken at once. */
  #dispatch(batch: string): boolean {
    const elements: unknown[] = JSON.parse(batch);
    for (let index = 0; index < elements.length; index++) {
      const event = elements[index] as CoreEvent | number;
      // A repeated delta is three elements, which parse much faster than an object or an array.
      if (typeof event === 'number') {
        this.#deliver(this.#shapes.repeat(event, elements[++index], elements[++index] as string, ++this.#seq));
        continue;
      }
      if ('seq' in event) this.#seq = Math.max(this.#seq, event.seq);
      switch (event.type) {
        case 'notification':
          event.message.seq = event.seq;
          if (event.slot !== undefined) this.#shapes.keep(event.slot, event);
          this.#deliver(event);
          break;
        case 'reply':
          this.#settle(event.call)?.resolve(event.result as never);
          break;
        case 'largeReply': {
          const json = this.#native.claimResult();
          this.#settle(event.call)?.resolve(JSON.parse(json) as never);
          break;
        }
        case 'failure':
          this.#settle(event.call)?.reject(new CodexHostError(event.error));
          break;
        case 'activity':
          this.#activity = event;
          break;
        case 'turnBegan':
          event.log = this.#native.claimTurnLog();
          this.#deliver(event);
          break;
        case 'more':
          if (!event.now) setImmediate(() => this.#drain());
          return event.now;
        default:
          this.#deliver(event);
      }
    }
    return false;
  }

  #settle(key: number): Pending | undefined {
    const pending = this.#pending.get(key);
    this.#pending.delete(key);
    this.#awaited.delete(key);
    return pending;
  }

  /** Node stays alive for work that is under way, and not for an idle server. */
  #holdOn(): void {
    if (this.#pending.size > 0 || this.#activity.running) {
      listening.add(this);
      this.#keepAlive ??= setInterval(() => {}, 2 ** 31 - 1);
      if (this.#awaited.size > 0 || this.#activity.working) this.#keepAlive.ref();
      else this.#keepAlive.unref();
    } else {
      listening.delete(this);
      clearInterval(this.#keepAlive);
      this.#keepAlive = undefined;
    }
  }
}
