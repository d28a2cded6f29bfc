import type { ErrorCode } from '../core.js';
import { CodexHostError, invalid, messageOf } from '../errors.js';

/** What one process lets the other call. Arguments and results have to survive the structured clone. */
export type Functions = Record<string, (...args: never[]) => unknown>;

export type CallMessage =
  | { id: number; name: string; args: unknown[] }
  | { id: number; result?: unknown; error?: { code?: ErrorCode; message: string } };

/** Calls between the main process and the utility process. The pending ones end with either process. */
export class Calls {
  readonly #post: (message: CallMessage) => void;
  readonly #functions: () => Functions | Promise<Functions>;
  readonly #pending = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  #lastId = 0;

  constructor(post: (message: CallMessage) => void, functions: () => Functions | Promise<Functions>) {
    this.#post = post;
    this.#functions = functions;
  }

  call<T>(name: string, args: unknown[]): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#post({ id: ++this.#lastId, name, args });
      this.#pending.set(this.#lastId, { resolve, reject });
    });
  }

  async receive(message: CallMessage): Promise<void> {
    if ('name' in message) return this.#answer(message.id, message.name, message.args);
    const [pending, { result, error }] = [this.#pending.get(message.id), message];
    this.#pending.delete(message.id);
    if (!error) pending?.resolve(result as never);
    else pending?.reject(error.code ? new CodexHostError({ ...error, code: error.code }) : new Error(error.message));
  }

  fail(error: Error): void {
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }

  async #answer(id: number, name: string, args: unknown[]): Promise<void> {
    try {
      const functions = await this.#functions();
      if (!Object.hasOwn(functions, name)) throw invalid(`The other process has no function '${name}'.`);
      this.#post({ id, result: await functions[name]?.(...(args as never[])) });
    } catch (error) {
      const code = error instanceof CodexHostError ? error.code : undefined;
      this.#post({ id, error: { code, message: messageOf(error) } });
    }
  }
}

/** The names that the two sides use for themselves. */
export const ALLOW = 'codex-host:allow';
export const WITHDRAW = 'codex-host:withdraw';
export const STARTED = 'codex-host:started';
export const CLOSE = 'codex-host:close';
