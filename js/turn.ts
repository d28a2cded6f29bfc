import type { ArgumentsOf } from './channel.js';
import { TurnIterator } from './turn-iterator.js';
import type { TurnLog } from './turn-log.js';
import type { CodexNotification, Input, Turn, TurnResult, Usage } from './types/threads.js';

type ThreadCall = <Name extends 'steer' | 'interrupt'>(name: Name, args: ArgumentsOf<Name>) => Promise<unknown>;

export class RunningTurn implements Turn {
  readonly id: string;
  readonly result: Promise<TurnResult>;
  usage = noUsage();
  readonly #log: TurnLog;
  readonly #call: ThreadCall;
  #settle!: (outcome: TurnResult | Error) => void;
  #interrupted: Promise<void> | undefined;

  constructor(id: string, log: TurnLog, call: ThreadCall) {
    this.id = id;
    this.#log = log;
    this.#call = call;
    this.result = new Promise((resolve, reject) => {
      this.#settle = (outcome) => (outcome instanceof Error ? reject(outcome) : resolve(outcome));
    });
    // An app may follow the turn by its iterator alone.
    this.result.catch(() => {});
  }

  get log(): TurnLog {
    return this.#log;
  }

  async steer(input: Input): Promise<void> {
    await this.#call('steer', { turnId: this.id, input });
  }

  interrupt(): Promise<void> {
    // One that failed can be tried again.
    return (this.#interrupted ??= this.#call('interrupt', this.id).then(
      () => {},
      (error) => {
        this.#interrupted = undefined;
        throw error;
      },
    ));
  }

  [Symbol.asyncIterator](): AsyncIterator<CodexNotification> {
    return new TurnIterator(this.#log);
  }

  interruptOn(signal: AbortSignal): void {
    const interrupt = () => void this.interrupt().catch(() => {});
    const stopListening = () => signal.removeEventListener('abort', interrupt);
    if (signal.aborted) return interrupt();
    signal.addEventListener('abort', interrupt);
    this.result.then(stopListening, stopListening);
  }

  settle(outcome: TurnResult | Error): void {
    this.#settle(outcome);
    this.#log.end(outcome instanceof Error ? outcome : undefined);
  }
}

export function noUsage(): Usage {
  return {
    uncachedInputTokens: 0,
    cacheReadTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: 0,
    reasoningTokens: 0,
    totalTokens: 0,
  };
}
