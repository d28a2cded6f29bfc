// Keeps Codex's models in Codex sessions, and DSH's in the others.
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ModelSelection } from '@deepseek-ai/dsh-llm';
import { inOrder } from '../in-order.mjs';
import { DEFAULT_MODEL, complain, messageOf } from '../names.mjs';
import { PROVIDER } from '../shared.mjs';
import { stateOf } from './session-state.mjs';

const oneAtATime = inOrder();

export function codexModelOf(ctx: Context, { session }: Agent): ModelSelection {
  return stateOf(ctx, session).codexModel ?? { provider: PROVIDER, model: DEFAULT_MODEL };
}

/** Gives a session the latest model that fits its agent preset, if it has one that does not. */
export function alignModel(ctx: Context, agent: Agent): void {
  oneAtATime(agent, async () => {
    const { isCodex, isOnCodexModel, stockModel } = stateOf(ctx, agent.session);
    if (isCodex === isOnCodexModel) return;
    const model = isCodex ? codexModelOf(ctx, agent) : (stockModel ?? ctx.get('agentDefaultModel')?.currentSelection());
    if (!model) return;
    if (agent.model) return void (await agent.model.select(model));
    try {
      await ctx.get('sessionController')?.selectModel({ sessionId: agent.id, ...model });
    } catch {
      // DSH selects no model that is unavailable, for want of a key for example. The log then decides each request's model.
      agent.session.append('model/selection', model);
    }
  }).catch((error) => complain(`Could not set the model of session ${agent.id}: ${messageOf(error)}`));
}

/** From DSH 0.2.2 a step's model is fixed straight after its messages are claimed, so this cannot wait. */
export function alignModelNow(ctx: Context, agent: Agent): void {
  const { isCodex, isOnCodexModel } = stateOf(ctx, agent.session);
  if (isCodex && !isOnCodexModel) agent.model?.select(codexModelOf(ctx, agent));
}

/** For a stock session that has left Codex, where DSH's own selection could not follow. */
export function stockModelOr(ctx: Context, { session }: Agent, proposed: ModelSelection): ModelSelection {
  if (proposed.provider !== PROVIDER) return proposed;
  const { isCodex, isOnCodexModel, stockModel } = stateOf(ctx, session);
  return isCodex || isOnCodexModel ? proposed : (stockModel ?? proposed);
}
