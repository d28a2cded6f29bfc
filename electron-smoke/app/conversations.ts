import { randomUUID } from 'node:crypto';
import type { Answerer, CodexHost, CodexNotification, Mode, Thread, ThreadOptions } from 'codex-host';
import type { ConversationView } from './bridge.js';
import type { Conversation, Store } from './store.js';

const SHOWN_TURNS = 50;
const UNTITLED = 'New conversation';

export interface Listener {
  /** Asked before the user is. */
  answer: Answerer;
  changed(): void;
  notified(conversation: string, notification: CodexNotification): void;
}

/** Ties stored conversations to threads. They live here, so a window can reload at any moment. */
export class Conversations {
  readonly #host: CodexHost;
  readonly #store: Store;
  readonly #listener: Listener;
  readonly #opening = new Map<string, Promise<Thread>>();
  readonly #threads = new Map<string, Thread>();
  readonly #problems = new Map<string, string>();

  constructor(host: CodexHost, store: Store, listener: Listener) {
    this.#host = host;
    this.#store = store;
    this.#listener = listener;
  }

  list(): ConversationView[] {
    return this.#store.conversations.map(({ binding, ...conversation }) => {
      const isBusy = this.#threads.get(conversation.id)?.activeTurn !== undefined;
      return {
        ...conversation,
        turnId: binding?.turnId,
        isBusy,
        canFork: binding !== undefined && !isBusy,
        problem: this.#problems.get(conversation.id),
      };
    });
  }

  idOfThread(threadId: string): string | undefined {
    return [...this.#threads].find(([, thread]) => thread.id === threadId)?.[0];
  }

  create(cwd: string): string {
    return this.#add({ id: randomUUID(), title: UNTITLED, cwd, mode: 'ask-for-approval', model: '' });
  }

  async open(id: string) {
    const thread = await this.#thread(id);
    // Both in the same tick. A turn that ends while the history is read then still comes from the snapshot alone.
    const [snapshot, latest] = [thread.snapshot(), thread.binding?.turnId];
    if (!latest) return { history: [], snapshot };
    const { data } = await thread.request('thread/turns/list', { limit: SHOWN_TURNS, itemsView: 'full' });
    const begunBefore = data.slice(
      Math.max(
        data.findIndex((turn) => turn.id === latest),
        0,
      ),
    );
    return { history: begunBefore.filter((turn) => turn.id !== snapshot.turnId).toReversed(), snapshot };
  }

  async send(id: string, text: string): Promise<void> {
    const [conversation, thread] = [this.#find(id), await this.#thread(id)];
    if (thread.activeTurn) return thread.activeTurn.steer(text);
    await thread.startTurn(text, conversation.model ? { model: conversation.model } : {});
    if (conversation.title === UNTITLED) this.#update(conversation, { title: text.trim().slice(0, 80) });
  }

  async stop(id: string): Promise<void> {
    await this.#threads.get(id)?.activeTurn?.interrupt();
  }

  async fork(id: string): Promise<string> {
    const source = this.#find(id);
    if (!source.binding) throw new Error('There is nothing to fork before the first message.');
    const thread = await this.#host.forkThread(source.binding, this.#optionsOf(source));
    const fork = { ...source, id: randomUUID(), title: `Fork of ${source.title}`, binding: thread.binding };
    this.#opening.set(fork.id, Promise.resolve(this.#follow(fork, thread)));
    return this.#add(fork);
  }

  async setMode(id: string, mode: Mode): Promise<void> {
    await (await this.#thread(id)).setMode(mode);
    this.#update(this.#find(id), { mode });
  }

  setModel(id: string, model: string): void {
    this.#update(this.#find(id), { model });
  }

  #thread(id: string): Promise<Thread> {
    const conversation = this.#find(id);
    let opening = this.#opening.get(id);
    if (!opening) {
      const { binding } = conversation;
      const options = this.#optionsOf(conversation);
      const opened = binding ? this.#host.resumeThread(binding, options) : this.#host.startThread(options);
      opening = opened.then((thread) => this.#follow(conversation, thread));
      this.#opening.set(id, opening);
      opening.catch(() => this.#opening.delete(id));
    }
    return opening;
  }

  #follow(conversation: Conversation, thread: Thread): Thread {
    const { id } = conversation;
    this.#threads.set(id, thread);
    thread.on('notification', (notification) => {
      const { params } = notification;
      if ('threadId' in params && params.threadId === thread.id) this.#listener.notified(id, notification);
    });
    return thread.on('turn', async (turn) => {
      this.#problems.delete(id);
      // Stored as the turn starts, so that a crash in the middle of the first one loses nothing.
      this.#update(conversation, { binding: thread.binding });
      const problem = await turn.result.then(
        ({ error }) => error?.message,
        (error: Error) => error.message.split('\n')[0],
      );
      if (problem) this.#problems.set(id, problem);
      this.#listener.changed();
    });
  }

  #find(id: string): Conversation {
    const conversation = this.#store.conversations.find((stored) => stored.id === id);
    if (!conversation) throw new Error('There is no such conversation.');
    return conversation;
  }

  #add(conversation: Conversation): string {
    this.#store.conversations.unshift(conversation);
    this.#update(conversation, {});
    return conversation.id;
  }

  #update(conversation: Conversation, change: Partial<Conversation>): void {
    Object.assign(conversation, change);
    this.#store.save();
    this.#listener.changed();
  }

  #optionsOf({ cwd, mode }: Conversation): ThreadOptions & { cwd: string; mode: Mode } {
    return { cwd, mode, onApproval: [this.#listener.answer, 'defer'] };
  }
}
