// One DSH session on Codex: its thread, its turn, and the changes of its mode.
import { addAbortListener } from 'node:events';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { GenerateOptions, Message } from '@deepseek-ai/dsh-llm';
import type { SessionEvent } from '@deepseek-ai/dsh-session';
import type { Answerers, CodexHost, Thread } from 'codex-host';
import { Activity } from '../activity.mjs';
import { inOrder } from '../in-order.mjs';
import { FULL } from '../modes.mjs';
import { DEFAULT_MODEL, TurnFailure, complain, messageOf } from '../names.mjs';
import { openThread, storedForm } from '../session-thread.mjs';
import type { SessionMode } from '../shared.mjs';
import type { SignIn } from '../sign-in.mjs';
import { type Output, SteppedTurn } from '../stepped-turn.mjs';
import { TokenLedger } from '../token-ledger.mjs';
import { logCodexReviews } from './codex-reviews.mjs';
import { inputOf, isForCodex } from './input.mjs';
import { choiceOf, recordMode, settleMode } from './permissions.mjs';
import { questionsOf } from './questions.mjs';
import { logBinding } from './session-log.mjs';
import { stateOf } from './session-state.mjs';

/** What all sessions share. */
export interface Surroundings {
  ctx: Context;
  host(): CodexHost;
  modes: SessionMode[];
  signIn: SignIn;
  answerersFor(agent: Agent): Answerers;
  onActivity(sessionId: string): void;
}

/** The start of a turn and each change of mode wait for each other, so that no turn starts in a mode that is being left. */
const oneAtATime = inOrder();

export class CodexSession {
  readonly activity: Activity;
  /** DSH's loop is about to call the adapter for a step. Any other call is not this session's to serve. */
  expectsStep = false;
  readonly #agent: Agent;
  readonly #around: Surroundings;
  readonly #tokens = new TokenLedger();
  #opened: { thread: Thread; cwd: string } | undefined;
  #turn: SteppedTurn | undefined;
  /** The turn that was under way when the row was loaded. Its Codex has been stopped. */
  readonly #lostTurn: number | null;
  /** DSH ends a cancelled turn before Codex has stopped it. */
  #stopping: Promise<unknown> | undefined;
  /** What `agent/pre-step` returned in the end, whichever listener had the last word. */
  #admitted: Message[] = [];

  constructor(agent: Agent, around: Surroundings) {
    this.#agent = agent;
    this.#around = around;
    this.#lostTurn = stateOf(around.ctx, agent.session).openTurn;
    this.activity = new Activity(
      (callId) => this.#turn?.calls.get(callId) !== undefined,
      () => around.onActivity(agent.id),
    );
  }

  get turn(): SteppedTurn | undefined {
    return this.#turn;
  }

  get mode(): SessionMode | 'custom' {
    return settleMode(this.#around.ctx, this.#agent.session, this.#around.modes);
  }

  logged({ type, data }: SessionEvent): void {
    if (type === 'step/start') this.#admitted = [];
    else if (type === 'user/message' && isForCodex(data)) this.#admitted.push(data);
    else if (type === 'step/end' && this.#turn?.isStoppedByAnswer)
      this.#agent.cancel({ kind: 'user' }, { keepInbox: true });
    else if (type === 'turn/end') this.#endTurn();
    else if (type === 'permission/preset' || type === 'sandbox/mode' || type === 'approval/policy') this.followLog();
  }

  async *step({ model, reasoningEffort, signal }: GenerateOptions): AsyncGenerator<Output> {
    const { ctx } = this.#around;
    const { session, inbox } = this.#agent;
    const messages = this.#admitted.splice(0);
    // A plugin's late notice is no reason for Codex to start again.
    const isOnlyNotices = this.#turn?.isRunning === false && messages.every(({ source }) => source.kind !== 'user');
    const input = isOnlyNotices ? [] : await inputOf(ctx, messages);
    if (input.length === 0 && !this.#turn) {
      if (stateOf(ctx, session).openTurn !== this.#lostTurn) return;
      throw new TurnFailure('CODEX_CLOSED', 'The codex row was loaded again, which stopped this turn.');
    }
    // Opening a thread can take long, with slow MCP servers for example, and Stop must not wait for it.
    const turn =
      this.#turn ??
      (await unlessAborted(
        oneAtATime(this, () => this.#beginTurn(signal)),
        signal,
      ));
    turn.beginStep();
    if (input.length > 0) {
      const options = { model: await this.#modelToSend(model), effort: reasoningEffort };
      if (await this.#around.signIn.attempt(() => turn.send(input, options))) {
        logBinding(ctx, session, storedForm(session.id, this.#opened?.thread.binding));
        await ctx.sessions.flush(session);
      }
    }
    if (turn.isLive && inbox.nextStep.length > 0) turn.cutStep();
    yield* turn.step();
  }

  /** Resolves with what to tell the user, once nothing runs with other rights. */
  async chooseMode(name: string): Promise<string> {
    const { session } = this.#agent;
    const choice = choiceOf(name, this.#around.modes);
    if (stateOf(this.#around.ctx, session).openTurn !== null)
      throw new Error('Wait for this turn to end, or stop it, before changing permissions.');
    await oneAtATime(this, async () => {
      const thread = this.#opened?.thread;
      if (thread && thread.mode !== choice) {
        // Until the change is confirmed, DSH shows the old rights, and even after a crash no turn runs with them.
        recordMode(session, 'custom');
        await this.#stopping;
        await thread.setMode(choice).catch((error) => {
          throw new Error(`What still runs may keep its rights, so choose the mode again: ${messageOf(error)}`);
        });
      }
      recordMode(session, choice);
    });
    return choice === 'read-only' ? 'Codex runs no turn in a read-only session.' : `mode ${choice}`;
  }

  /** Any plugin can write a session's permissions. Nothing may go on with wider rights than DSH then shows. */
  followLog(): void {
    oneAtATime(this, async () => {
      if (!stateOf(this.#around.ctx, this.#agent.session).isCodex) return;
      const { mode } = this;
      const thread = this.#opened?.thread;
      const rights = mode === 'custom' ? 'read-only' : mode;
      if (!thread || thread.mode === rights || rights === FULL) return;
      this.#turn?.fail(
        new TurnFailure('CODEX_PERMISSION', "The session's permissions changed, so the turn was stopped."),
      );
      await (this.#turn?.close() ?? this.#stopping);
      await thread.setMode(rights);
    }).catch((error) => complain(`Could not apply the permissions of session ${this.#agent.id}: ${messageOf(error)}`));
  }

  release(): void {
    this.#endTurn();
    oneAtATime(this, async () => this.#opened?.thread.release()).catch(() => {});
  }

  async #beginTurn(signal: AbortSignal | undefined): Promise<SteppedTurn> {
    const { mode } = this;
    if (mode === 'custom') {
      const remedy = `Choose one below the message box, or with /permission: ${this.#around.modes.join(', ')}.`;
      throw new TurnFailure('CODEX_PERMISSION', `This session's permissions are none of Codex's modes. ${remedy}`);
    }
    await this.#stopping;
    const thread = await this.#thread(mode);
    if (thread.mode !== mode) await thread.setMode(mode);
    signal?.throwIfAborted();
    const turn = (this.#turn = new SteppedTurn(thread, this.#tokens));
    signal?.addEventListener('abort', () => this.#endTurn(), { signal: turn.signal });
    return turn;
  }

  #endTurn(): void {
    if (this.#turn) this.#stopping = this.#turn.close().catch(() => {});
    this.#turn = undefined;
    this.expectsStep = false;
  }

  async #thread(mode: SessionMode): Promise<Thread> {
    const { ctx, host, signIn, answerersFor } = this.#around;
    const { session } = this.#agent;
    // A later DSH can move a session's workspace, to a worktree for example.
    const cwd = ctx.sandboxPolicy.resolve({ session }).workspaceRoot;
    if (this.#opened?.cwd === cwd) return this.#opened.thread;
    await this.#opened?.thread.release();
    this.#opened = undefined;

    const options = {
      cwd,
      mode,
      onApproval: answerersFor(this.#agent),
      onQuestion: questionsOf(ctx, this.#agent),
      // A goal would begin turns that DSH cannot show.
      config: { 'features.goals': false },
    };
    const past = { ...stateOf(ctx, session), sessionId: session.id };
    const thread = await signIn.attempt(() => openThread(host(), past, options));
    thread.on('notification', (notification) => this.activity.notice(notification, thread.id));
    thread.on('notification', logCodexReviews(ctx, session));
    this.#opened = { thread, cwd };
    return thread;
  }

  /** The default sends no model. But a thread keeps the last that it was given, so going back has to name it. */
  async #modelToSend(model: string): Promise<string | undefined> {
    if (model !== DEFAULT_MODEL) return model;
    if (!stateOf(this.#around.ctx, this.#agent.session).hasUsedNamedModel) return undefined;
    const host = this.#around.host();
    const { config } = await host.request('config/read', {});
    return config.model ?? (await host.models()).find(({ isDefault }) => isDefault)?.model;
  }
}

function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  return new Promise((resolve, reject) => {
    const listening = signal && addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(() => listening?.[Symbol.dispose]());
  });
}
