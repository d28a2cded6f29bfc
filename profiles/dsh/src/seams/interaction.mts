// Codex's prompts and questions, in DSH's own panels.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import { CallId } from '@deepseek-ai/dsh-llm';
import type {} from '@deepseek-ai/dsh-user-approval';
import type {} from '@deepseek-ai/dsh-user-questions';
import type { ThreadOptions } from 'codex-host';
import { type Prompt, createDshOneShotCompatibilityBackend } from '../approval-service.mjs';
import { callIdOf, itemIdOf } from '../mirrors.mjs';
import type { SteppedTurn } from '../stepped-turn.mjs';
import { openTurnOf } from './session-log.mjs';

/** An earlier item may be holding the loop, so a prompt waits only this long for its call to be shown. */
const SHOW_MS = 500;
const TOOL_NAMES = {
  command: 'bash',
  stdin: 'bash',
  'file-change': 'edit',
  permissions: 'codex_tool',
  'mcp-tool': 'codex_tool',
};

declare module '@deepseek-ai/cordis' {
  interface Events {
    /** Return 'claimed' and answer through `ctx.codexApproval.respond`, or return `next()`. */
    'codex-approval/request'(
      prompt: Prompt<Agent>,
      next: () => Promise<'claimed' | undefined>,
    ): Promise<'claimed' | undefined>;
  }
}

export function claimedIn(ctx: Context, turnOf: (agent: Agent) => SteppedTurn | undefined) {
  return async (prompt: Prompt<Agent>) => {
    const call = prompt.agent && turnOf(prompt.agent)?.calls.get(callIdOf(itemIdOf(prompt)));
    const mayGoOn = await Promise.race([call?.shown.promise ?? true, sleep(SHOW_MS, true)]);
    if (!mayGoOn) throw new Error('A tool guard objects to this call.');
    return (await ctx.waterfall('codex-approval/request', prompt, async () => undefined)) === 'claimed';
  };
}

export function approvalPanel(ctx: Context, turnOf: (agent: Agent) => SteppedTurn | undefined) {
  return createDshOneShotCompatibilityBackend<Agent>({
    id: 'dsh-one-shot',
    rejectionDecision: 'decline',
    async request(prompt) {
      const { agent, kind } = prompt;
      const approval = ctx.get('approval');
      // DSH can ask only inside a turn, and a sub-agent may outlast it.
      if (!agent || !approval || openTurnOf(agent.session) === undefined) return 'unavailable';
      const callId = callIdOf(itemIdOf(prompt));
      const turn = turnOf(agent);
      return approval.request({
        agent,
        toolName: TOOL_NAMES[kind],
        ...(turn?.calls.get(callId) && { callId: CallId(callId) }),
        reason: reasonOf(prompt),
        signal: turn ? AbortSignal.any([prompt.signal, turn.signal]) : prompt.signal,
      });
    },
  });
}

/** The panel shows little else, so this has all that is being approved. */
function reasonOf(prompt: Prompt<Agent>): string {
  const { command, changes, reason } = prompt;
  const extras = ['permissions', 'additionalPermissions', 'networkApprovalContext', 'grantRoot'].map((name) =>
    Reflect.get(prompt.params, name),
  );
  if (prompt.kind === 'mcp-tool') extras.push(Reflect.get(Object(prompt.params._meta), 'tool_params'));
  const subject = [
    command,
    ...(changes ?? []).map(({ kind, path }) => `${kind.type} ${path}`),
    ...extras.filter(Boolean).map((extra) => JSON.stringify(extra)),
  ];
  return [...subject, reason].filter(Boolean).join(' — ');
}

/** Without a provider this throws, and Codex gets no answer. */
export function questionsOf(ctx: Context, agent: Agent): ThreadOptions['onQuestion'] {
  return async ({ questions }, signal) => {
    // DSH would show the answer, and keep it in the page.
    if (questions.some(({ isSecret }) => isSecret)) return { answers: {} };
    const asked = questions.map(({ id, header, question, options }) => ({
      id,
      header,
      question,
      ...(options?.length && { options }),
    }));
    const { answers = [] } = (await ctx.get('userQuestions')?.ask({ agent, signal, questions: asked })) ?? {};
    return {
      answers: Object.fromEntries(
        answers.map(({ id, selected, custom }) => [id, { answers: custom ? [...selected, custom] : selected }]),
      ),
    };
  };
}
