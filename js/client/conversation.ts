import type { ConversationCall } from '../core.js';
import { ClientError } from './errors.js';
import type { Link } from './link.js';
import { type Patch, applyPatch, shareWith } from './patch.js';
import { Value } from './store.js';
import type { Conversation, ConversationState } from './types.js';

const EMPTY = { turns: [], subAgents: [], commands: [], queue: [], approvals: [], questions: [], hasEarlier: false };
const MAX_REOPENED_TURNS = 1000;

interface Owner {
  open(id: string): Promise<Conversation>;
  forget(): void;
}

/** One conversation that a page has open, under a number of the page's choosing. */
export class View {
  readonly state = new Value(EMPTY as unknown as ConversationState);
  readonly #link: Link;
  readonly #id: string;
  readonly #number: number;
  /** Unset while the bridge does not know this view. */
  #opened: Promise<void> | undefined;
  #isOpen = false;
  /** They wait for the opening, and later ones must not overtake them. */
  #waitingCalls = 0;
  #isWhole = true;
  #isClosed = false;

  constructor(link: Link, id: string, number: number) {
    [this.#link, this.#id, this.#number] = [link, id, number];
  }

  open(): Promise<void> {
    if (this.#opened) return this.#opened;
    this.#isWhole = true;
    const turns = Math.min(this.state.getSnapshot().turns.length, MAX_REOPENED_TURNS);
    const opened = this.#link.call({ client: { open: { id: this.#id, view: this.#number, turns } } });
    opened.then(
      () => (this.#isOpen = this.#opened === opened),
      () => this.#opened === opened && this.disconnected(),
    );
    return (this.#opened = opened);
  }

  disconnected(): void {
    [this.#opened, this.#isOpen] = [undefined, false];
  }

  /** The first patch after an opening describes everything, and what it leaves out is gone. */
  apply(patch: Patch): void {
    const earlier = this.state.getSnapshot();
    this.state.set(this.#isWhole ? shareWith(earlier, applyPatch(EMPTY as never, patch)) : applyPatch(earlier, patch));
    this.#isWhole = false;
  }

  /** Its methods are bound, so that they can be passed around. */
  toConversation(owner: Owner): Conversation {
    const call = <T = void>(action: ConversationCall) => this.#call<T>(action);
    return {
      getSnapshot: this.state.getSnapshot,
      subscribe: this.state.subscribe,
      send: async (input, { signal, ...options } = {}) => {
        signal?.throwIfAborted();
        const sent = call({ send: { input, options } });
        return signal ? this.#interruptOn(signal, sent) : sent;
      },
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
      fork: async (options = {}) => owner.open(await call<string>({ fork: options })),
      revert: (beforeTurnId) => call({ revert: { beforeTurnId } }),
      rename: (title) => call({ rename: { title } }),
      archive: () => call('archive'),
      loadEarlier: () => call('loadEarlier'),
      close: () => {
        // If it fails, the bridge has lost the view already.
        if (this.#opened) call('close').catch(() => {});
        this.#isClosed = true;
        owner.forget();
      },
    };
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

  /** Until the turn that `sent` begins has ended, so that a late abort does not stop another. */
  async #interruptOn(signal: AbortSignal, sent: Promise<void>): Promise<void> {
    const interrupt = () => void this.#call('interrupt').catch(() => {});
    const stopListening = () => signal.removeEventListener('abort', interrupt);
    signal.addEventListener('abort', interrupt, { once: true });
    await sent.catch((error) => {
      stopListening();
      throw signal.aborted ? signal.reason : error;
    });
    const turnId = this.state.getSnapshot().turns.at(-1)?.id;
    const stopIfOver = () => {
      const latest = this.state.getSnapshot().turns.at(-1);
      if (latest?.id === turnId && latest?.status === 'inProgress') return;
      stopListening();
      unsubscribe();
    };
    const unsubscribe = this.state.subscribe(stopIfOver);
    stopIfOver();
  }
}
