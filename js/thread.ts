import { setImmediate } from 'node:timers';
import type { ArgumentsOf, CallName, Channel, ReplyOf } from './channel.js';
import type { Interest } from './core.js';
import { Listeners } from './emitter.js';
import { CodexHostError, checkObject } from './errors.js';
import type { ThreadEvent } from './events.js';
import { copyOf } from './json.js';
import type { ModeKind, ReviewTarget } from './protocol.js';
import { request } from './request.js';
import { TurnLog } from './turn-log.js';
import { RunningTurn, noUsage } from './turn.js';
import type { MethodName, ResultOf } from './types/host.js';
import type {
  Binding,
  CodexNotification,
  Input,
  Mode,
  RunningCommand,
  Snapshot,
  Thread,
  ThreadEvents,
  ThreadRequestArguments,
  Turn,
  TurnOptions,
} from './types/threads.js';

/** More early events than this go out unheard rather than pile up. */
const MAX_EARLY_EVENTS = 1024;

type Facts = Omit<Extract<ThreadEvent, { type: 'threadChanged' }>, 'type' | 'thread'>;

/** The core's view of a thread, as of the last event that was delivered. */
export class BoundThread implements Thread {
  subAgentUsage = noUsage();
  readonly #channel: Channel;
  readonly #key: number;
  readonly #forget: () => void;
  readonly #listeners = new Listeners<ThreadEvents>(['notification', 'turn', 'changed']);
  readonly #unsettled = new Map<string, RunningTurn>();
  /** For each call that asks for a turn, those that have begun since. Its own may be over before the reply. */
  readonly #witnesses = new Set<Map<string, RunningTurn>>();
  #facts: Facts = {
    id: '',
    mode: 'read-only',
    binding: null,
    cwd: '',
    model: '',
    effort: null,
    collaboration: 'default',
  };
  #active: RunningTurn | undefined;
  /** As the core has it. */
  #interest: Interest = 'all';
  #isForgotten = false;
  #early: (() => void)[] | undefined = [];
  #seq = 0;
  #released: Promise<void> | undefined;

  constructor(channel: Channel, key: number, forget: () => void) {
    this.#channel = channel;
    this.#key = key;
    this.#forget = () => {
      this.#isForgotten = true;
      this.#updateInterest();
      forget();
    };
  }

  get id(): string {
    return this.#facts.id;
  }

  get mode(): Mode {
    return this.#facts.mode;
  }

  get binding(): Binding | undefined {
    return this.#facts.binding ?? undefined;
  }

  get cwd(): string {
    return this.#facts.cwd;
  }

  get model(): string {
    return this.#facts.model;
  }

  get effort(): string | undefined {
    return this.#facts.effort ?? undefined;
  }

  get collaborationMode(): ModeKind {
    return this.#facts.collaboration;
  }

  get activeTurn(): Turn | undefined {
    return this.#active;
  }

  on<E extends keyof ThreadEvents>(event: E, listener: (value: ThreadEvents[E]) => void): this {
    this.#listeners.add(event, listener);
    this.#updateInterest();
    return this;
  }

  off<E extends keyof ThreadEvents>(event: E, listener: (value: ThreadEvents[E]) => void): this {
    this.#listeners.remove(event, listener);
    this.#updateInterest();
    return this;
  }

  async setMode(mode: Mode): Promise<void> {
    await this.#call('setMode', { mode });
  }

  async setCwd(cwd: string): Promise<void> {
    await this.#call('setCwd', { cwd });
  }

  async startTurn(input: Input, given: TurnOptions = {}): Promise<Turn> {
    checkObject(given, 'options');
    const { signal, ...options } = given;
    const turn = await this.#begin('startTurn', { input, options }, signal);
    if (signal) turn.interruptOn(signal);
    return turn;
  }

  review(target: ReviewTarget): Promise<Turn> {
    return this.#begin('review', { target });
  }

  compact(): Promise<Turn> {
    return this.#begin('compact', null);
  }

  snapshot(): Snapshot {
    this.#channel.catchUp();
    return {
      seq: this.#seq,
      items: [],
      ...(this.#active && { turnId: this.#active.id, ...this.#active.log.snapshot() }),
    };
  }

  commands(): Promise<RunningCommand[]> {
    return this.#call('commands', null) as Promise<RunningCommand[]>;
  }

  async stopCommand(processId: string): Promise<void> {
    await this.#call('stopCommand', { processId });
  }

  request<M extends MethodName>(method: M, ...[params, options]: ThreadRequestArguments<M>): Promise<ResultOf<M>> {
    return request(this.#channel, this.#key, method, params, options);
  }

  release(): Promise<void> {
    return (this.#released ??= this.#call('release', null)
      .then(() => {})
      .finally(this.#forget));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  /** What came while the thread was being opened goes out once the app has had the chance to listen. */
  handOver(): Thread {
    setImmediate(() => this.#flushEarly());
    return this;
  }

  receive(event: ThreadEvent): void {
    switch (event.type) {
      case 'notification':
        return this.#notified(event.message, event.inTurn);
      case 'skipped':
        this.#seq = event.seq;
        if (this.#active && event.turnSeq > 0) this.#active.log.seq = event.turnSeq;
        return;
      case 'threadChanged': {
        const [wasOpen, { id, mode, binding }] = [this.#facts.id !== '', event];
        this.#facts = event;
        return wasOpen ? this.#emit('changed', { id, mode, binding: copyOf(binding) ?? undefined }) : undefined;
      }
      case 'turnBegan': {
        const log = new TurnLog(event.log, () => this.#updateInterest());
        const turn = (this.#active = new RunningTurn(event.turn, log, (name, args) => this.#call(name, args)));
        for (const turns of [this.#unsettled, ...this.#witnesses]) turns.set(turn.id, turn);
        return this.#emit('turn', turn);
      }
      case 'turnUsage':
        if (this.#active) this.#active.usage = event.usage;
        return;
      case 'subAgentUsage':
        this.subAgentUsage = event.usage;
        return;
      case 'turnEnded':
        this.#active = undefined;
        return this.#updateInterest();
      case 'threadReleased':
        return this.#forget();
      default:
        this.#unsettled.get(event.turn)?.settle('result' in event ? event.result : new CodexHostError(event.error));
        this.#unsettled.delete(event.turn);
    }
  }

  /** The listeners and each iterator get a copy of their own, so an app may fold deltas into what it is given. */
  #notified(notification: CodexNotification, inTurn: boolean): void {
    this.#seq = notification.seq;
    const isHeard = this.#interest === 'all';
    if (inTurn) this.#active?.log.advance(notification, isHeard);
    if (isHeard) this.#emit('notification', notification);
  }

  #updateInterest(): void {
    // 'all' is the core's default, so it also removes a forgotten thread from the core's table.
    const isAll = this.#early !== undefined || this.#isForgotten || this.#listeners.has('notification');
    const interest = isAll ? 'all' : this.#active?.log.hasReaders ? 'turn' : 'none';
    if (interest !== this.#interest) this.#channel.setInterest(this.#key, (this.#interest = interest));
  }

  #call<Name extends CallName>(name: Name, args: ArgumentsOf<Name>): Promise<ReplyOf<Name>> {
    return this.#channel.call(name, args, { thread: this.#key });
  }

  async #begin<Name extends 'startTurn' | 'review' | 'compact'>(
    name: Name,
    args: ArgumentsOf<Name>,
    signal?: AbortSignal,
  ): Promise<RunningTurn> {
    const begun = new Map<string, RunningTurn>();
    this.#witnesses.add(begun);
    try {
      const undo = (id: string) => void this.#call('interrupt', id).catch(() => {});
      const turn = begun.get(await this.#channel.call(name, args, { thread: this.#key, signal, undo }));
      if (turn) return turn;
      throw new CodexHostError({ code: 'TURN_ENDED', message: 'The turn was over before it could be followed.' });
    } finally {
      this.#witnesses.delete(begun);
    }
  }

  #emit<E extends keyof ThreadEvents>(event: E, value: ThreadEvents[E]): void {
    if (!this.#early) this.#listeners.emit(event, value);
    else if (this.#early.push(() => this.#listeners.emit(event, value)) > MAX_EARLY_EVENTS) this.#flushEarly();
  }

  #flushEarly(): void {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const emit of early) emit();
    this.#updateInterest();
  }
}
