import type { ConversationCall } from '../core.js';
import { ClientError } from './errors.js';
import type { Link } from './link.js';
import { type Patch, applyPatch, shareWith } from './patch.js';
import { Value } from './store.js';
import type { Conversation, ConversationState, Input, SendOptions } from './types.js';

const EMPTY = { turns: [], subAgents: [], commands: [], queue: [], approvals: [], questions: [], hasEarlier: false };
const MAX_REOPENED_TURNS = 1000;
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [250, 30_000];
/** A new port opens every view anyway, and a conversation that was deleted does not come back. */
const NOT_RETRIED = new Set(['DISCONNECTED', 'CLOSED', 'THREAD_NOT_FOUND']);

interface Owner {
  open(id: string): Promise<Conversation>;
  forget(): void;
  /** The view's `problem` may have changed. */
  showStatus(): void;
}

/** One conversation that a page has open, under a number of the page's choosing. */
export class View {
  readonly state = new Value(EMPTY as unknown as ConversationState);
  /** Why it could not be opened again. It keeps what it shows, and goes on trying. */
  problem: string | undefined;
  readonly #link: Link;
  readonly #owner: Owner;
  readonly #id: string;
  readonly #number: number;
  /** Unset while the bridge does not know this view. */
  #opened: Promise<void> | undefined;
  #isOpen = false;
  /** They wait for the opening, and later ones must not overtake them. */
  #waitingCalls = 0;
  #sends = 0;
  #isWhole = true;
  #isClosed = false;
  #retry: { timer?: ReturnType<typeof setTimeout>; ms: number } | undefined;

  constructor(link: Link, owner: Owner, id: string, number: number) {
    [this.#link, this.#owner, this.#id, this.#number] = [link, owner, id, number];
  }

  open(): Promise<void> {
    if (this.#opened) return this.#opened;
    clearTimeout(this.#retry?.timer);
    this.#isWhole = true;
    const turns = Math.min(this.state.getSnapshot().turns.length, MAX_REOPENED_TURNS);
    const opened = this.#link.call({ client: { open: { id: this.#id, view: this.#number, turns } } });
    opened.then(
      () => this.#opened === opened && this.#hasOpened(),
      (error) => this.#opened === opened && this.#hasFailedToOpen(error),
    );
    return (this.#opened = opened);
  }

  /** Its outcome shows in `problem`. */
  readonly reopen = (): void => void this.open().catch(() => {});

  disconnected(): void {
    clearTimeout(this.#retry?.timer);
    [this.#opened, this.#isOpen] = [undefined, false];
  }

  /** The first patch after an opening describes everything, and what it leaves out is gone. */
  apply(patch: Patch): void {
    const earlier = this.state.getSnapshot();
    this.state.set(this.#isWhole ? shareWith(earlier, applyPatch(EMPTY as never, patch)) : applyPatch(earlier, patch));
    this.#isWhole = false;
  }

  /** Its methods are bound, so that they can be passed around. */
  toConversation(): Conversation {
    const call = <T = void>(action: ConversationCall) => this.#call<T>(action);
    return {
      getSnapshot: this.state.getSnapshot,
      subscribe: this.state.subscribe,
      send: (input, options) => this.#send(input, options),
      steer: (input) => call({ steer: { input } }),
      queue: (input) => call({ queue: { input } }),
      unqueue: (id) => call({ unqueue: { id } }),
      startQueue: () => call('startQueue'),
      interrupt: () => call('interrupt'),
      setMode: (mode) => call({ setMode: { mode } }),
      setModel: (model, effort) => call({ setModel: { model, effort } }),
      setCollaborationMode: (mode) => call({ setCollaborationMode: { mode } }),
      answerApproval: (id, decision) => call({ answerApproval: { id, decision } }),
      answerQuestion: (id, answer) => call({ answerQuestion: { id, answer } }),
      stopCommand: (processId) => call({ stopCommand: { processId } }),
      fork: async (options = {}) => this.#owner.open(await call<string>({ fork: options })),
      revert: (beforeTurnId) => call({ revert: { beforeTurnId } }),
      rename: (title) => call({ rename: { title } }),
      archive: () => call('archive'),
      loadEarlier: () => call('loadEarlier'),
      close: () => {
        // If it fails, the bridge has lost the view already.
        if (this.#opened) call('close').catch(() => {});
        this.#isClosed = true;
        clearTimeout(this.#retry?.timer);
        this.#owner.forget();
      },
    };
  }

  #hasOpened(): void {
    [this.#isOpen, this.problem, this.#retry] = [true, undefined, { ms: FIRST_RETRY_MS }];
    this.#owner.showStatus();
  }

  #hasFailedToOpen({ code, message }: ClientError): void {
    this.disconnected();
    // The first opening has a caller, who hears of the failure.
    if (!this.#retry || this.#isClosed) return;
    const { ms } = this.#retry;
    this.problem = NOT_RETRIED.has(code) ? undefined : message;
    if (this.problem) this.#retry = { timer: setTimeout(this.reopen, ms), ms: Math.min(ms * 2, LAST_RETRY_MS) };
    this.#owner.showStatus();
  }

  async #call<T>(call: ConversationCall): Promise<T> {
    if (this.#isClosed) throw new ClientError('CLOSED', 'This conversation was closed. Open it with client.open().');
    if (!this.#isOpen || this.#waitingCalls > 0) {
      this.#waitingCalls++;
      try {
        await this.open();
      } finally {
        this.#waitingCalls--;
      }
    }
    return this.#link.call({ conversation: { view: this.#number, call } });
  }

  async #send(input: Input, { signal, ...options }: SendOptions = {}): Promise<void> {
    signal?.throwIfAborted();
    const number = ++this.#sends;
    const abort = () => void this.#call({ abortSend: { number } }).catch(() => {});
    signal?.addEventListener('abort', abort, { once: true });
    const turnId = await this.#call<string>({ send: { input, options, number } })
      .catch((error) => Promise.reject(signal?.aborted ? signal.reason : error))
      .finally(() => signal?.removeEventListener('abort', abort));
    if (signal) await this.#interruptOn(signal, turnId);
  }

  /** Stops that turn and no other, since another window may have begun the next. */
  async #interruptOn(signal: AbortSignal, id: string): Promise<void> {
    const interrupt = () => this.#call({ interruptTurn: { id } }).catch(() => {});
    if (signal.aborted) return interrupt().then(() => signal.throwIfAborted());
    signal.addEventListener('abort', interrupt, { once: true });
    const stopIfOver = () => {
      const latest = this.state.getSnapshot().turns.at(-1);
      if (latest?.id === id && latest.status === 'inProgress') return;
      signal.removeEventListener('abort', interrupt);
      unsubscribe();
    };
    const unsubscribe = this.state.subscribe(stopIfOver);
    stopIfOver();
  }
}
