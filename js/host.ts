import { resolve } from 'node:path';
import { Channel } from './channel.js';
import type { OpenArguments } from './core.js';
import { Prompts } from './prompts.js';
import { Listeners } from './emitter.js';
import { check, checkObject, checkOptionalFunction } from './errors.js';
import type { AppEvent, BridgeEvent } from './events.js';
import { createApprovalCache, requestApproval } from './own-approvals.js';
import type * as Protocol from './protocol.js';
import { request } from './request.js';
import { signIn } from './sign-in.js';
import { BoundThread } from './thread.js';
import { splitThreadOptions } from './thread-options.js';
import type {
  ApprovalCache,
  Decision,
  OwnApprovalOptions,
  OwnApprovalResult,
  PendingApproval,
  PendingQuestion,
  QuestionAnswer,
} from './types/approvals.js';
import type { ExitReport, Inspection, ServerInfo } from './types/diagnostics.js';
import type {
  Emitter,
  Env,
  HostEvents,
  HostOptions,
  MethodName,
  RequestArguments,
  ResultOf,
  SandboxOptions,
  SignInOptions,
} from './types/host.js';
import type { ForkOptions, Mode, Thread, ThreadOptions, ThreadRef } from './types/threads.js';

/** One Codex App Server, shared by any number of threads. */
export class CodexHost implements AsyncDisposable, Emitter<HostEvents> {
  readonly #channel: Channel;
  readonly #prompts: Prompts;
  readonly #listeners = new Listeners<HostEvents>(['notification', 'exit', 'approvals', 'questions', 'audit', 'trace']);
  readonly #threads = new Map<number, BoundThread>();
  readonly #bridges = new Map<number, (event: BridgeEvent) => void>();
  #closed: Promise<ExitReport | undefined> | undefined;

  /** Checks the options and starts nothing: the server starts on first use, and again after it has exited. */
  constructor(options: HostOptions) {
    checkObject(options, 'options');
    const { env, onTokenRefresh, record, ...plain } = options;
    check(record === undefined || (typeof record === 'string' && record !== ''), 'record', "a file's path");
    checkOptionalFunction(onTokenRefresh, 'onTokenRefresh');
    const fixedEnv = typeof env === 'function' ? undefined : overlayOf(env);
    const data = {
      ...plain,
      env: fixedEnv,
      record: record && resolve(record),
      onTokenRefresh: onTokenRefresh !== undefined,
    };
    this.#channel = new Channel(data, (event) => this.#receive(event));
    this.#updateInterest();
    this.#prompts = new Prompts(this.#channel, this.#listeners);
    this.#prompts.handlers.set(0, {
      tokenRefresh: onTokenRefresh,
      environment: async () => ({
        env: typeof env === 'function' ? overlayOf(await env()) : undefined,
        inherited: process.env,
      }),
    });
  }

  /** @internal */
  static internalsOf(host: CodexHost) {
    const openThread = (opening: OpenArguments) => host.#open(opening);
    return { channel: host.#channel, prompts: host.#prompts, bridges: host.#bridges, openThread };
  }

  on<E extends keyof HostEvents>(event: E, listener: (value: HostEvents[E]) => void): this {
    this.#listeners.add(event, listener);
    this.#updateInterest();
    return this;
  }

  off<E extends keyof HostEvents>(event: E, listener: (value: HostEvents[E]) => void): this {
    this.#listeners.remove(event, listener);
    this.#updateInterest();
    return this;
  }

  /** Starts the server now and completes the handshake. Concurrent calls share one start. */
  start(): Promise<ServerInfo> {
    return this.#channel.call('start', null);
  }

  /** Stops the whole tree. The host and its threads stay usable. `undefined` if no server was running. */
  async stop(): Promise<ExitReport | undefined> {
    return (await this.#channel.call('stop', null)) ?? undefined;
  }

  /** Like `stop`, for good. Later calls return the same report. */
  close(): Promise<ExitReport | undefined> {
    return (this.#closed ??= this.#channel.call('close', null).then((report) => report ?? undefined));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  /** A snapshot for debugging. It starts nothing. */
  inspect(): Promise<Inspection> {
    return this.#channel.call('inspect', null);
  }

  account(): Promise<Protocol.GetAccountResponse> {
    return this.#channel.call('account', null);
  }

  /** Signs in through the browser, or in the way that `type` names. Resolves as `account()` does. */
  signIn(options: SignInOptions): Promise<Protocol.GetAccountResponse> {
    return signIn(this.#channel, this.#prompts, options);
  }

  /** Every page of `model/list`. */
  models(): Promise<Protocol.Model[]> {
    return this.#channel.call('models', null);
  }

  /** Those that the organisation's requirements permit. On Windows the sandboxed ones also need `setUpSandbox()`. */
  allowedModes(): Promise<Mode[]> {
    return this.#channel.call('allowedModes', null);
  }

  /** Sets up Codex's Windows sandbox, and resolves once the sandboxed modes work. Elsewhere there is nothing to do. */
  async setUpSandbox(options: SandboxOptions = {}): Promise<void> {
    checkObject(options, 'options');
    const { signal, ...rest } = options;
    await this.#channel.call('setUpSandbox', rest, { signal });
  }

  /** The default mode is 'ask-for-approval'. */
  startThread(options: ThreadOptions & { cwd: string }): Promise<Thread> {
    return this.#open({ how: 'start', ref: undefined, options });
  }

  /** Continues at the thread's end. The mode is the app's to store, so that an old binding never brings back old rights. */
  resumeThread(ref: ThreadRef, options: ThreadOptions & { mode: Mode }): Promise<Thread> {
    return this.#open({ how: 'resume', ref, options });
  }

  /** A new thread whose history ends with `ref.turnId`, or at the thread's end without one. */
  forkThread(ref: ThreadRef, options: ForkOptions): Promise<Thread> {
    return this.#open({ how: 'fork', ref, options });
  }

  pendingApprovals(): PendingApproval[] {
    return this.#prompts.pendingApprovals();
  }

  /** False if the prompt is unknown, settled or withdrawn. */
  answerApproval(id: string, decision: Decision): boolean {
    return this.#prompts.answerApproval(id, decision);
  }

  /** The questions and elicitations that were deferred, oldest first. */
  pendingQuestions(): PendingQuestion[] {
    return this.#prompts.pendingQuestions();
  }

  /** False if the question is unknown, settled or withdrawn. An answer that does not fit it counts as a refusal. */
  answerQuestion(id: string, answer: QuestionAnswer): boolean {
    return this.#prompts.answerQuestion(id, answer);
  }

  /** Puts one of the app's own tools through the same prompts as Codex's. It starts no server. */
  requestApproval(options: OwnApprovalOptions): Promise<OwnApprovalResult> {
    return requestApproval(this.#channel, this.#prompts, options);
  }

  createApprovalCache(): ApprovalCache {
    return createApprovalCache(this.#channel);
  }

  /**
   * Any of Codex's methods, by its class in docs/methods.md. It fails with `RESERVED_METHOD` if the API has a call for
   * it, if it needs `thread.request()`, or if it acts outside any mode and `unchecked` is not set.
   */
  request<M extends MethodName>(method: M, ...[params, options]: RequestArguments<M>): Promise<ResultOf<M>> {
    return request(this.#channel, 0, method, params, options);
  }

  async #open({ options: given = {}, ...opening }: OpenArguments) {
    const { handlers, options } = splitThreadOptions(given);
    const key = this.#channel.newKey();
    const forget = () => {
      this.#threads.delete(key);
      this.#prompts.handlers.delete(key);
    };
    const show = (prompt: object) => void this.#channel.call('showPrompt', prompt, { thread: key }).catch(() => {});
    const thread = new BoundThread(this.#channel, key, forget);
    this.#threads.set(key, thread);
    this.#prompts.handlers.set(key, { ...handlers, thread, deferred: opening.conversation && show });
    try {
      await this.#channel.call('openThread', { ...opening, options }, { thread: key });
    } catch (error) {
      forget();
      throw error;
    }
    return thread.handOver();
  }

  #updateInterest(): void {
    this.#channel.setTracing(this.#listeners.has('trace'));
    this.#channel.setInterest(0, this.#listeners.has('notification') ? 'all' : 'none');
  }

  #receive(event: AppEvent): void {
    switch (event.type) {
      case 'ask':
        return void this.#prompts.asked(event);
      case 'dismissed':
        return this.#prompts.dismissed(event.id);
      case 'exit':
        return this.#listeners.emit('exit', event.report);
      case 'trace':
        return this.#listeners.emit('trace', event.record);
      case 'toWindow':
      case 'bridgeProblem':
      case 'bridgeClosed':
        return this.#bridges.get(event.bridge)?.(event);
      case 'notification':
        if (event.thread === 0) return this.#listeners.emit('notification', event.message);
    }
    this.#threads.get(event.thread)?.receive(event);
  }
}

/** JSON would drop the variables that are to be removed. */
function overlayOf(env: Env = {}): Record<string, string | null> {
  checkObject(env, 'env');
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value ?? null]));
}
