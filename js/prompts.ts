import type { Channel } from './channel.js';
import type { Topic } from './core.js';
import type { Listeners } from './emitter.js';
import { check, messageOf } from './errors.js';
import type { Ask } from './events.js';
import type {
  Answerer,
  Answerers,
  ApprovalRequest,
  Audit,
  Decision,
  PendingApproval,
  PendingQuestion,
  QuestionAnswer,
} from './types/approvals.js';
import type { HostEvents } from './types/host.js';
import type { Thread } from './types/threads.js';

/** What a thread, or a call, answers with. The core turns anything missing or malformed into a refusal. */
export type Handlers = {
  approval?: (Answerer | 'defer')[];
  question?: Handler | 'defer';
  elicitation?: Handler | 'defer';
  thread?: Thread;
  /** For a bridge's thread: takes each prompt that is left to the windows. */
  deferred?(prompt: PendingApproval | PendingQuestion): void;
} & { [T in Exclude<Topic, 'approval' | PendingQuestion['kind']>]?: Handler };

type Handler = (details: never, signal: AbortSignal) => unknown;

interface Origin {
  thread: Thread | undefined;
  audit(record: Audit): void;
}

// Found by its signal, so that a request stays plain data, and an answerer that wraps another may copy it.
const origins = new WeakMap<AbortSignal, Origin>();

export function originOf({ signal }: ApprovalRequest): Origin | undefined {
  return origins.get(signal);
}

export function chainOf(answerers: Answerers | undefined): (Answerer | 'defer')[] {
  const chain = [answerers ?? []].flat();
  const isAnswerer = (link: unknown) => link === 'defer' || typeof link === 'function';
  check(chain.every(isAnswerer), 'onApproval', "a function, 'defer', or an array of those");
  return chain;
}

/** Takes the core's questions to the app's handlers, and keeps the lists of pending approvals and questions. */
export class Prompts {
  readonly handlers = new Map<number, Handlers>();
  readonly #open = new Map<string, AbortController>();
  readonly #approvals = new Map<string, PendingApproval>();
  readonly #questions = new Map<string, PendingQuestion>();
  readonly #channel: Channel;
  readonly #listeners: Listeners<HostEvents>;

  constructor(channel: Channel, listeners: Listeners<HostEvents>) {
    this.#channel = channel;
    this.#listeners = listeners;
  }

  pendingApprovals(): PendingApproval[] {
    return [...this.#approvals.values()];
  }

  answerApproval(id: string, decision: Decision): boolean {
    return this.#approvals.has(id) && this.#answer(id, decision);
  }

  pendingQuestions(): PendingQuestion[] {
    return [...this.#questions.values()];
  }

  answerQuestion(id: string, answer: QuestionAnswer): boolean {
    return this.#questions.has(id) && this.#answer(id, answer);
  }

  async asked({ id, owner, topic, details }: Ask): Promise<void> {
    const controller = new AbortController();
    this.#open.set(id, controller);
    const handlers = this.handlers.get(owner) ?? {};
    try {
      if (topic === 'approval') await this.#runChain(id, details as PendingApproval, handlers, controller.signal);
      else if (topic === 'question' || topic === 'elicitation')
        await this.#ask({ ...(details as PendingQuestion), id }, handlers, controller.signal);
      else this.#answer(id, await handlers[topic]?.(details as never, controller.signal));
    } catch (error) {
      this.#channel.answer(id, { error: messageOf(error) });
      this.dismissed(id);
    }
  }

  dismissed(id: string): void {
    const controller = this.#open.get(id);
    const wasListed = this.#approvals.delete(id);
    const wasQuestion = this.#questions.delete(id);
    this.#open.delete(id);
    controller?.abort();
    if (wasListed) this.#listChanged();
    if (wasQuestion) this.#listeners.emit('questions', this.pendingQuestions());
  }

  async #ask(question: PendingQuestion, handlers: Handlers, signal: AbortSignal): Promise<void> {
    const handler = handlers[question.kind];
    if (handler !== 'defer') {
      const answer = await handler?.(question.params as never, signal);
      if (answer !== undefined || !handlers.deferred || signal.aborted) return void this.#answer(question.id, answer);
    }
    this.#questions.set(question.id, question);
    handlers.deferred?.(question);
    this.#listeners.emit('questions', this.pendingQuestions());
  }

  async #runChain(
    id: string,
    details: PendingApproval,
    { approval: chain = [], thread, deferred }: Handlers,
    signal: AbortSignal,
  ) {
    origins.set(signal, { thread, audit: (record) => this.#listeners.emit('audit', record) });
    const approval = { ...details, id, params: JSON.parse(details.rawJson), deferred: chain[0] === 'defer' };
    if (chain.length > 0) this.#list(approval);
    for (const answerer of chain) {
      if (signal.aborted) return;
      if (answerer === 'defer') {
        deferred?.({ ...approval, deferred: true });
        return approval.deferred ? undefined : this.#list({ ...approval, deferred: true });
      }
      const decision = await answerer({ ...approval, signal });
      if (decision !== undefined) return void this.#answer(id, decision);
    }
    this.#answer(id, undefined);
  }

  #list(approval: PendingApproval): void {
    this.#approvals.set(approval.id, approval);
    this.#listChanged();
  }

  #listChanged(): void {
    this.#listeners.emit('approvals', this.pendingApprovals());
  }

  #answer(id: string, value: unknown): boolean {
    const wasPending = this.#channel.answer(id, { value });
    this.dismissed(id);
    return wasPending;
  }
}
