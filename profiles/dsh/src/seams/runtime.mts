// The `codex` row: one Codex host for all sessions, and everything that ties it to DSH.
import { EventEmitter } from 'node:events';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { GenerateOptions } from '@deepseek-ai/dsh-llm';
import { scrubbedParentEnv } from '@deepseek-ai/dsh-subprocess';
import type { CodexHost } from 'codex-host';
import { type RuntimeConfig, hostFor } from '../host-config.mjs';
import { offeredModes } from '../modes.mjs';
import { PRESET, TurnFailure, complain, messageOf } from '../names.mjs';
import { PROVIDER } from '../shared.mjs';
import { SandboxOffer } from '../sandbox-offer.mjs';
import { SignIn } from '../sign-in.mjs';
import { adapter } from './adapter.mjs';
import { provideApprovals } from './approvals.mjs';
import { Catalog } from './catalog.mjs';
import { CodexSession } from './codex-session.mjs';
import { keepStockDefault } from './default-model.mjs';
import { alignModel, alignModelNow, stockModelOr } from './models.mjs';
import { restoreStockPreset } from './permissions.mjs';
import { serveRoutes } from './routes.mjs';
import { registerSessionState, stateOf } from './session-state.mjs';

declare module '@deepseek-ai/cordis' {
  interface Services {
    /** For the rows of the agent preset. */
    codexRuntime: { sessionOf(agent: Agent | undefined): CodexSession | undefined };
  }
}

const AGENT_PRESET = {
  id: PRESET,
  name: 'Codex',
  description: 'Runs this session on OpenAI Codex, with its own tools and sandbox.',
  plugins: [
    {
      id: 'persona',
      name: '@deepseek-ai/dsh-persona',
      config: { prefix: 'Codex brings its own instructions.', complete: true, includeRuntimeContext: false },
    },
    { id: 'codex-preset', name: 'codex-host/dsh/preset' },
  ],
};

export const inject = ['llm', 'agents', 'sessions', 'sessionProjections', 'sandboxPolicy', 'agentPresets'];

export async function apply(ctx: Context, config: RuntimeConfig): Promise<void> {
  await registerSessionState(ctx);
  const sessions = new Map<string, CodexSession>();
  const modes = offeredModes(config.modes);
  // Each open page listens for one session.
  const changes = new EventEmitter().setMaxListeners(0);

  // Made on first use, so that a broken addon or option fails a turn and not all of DSH.
  let made: CodexHost | undefined;
  const endActivity = () => sessions.forEach(({ activity }) => activity.endAll());
  const host = () => (made ??= hostFor(config, scrubbedParentEnv).on('exit', endActivity));
  ctx.effect(() => () => made?.close());

  const catalog = new Catalog(host, () => registration.replace([PROVIDER]));
  // Each page's wait also listens for 'error', which is no session.
  const tellPages = () => changes.eventNames().forEach((id) => id !== 'error' && changes.emit(id));
  const signIn = new SignIn(host, config.requireLogin !== false, ({ isNeeded }) => {
    if (!isNeeded) catalog.forget();
    tellPages();
  });
  const sandboxOffer = new SandboxOffer(host, tellPages);
  const approvals = provideApprovals(ctx, host, (agent) => sessionOf(agent)?.turn);
  const onActivity = (sessionId: string) => void changes.emit(sessionId);
  const surroundings = { ctx, host, modes, signIn, answerersFor: approvals.answerersFor, onActivity };

  function sessionOf(agent: Agent | undefined): CodexSession | undefined {
    if (!agent || !stateOf(ctx, agent.session).isCodex) return undefined;
    if (!sessions.has(agent.id) && ctx.agents.get(agent.id) === agent)
      sessions.set(agent.id, new CodexSession(agent, surroundings));
    return sessions.get(agent.id);
  }

  function step(options: GenerateOptions) {
    const session = options.purpose ? undefined : sessions.get(options.sessionId ?? '');
    if (!session?.expectsStep) {
      const message = 'Codex models work only in sessions of the Codex preset. Pick another model here.';
      throw new TurnFailure('CODEX_RUNTIME_ONLY', message);
    }
    session.expectsStep = false;
    return session.step(options);
  }

  /** Gives a session the permissions and the model that go with its agent preset. */
  function align(agent: Agent): void {
    sessionOf(agent)?.followLog();
    // Not at once: a session takes no event while it is delivering one.
    Promise.resolve()
      .then(() => restoreStockPreset(ctx, agent.session))
      .catch((error) => complain(`Could not restore the permissions of session ${agent.id}: ${messageOf(error)}`));
    alignModel(ctx, agent);
  }

  ctx.on('agent/created', ({ agent }) => {
    align(agent);
    // A fork that DSH 0.1 made has its source's next message in its queue. That DSH ignored it, and this one would send it.
    const { isCodex, sourcesMessages } = stateOf(ctx, agent.session);
    if (isCodex) for (const id of sourcesMessages) agent.inbox.remove(id);
  });
  ctx.on('agent/inbox/claimed', ({ agent }) => alignModelNow(ctx, agent));
  ctx.on('agent/request', async ({ agent }, next) => stockModelOr(ctx.root, agent, await next()), { prepend: true });
  ctx.on('session/event', ({ id }, event) => {
    const agent = ctx.agents.get(id);
    const session = sessionOf(agent);
    session?.logged(event);
    if (agent && event.type === 'agent-preset/selected') align(agent);
    if (agent && session && event.type === 'model/selection') alignModel(ctx, agent);
  });
  ctx.on('agent/disposed', ({ agent }) => {
    sessions.get(agent.id)?.release();
    sessions.delete(agent.id);
  });

  const registration = ctx.llm.registerAdapter([PROVIDER], adapter(catalog, step));
  ctx.provide('codexRuntime', { sessionOf });
  ctx.inject(['agentDefaultModel'], keepStockDefault);
  const served = {
    approvals,
    signIn,
    sandboxOffer,
    modes,
    changes,
    sessionOf: (id: string) => sessionOf(ctx.agents.get(id)),
  };
  ctx.inject(['connection'], (withConnection) => serveRoutes(withConnection, served));
  const unregister = await ctx.agentPresets.register(AGENT_PRESET);
  ctx.effect(() => unregister);
}
