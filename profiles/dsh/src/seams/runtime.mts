import { randomUUID } from 'node:crypto';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type {} from '@deepseek-ai/dsh-attachment';
import type {} from '@deepseek-ai/dsh-host-apiproxy';
import type { GenerateOptions, Message } from '@deepseek-ai/dsh-llm';
import { scrubbedParentEnv } from '@deepseek-ai/dsh-subprocess';
import { type CodexHost, CodexHostError, type InputItem, type Mode } from 'codex-host';
import { approvalService } from '../approval-service.mjs';
import { type RuntimeConfig, hostFor } from '../host-config.mjs';
import { DEFAULT_MODEL, PRESET, PROVIDER, TurnFailure, complain } from '../names.mjs';
import { SessionThreads, storedForm } from '../session-threads.mjs';
import { type Output, SteppedTurn } from '../stepped-turn.mjs';
import { TokenLedger } from '../token-ledger.mjs';
import { adapter } from './adapter.mjs';
import { approvalPanel, claimedIn, questionsOf } from './interaction.mjs';
import { alignTable, modeForTurn } from './permissions.mjs';
import { inputOfStep, logBinding, pastOf } from './session-log.mjs';

declare module '@deepseek-ai/cordis' {
  interface Context {
    codexApproval: ReturnType<typeof approvalService<Agent>>['service'];
    codexRuntime: {
      /** Sessions whose step is about to call the adapter. Any other call is not theirs to make. */
      expected: Set<string>;
      turnOf(agent: Agent): SteppedTurn | undefined;
      setMode(agent: Agent, mode: Mode): Promise<void>;
    };
  }
}

export const inject = ['llm', 'agents', 'sessions', 'loader', 'agentPresets', 'permissionPresets', 'agentDefaultModel'];

export function apply(ctx: Context, config: RuntimeConfig): void {
  // Made on first use, so that a broken addon or option fails a turn and not all of DSH.
  let made: CodexHost | undefined;
  const host = () => (made ??= hostFor(config, scrubbedParentEnv));
  const threads = new SessionThreads(host);
  const turns = new Map<string, { turn: SteppedTurn; binding(): string }>();
  const closing = new Map<string, Promise<void>>();
  const ledgers = new WeakMap<Agent, TokenLedger>();
  const expected = new Set<string>();
  const turnOf = (agent: Agent) => turns.get(agent.id)?.turn;
  const { service, answerersFor } = approvalService(host, claimedIn(ctx, turnOf), approvalPanel(ctx, turnOf));

  async function beginTurn(agent: Agent, signal: AbortSignal | undefined) {
    const { session } = agent;
    alignTable(ctx, session, true);
    const mode = modeForTurn(ctx, session);
    await closing.get(agent.id);
    const thread = await threads.open(pastOf(session), {
      cwd: session.header.cwd ?? process.cwd(),
      mode,
      onApproval: answerersFor(agent),
      onQuestion: questionsOf(ctx, agent),
      // A goal would begin turns that DSH cannot show.
      config: { 'features.goals': false },
    });
    signal?.throwIfAborted();
    const tokens = ledgers.get(agent) ?? new TokenLedger();
    ledgers.set(agent, tokens);
    const begun = { turn: new SteppedTurn(thread, tokens), binding: () => storedForm(session.id, thread.binding) };
    turns.set(agent.id, begun);
    signal?.addEventListener('abort', () => endTurn(agent.id), { signal: begun.turn.signal });
    return begun;
  }

  function endTurn(sessionId: string): void {
    const closed = turns
      .get(sessionId)
      ?.turn.close()
      .catch(() => {});
    if (closed) closing.set(sessionId, closed);
    turns.delete(sessionId);
    expected.delete(sessionId);
  }

  async function* step({
    sessionId,
    purpose,
    model,
    reasoningEffort,
    signal,
  }: GenerateOptions): AsyncGenerator<Output> {
    const agent = sessionId && !purpose && expected.delete(sessionId) && ctx.agents.get(sessionId);
    if (!agent)
      throw new TurnFailure(
        'CODEX_RUNTIME_ONLY',
        'Codex models work only in sessions of the Codex preset. Pick another model here.',
      );
    try {
      const messages = inputOfStep(agent.session);
      // A plugin's late notice is no reason for Codex to start again.
      const isOnlyNotices =
        turnOf(agent)?.isRunning === false && messages.every(({ source }) => source.kind !== 'user');
      const input = isOnlyNotices ? [] : await inputOf(ctx, messages);
      if (input.length === 0 && !turnOf(agent)) return;
      const { turn, binding } = turns.get(agent.id) ?? (await beginTurn(agent, signal));
      turn.beginStep();
      if (
        input.length > 0 &&
        (await turn.send(input, { model: await modelFor(host(), agent, model), effort: reasoningEffort }))
      ) {
        logBinding(agent.session, binding());
        await ctx.sessions.flush(agent.session);
      }
      if (turn.isLive && agent.inbox.nextStep.length > 0) turn.cutStep();
      yield* turn.step();
    } catch (error) {
      // Codex reads the login as it starts.
      if (error instanceof CodexHostError && error.code === 'LOGIN_REQUIRED') await host().stop();
      throw error;
    }
  }

  const registration = ctx.llm.registerAdapter([PROVIDER], adapter(host, step));
  ctx.provide('codexApproval', service);
  ctx.provide('codexRuntime', {
    expected,
    turnOf,
    async setMode(agent: Agent, mode: Mode) {
      // DSH ends a cancelled turn before Codex has stopped it.
      await closing.get(agent.id);
      await threads.setMode(agent.id, mode);
    },
  });
  ctx.effect(() => async () => void (await made?.close()));
  ctx.on('session/event', (session, { type }) => void (type === 'turn/end' && endTurn(session.id)));
  ctx.on('agent/disposed', ({ agent }) => {
    endTurn(agent.id);
    closing.delete(agent.id);
    threads.release(agent.id);
  });

  /** Keeps the permission table and the model picker in step with the session's agent preset. */
  async function align(agent: Agent): Promise<void> {
    const isCodex = ctx.agentPresets.composedPreset(agent.ctx) === PRESET;
    const hasMoved = alignTable(ctx, agent.session, isCodex);
    if (!hasMoved && !(isCodex && !agent.session.requestHeader())) return;
    const model = isCodex ? { provider: PROVIDER, model: DEFAULT_MODEL } : ctx.agentDefaultModel.currentSelection();
    await ctx
      .get('apiProxy')
      ?.sessions.selectModel({ rpcId: randomUUID() as never, payload: { sessionId: agent.id, ...model } });
    // This makes open pages read the selection again.
    registration.replace([PROVIDER]);
  }
  // A session takes no event while it is delivering one.
  const alignSoon = (agent: Agent | undefined) =>
    queueMicrotask(
      () => agent && align(agent).catch((error) => complain(`Could not set up session ${agent.id}: ${error}`)),
    );
  ctx.on('agent/created', ({ agent }) => alignSoon(agent));
  ctx.on(
    'session/event',
    ({ id }, { type }) => void (type === 'agent-preset/selected' && alignSoon(ctx.agents.get(id))),
  );
}

async function inputOf(ctx: Context, messages: Message[]): Promise<InputItem[]> {
  const items: InputItem[] = [];
  for (const block of messages.flatMap(({ content }) => content)) {
    if (block.type === 'text' && block.text) items.push({ type: 'text', text: block.text });
    if (block.type !== 'image') continue;
    const image = await ctx.get('attachments')?.readImage(block.attachment);
    if (!image)
      throw new TurnFailure('CODEX_INVALID_ARGUMENT', 'This profile has no attachment store to read the image from.');
    items.push({
      type: 'image',
      url: `data:${image.ref.mediaType};base64,${Buffer.from(image.data).toString('base64')}`,
    });
  }
  return items;
}

/** The default sends no model. But a thread keeps the last that it was given, so going back has to name it. */
async function modelFor(host: CodexHost, { session }: Agent, model: string): Promise<string | undefined> {
  if (model !== DEFAULT_MODEL) return model;
  const hadOther = session.events.some(
    (event) => event.type === 'request/context' && event.data.model !== DEFAULT_MODEL,
  );
  if (!hadOther) return undefined;
  return (
    (await host.request('config/read', {})).config.model ??
    (await host.models()).find(({ isDefault }) => isDefault)?.model
  );
}
