// The way of a prompt of Codex's through DSH: tool guards, other plugins, and then the user.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { CodexHost, Decision } from 'codex-host';
import { type Prompt, approvalService, createDshOneShotCompatibilityBackend } from '../approval-service.mjs';
import { callIdOf, itemIdOf } from '../mirrors.mjs';
import type { SteppedTurn } from '../stepped-turn.mjs';
import { ApprovalPanel } from './approval-panel.mjs';

/** An earlier item may be holding the loop, so a prompt waits only this long for its call to be shown. */
const SHOW_MS = 500;

declare module '@deepseek-ai/cordis' {
  interface Services {
    codexApproval: ReturnType<typeof approvalService<Agent>>['service'];
  }
  interface Events {
    /** Return 'claimed' and answer through `ctx.codexApproval.respond`, or return `next()`. */
    'codex-approval/request'(
      prompt: Prompt<Agent>,
      next: () => Promise<'claimed' | undefined>,
    ): Promise<'claimed' | undefined>;
  }
}

export type Approvals = ReturnType<typeof provideApprovals>;

export function provideApprovals(
  ctx: Context,
  host: () => CodexHost,
  turnOf: (agent?: Agent) => SteppedTurn | undefined,
) {
  const panel = new ApprovalPanel(ctx);

  async function isClaimed(prompt: Prompt<Agent>): Promise<boolean> {
    const call = turnOf(prompt.agent)?.calls.get(callIdOf(itemIdOf(prompt)));
    const mayGoOn = await Promise.race([call?.shown.promise ?? true, sleep(SHOW_MS, true)]);
    if (!mayGoOn) throw new Error('A tool guard objects to this call.');
    return (await ctx.waterfall('codex-approval/request', prompt, async () => undefined)) === 'claimed';
  }

  function respond(id: string, decision: Decision): boolean {
    const prompt = panel.prompts.find((shown) => shown.id === id);
    const turn = prompt?.rootTurnId && prompt.threadId === prompt.rootThreadId && turnOf(prompt.agent);
    // Known this early, the stop also keeps a waiting steer from beginning another turn.
    if (turn && decision === 'cancel') turn.isStoppedByAnswer = true;
    panel.noteAnswer(id, decision);
    return host().answerApproval(id, decision);
  }

  // A sub-agent may ask while its parent answers, and DSH can ask the user only inside a turn.
  ctx.on('agent/turn-stopping', ({ agent }) => (turnOf(agent)?.isLive ? undefined : panel.allClosed(agent)));

  const oneShot = createDshOneShotCompatibilityBackend<Agent>({
    id: 'dsh-one-shot',
    rejectionDecision: 'decline',
    request: (prompt) => panel.ask(prompt, turnOf(prompt.agent)?.signal),
  });
  const { service, answerersFor } = approvalService(host, { isClaimed, respond, lastBackend: oneShot });
  ctx.provide('codexApproval', service);
  return { answerersFor, respond, shown: () => panel.prompts };
}
