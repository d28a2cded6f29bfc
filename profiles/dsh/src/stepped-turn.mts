import {
  CodexHostError,
  type CodexNotification,
  type Input,
  type Thread,
  type Turn,
  type TurnOptions,
  type Usage,
} from 'codex-host';
import { MirroredCalls } from './mirrored-calls.mjs';
import { type MirrorCall, callOf } from './mirrors.mjs';
import { TurnFailure } from './names.mjs';
import type { TokenLedger } from './token-ledger.mjs';

export type Output =
  | { kind: 'text' | 'reasoning'; itemId: string; text: string }
  | { kind: 'call'; call: MirrorCall }
  | { kind: 'usage'; usage: Usage };

interface Native {
  turn: Turn;
  notifications: AsyncIterator<CodexNotification>;
  /** Kept when a step is cut short, so that nothing is lost. */
  next?: Promise<IteratorResult<CodexNotification>>;
}

/**
 * One DSH turn. DSH sees a Codex turn as steps, each ending in a tool call, a steer or the answer. A steer that comes
 * too late for its Codex turn begins another.
 */
export class SteppedTurn {
  readonly calls = new MirroredCalls();
  /** A prompt was answered with 'cancel', which stops Codex's turn. DSH's has to stop too. */
  isStoppedByAnswer = false;
  readonly #thread: Thread;
  readonly #tokens: TokenLedger;
  readonly #over = new AbortController();
  readonly #natives: Native[] = [];
  /** Items whose text came as deltas. */
  readonly #streamed = new Set<string>();
  #starting: Promise<unknown> | undefined;
  #isStepCut = false;
  #wake = () => {};
  #failure: Error | undefined;

  constructor(thread: Thread, tokens: TokenLedger) {
    this.#thread = thread;
    this.#tokens = tokens;
    thread.on('notification', this.#notice);
  }

  get signal(): AbortSignal {
    return this.#over.signal;
  }

  /** Codex has more to say. */
  get isLive(): boolean {
    return this.#natives.length > 0;
  }

  get isRunning(): boolean {
    return this.#thread.activeTurn !== undefined;
  }

  /** True if that began a Codex turn. */
  async send(input: Input, options: TurnOptions): Promise<boolean> {
    if (this.#failure) throw this.#failure;
    const running = this.#natives.at(-1)?.turn;
    try {
      if (running) return await running.steer(input).then(() => false);
    } catch (error) {
      if (!(error instanceof CodexHostError && error.code === 'TURN_ENDED')) throw error;
      if ((await running?.result)?.status === 'interrupted') return false;
    }
    this.signal.throwIfAborted();
    // Not aborted halfway: the caller has to learn of the turn, to record it.
    const starting = (this.#starting = this.#thread.startTurn(input, options));
    const turn = await starting;
    this.#tokens.follow(this.#thread, turn);
    this.#natives.push({ turn, notifications: turn[Symbol.asyncIterator]() });
    turn.result.then(
      ({ status }) => this.calls.giveUp(status === 'interrupted' ? 'The turn was stopped.' : undefined),
      () => this.calls.giveUp('Codex was lost.'),
    );
    return true;
  }

  beginStep(): void {
    this.#isStepCut = false;
  }

  /** DSH takes new input only between steps. */
  cutStep(): void {
    this.#isStepCut = true;
    this.calls.stopWaiting();
    this.#wake();
  }

  /** Stops Codex. The next step fails with this. */
  fail(failure: TurnFailure): void {
    this.#failure ??= failure;
    this.#over.abort();
    this.#thread.activeTurn?.interrupt().catch(() => {});
  }

  /** Resolves once whatever was still running has been stopped. */
  async close(): Promise<void> {
    this.#thread.off('notification', this.#notice);
    this.#over.abort();
    this.calls.giveUp('The turn was stopped.');
    this.cutStep();
    await this.#starting?.catch(() => {});
    await this.#thread.activeTurn?.interrupt();
  }

  /** A step's last output is its token count, also when it fails. */
  async *step(): AsyncGenerator<Output> {
    try {
      yield* this.#content();
    } catch (error) {
      yield* this.#count();
      throw error;
    }
    yield* this.#count();
  }

  *#count(): Generator<Output> {
    const usage = this.#tokens.unlogged();
    if (!usage) return;
    yield { kind: 'usage', usage };
    // After a cancel DSH drops the count, and does not ask for more.
    this.#tokens.markLogged(usage);
  }

  async *#content(): AsyncGenerator<Output> {
    for (let native; (native = this.#natives[0]);) {
      if (this.#failure) throw this.#failure;
      if (this.#isStepCut) return;
      const next = (native.next ??= native.notifications.next());
      const arrived = await new Promise<IteratorResult<CodexNotification> | void>((resolve, reject) => {
        this.#wake = resolve;
        next.then(resolve, reject);
      });
      if (!arrived) continue;
      native.next = undefined;
      if (arrived.done) {
        await this.#finish(native.turn);
        continue;
      }
      const output = this.#outputOf(arrived.value);
      if (output) yield output;
      if (output?.kind === 'call') return;
    }
  }

  async #finish(turn: Turn): Promise<void> {
    const { status, error } = await turn.result;
    this.#natives.shift();
    this.isStoppedByAnswer ||= status === 'interrupted' && !this.signal.aborted;
    if (status === 'failed')
      throw new TurnFailure('CODEX_TURN_FAILED', error?.message ?? 'Codex failed, and gave no reason.');
  }

  #outputOf({ method, params }: CodexNotification): Output | undefined {
    switch (method) {
      case 'item/agentMessage/delta':
      case 'item/reasoning/summaryTextDelta':
        this.#streamed.add(params.itemId);
        return {
          kind: method === 'item/agentMessage/delta' ? 'text' : 'reasoning',
          itemId: params.itemId,
          text: params.delta,
        };
      case 'item/reasoning/summaryPartAdded':
        return params.summaryIndex > 0 ? { kind: 'reasoning', itemId: params.itemId, text: '\n\n' } : undefined;
      case 'item/started': {
        // A search has its query only once it is done.
        const call = params.item.type !== 'webSearch' && callOf(params.item);
        return call ? { kind: 'call', call } : undefined;
      }
      case 'item/completed': {
        const { item } = params;
        const search = item.type === 'webSearch' && callOf(item);
        if (search) return { kind: 'call', call: search };
        if (this.#streamed.delete(item.id)) return undefined;
        const text =
          item.type === 'agentMessage' ? item.text : item.type === 'reasoning' ? item.summary.join('\n\n') : '';
        return text ? { kind: item.type === 'reasoning' ? 'reasoning' : 'text', itemId: item.id, text } : undefined;
      }
      default:
        return undefined;
    }
  }

  readonly #notice = (notification: CodexNotification) => {
    if (Reflect.get(notification.params, 'threadId') === this.#thread.id) this.calls.notice(notification);
    if (this.#isStepCut) this.calls.stopWaiting();
  };
}
