// The `codex-review` row: the answerers of codex-host/review, before the user, in Codex and in stock sessions.
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import { complain } from '../../names.mjs';
import { registerSessionState } from '../session-state.mjs';
import type { ReviewConfig } from './answerers.mjs';
import { Judge } from './judge.mjs';
import { offerReviewPresets } from './presets.mjs';
import { reviewStockCalls } from './stock-calls.mjs';
import { rootOf } from './transcript.mjs';

export const inject = ['llm', 'agents', 'sessions', 'sessionProjections', 'permissionPresets'];

export async function apply(ctx: Context, config: ReviewConfig): Promise<void> {
  await registerSessionState(ctx);
  // A review that is under way when the row is edited outlasts this context, and still has to end.
  const { root } = ctx;
  const judge = new Judge(root, config);
  if (judge.mistake) reportMistake(ctx, judge.mistake);
  // With a mistake, the reviewer's own entry may be what is misspelt. A strict session must not fall back to no review.
  if (config.reviewer || judge.mistake) offerReviewPresets(ctx);
  const presetOf = (agent: Agent) => root.permissionPresets.current(rootOf(root, agent.session));
  reviewStockCalls(ctx, judge, presetOf);

  ctx.on(
    'codex-approval/request',
    async (prompt, next) => {
      const { agent } = prompt;
      const ruling = agent && ((await judge.byRules(agent, prompt)) ?? (await judge.byModel(agent, prompt)));
      if (!ruling) return next();
      root.get('codexApproval')?.respond(prompt.requestId, ruling);
      return 'claimed';
    },
    { prepend: true },
  );

  ctx.inject(['systemPrompt'], ({ systemPrompt }) => {
    const text = ({ agent }: { agent?: Agent }) => (agent ? describe(config, presetOf(agent)) : '');
    systemPrompt.section({ name: 'codex-host:review', order: 116, text });
  });
}

/** DSH only warns of a row that fails, and would go on without the rules. One that is already running is not stopped for a slip in an edit. */
function reportMistake(ctx: Context, mistake: string): void {
  let isRunning = false;
  // The listener is called at once if DSH has started.
  const stopListening = ctx.get('appReady')?.onReady(() => (isRunning = true));
  stopListening?.();
  complain(isRunning ? `${mistake} Until it is corrected, every prompt is declined.` : mistake);
  if (!isRunning) ctx.get('appExit')?.(1);
}

function describe({ rules, reviewer }: ReviewConfig, preset: string): string {
  const byModel = {
    'approve-for-me': 'A reviewer model answers requests to leave the sandbox.',
    'strict-review': 'A reviewer model checks every tool call before it runs.',
  }[reviewer ? preset : ''];
  const byRules = `Approval rules are in mode "${rules ? (rules.mode ?? 'auto') : 'off'}".`;
  return `${byRules} ${byModel ?? 'The user answers what no rule decides.'} Do not work around a call that was declined.`;
}
