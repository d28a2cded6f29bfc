// What DSH's loop does differently in a session of the Codex preset.
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import { LlmError } from '@deepseek-ai/dsh-llm';
import { MIRROR_TOOLS } from '../mirrors.mjs';
import { messageOf } from '../names.mjs';
import { PROVIDER } from '../shared.mjs';
import { mirrorTool } from './mirror-tools.mjs';
import { codexModelOf } from './models.mjs';
import { notice } from './session-log.mjs';

const NOT_RUNNING =
  'The row codex-host/dsh is not running. Switch it on, on the Plugins page or in cordis.patch.yml, or start a new session.';

export const inject = ['tools', 'commands', 'sessionProjections'];

export function apply(ctx: Context): void {
  // A session keeps these rows when the codex row is unloaded or loaded again, so that is looked up each time.
  const sessionOf = (agent: Agent | undefined) => ctx.get('codexRuntime')?.sessionOf(agent);
  const turnOf = (agent: Agent | undefined) => sessionOf(agent)?.turn;
  const first = { prepend: true } as const;

  ctx.on(
    'agent/request',
    async ({ agent }, next) => {
      const [config, session] = [await next(), sessionOf(agent)];
      if (!session) throw new LlmError(NOT_RUNNING, 'CODEX_COMPOSITION');
      session.expectsStep = true;
      // A DSH that has `agent.model` fails the turn if the model changes here.
      return agent.model || config.provider === PROVIDER ? config : codexModelOf(ctx, agent);
    },
    first,
  );

  // A steer passes `agent/pre-step` like any input, so the step ends for it.
  ctx.on('agent/inbox/inserted', ({ agent }) => void (agent.inbox.nextStep.length > 0 && turnOf(agent)?.cutStep()));
  // If nothing is left of it, DSH would end the turn while Codex is at work. A notice keeps the loop going.
  ctx.on(
    'agent/pre-step',
    async ({ agent, messages }, next) => {
      const decision = await next();
      if (!turnOf(agent)?.isLive || (decision.kind === 'enter' && decision.messages.length > 0)) return decision;
      return { kind: 'enter', messages: messages.length > 0 ? [notice('A plugin kept this message from Codex.')] : [] };
    },
    first,
  );
  ctx.on('agent/turn-stopping', ({ agent }) => void (turnOf(agent)?.isLive && agent.inject(notice('Codex goes on.'))));

  for (const name of MIRROR_TOOLS) ctx.tools.register(mirrorTool(name, turnOf));
  // The user must not be asked about something that has run whatever they say.
  ctx.on(
    'tools/pre-execute',
    async (_, next) => {
      const decision = await next();
      return decision.kind === 'ask'
        ? { kind: 'deny', reason: decision.reason ?? 'A guard wants approval.' }
        : decision;
    },
    first,
  );

  // Shadows the stock command.
  ctx.commands.register({
    name: 'permission',
    description: "Switch Codex's permission mode",
    input: { hint: '<mode>' },
    async handler({ agent, rawInput }) {
      const [session, name] = [sessionOf(agent), rawInput.trim()];
      if (!session) return { kind: 'error', text: NOT_RUNNING };
      try {
        return { kind: 'success', text: name ? await session.chooseMode(name) : `current mode ${session.mode}` };
      } catch (error) {
        return { kind: 'error', text: messageOf(error) };
      }
    },
  });
}
