import type { CodexNotification } from 'codex-host';
import { type MirrorCall, type MirrorResult, callIdOf, callOf, resultOf } from './mirrors.mjs';
import { STILL_RUNNING } from './shared.mjs';

const LEFT_RUNNING = { output: STILL_RUNNING };

interface Call {
  call: MirrorCall;
  result: PromiseWithResolvers<MirrorResult>;
  /** True once DSH shows the call, and false if a guard objects to it. */
  shown: PromiseWithResolvers<boolean>;
  /** The model request that made it is over. */
  isBehind: boolean;
  outcome?: MirrorResult;
}

/** The results of one turn's items. They bypass the output stream, which may be held up by an earlier item. */
export class MirroredCalls {
  readonly #calls = new Map<string, Call>();

  get(callId: string): Call | undefined {
    return this.#calls.get(callId);
  }

  /** Those that Codex began while DSH was held up by `callId`. If the turn ends now, they get no row of their own. */
  behind(callId: string): MirrorCall[] {
    return [...this.#calls.values()].map(({ call }) => call).filter(({ id }) => id !== callId);
  }

  /** So that the loop can take a steer. */
  stopWaiting(): void {
    for (const call of this.#calls.values()) if (call.isBehind) call.result.resolve(LEFT_RUNNING);
  }

  /** Once DSH has logged the result. */
  forget(callId: string): void {
    this.#calls.delete(callId);
  }

  notice({ method, params }: CodexNotification): void {
    if (method === 'thread/tokenUsage/updated') for (const call of this.#calls.values()) call.isBehind = true;
    if (method === 'item/started') {
      // The model has moved on, and waiting for a dev server would stall the turn.
      this.stopWaiting();
      const call = callOf(params.item);
      if (call) {
        this.#calls.set(call.id, {
          call,
          result: Promise.withResolvers(),
          shown: Promise.withResolvers(),
          isBehind: false,
        });
      }
    }
    const call = method === 'item/completed' && this.#calls.get(callIdOf(params.item.id));
    if (call) call.result.resolve((call.outcome = resultOf(params.item)));
  }

  /** `trouble` says why the turn did not end normally. */
  giveUp(trouble?: string): void {
    const result = trouble
      ? { output: `${trouble} It may have run, in full or in part.`, isError: true as const, endsTurn: true as const }
      : LEFT_RUNNING;
    for (const call of this.#calls.values()) call.result.resolve(result);
  }
}
