import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type {} from '@deepseek-ai/dsh-commands';
import { LlmError } from '@deepseek-ai/dsh-llm';
import { MIRROR_TOOLS } from '../mirrors.mjs';
import { DEFAULT_MODEL, PROVIDER } from '../names.mjs';
import { compositionProblem } from './composition.mjs';
import { mirrorTool } from './mirror-tools.mjs';
import { chooseMode } from './permissions.mjs';
import { notice } from './session-log.mjs';

export const inject = ['loader', 'tools', 'commands', 'permissionPresets'];

export function apply(ctx: Context): void {
  const turnOf = (agent: Agent | undefined) => agent && ctx.get('codexRuntime')?.turnOf(agent);
  const first = { prepend: true };

  ctx.on(
    'agent/request',
    async ({ agent }, next) => {
      const [config, runtime] = [await next(), ctx.get('codexRuntime')];
      if (!runtime) throw new LlmError(compositionProblem(ctx) ?? 'The codex row is not running.', 'CODEX_COMPOSITION');
      runtime.expected.add(agent.id);
      return config.provider === PROVIDER ? config : { provider: PROVIDER, model: DEFAULT_MODEL };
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
      const name = rawInput.trim();
      if (!name)
        return { kind: 'success', text: `current mode ${ctx.permissionPresets.current(agent.session.events)}` };
      try {
        const mode = chooseMode(ctx, agent.session, name);
        await ctx
          .get('codexRuntime')
          ?.setMode(agent, mode)
          .catch((error: Error) => {
            throw new Error(
              `The next turn will use ${mode}, but what still runs may keep its rights: ${error.message}`,
            );
          });
        return { kind: 'success', text: `mode ${mode}` };
      } catch (error) {
        return { kind: 'error', text: (error as Error).message };
      }
    },
  });
}
