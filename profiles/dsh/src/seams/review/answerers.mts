// The configuration of the `codex-review` row, as answerers of codex-host/review.
import type { Context } from '@deepseek-ai/cordis';
import { BlockAssembler, createUserMessage } from '@deepseek-ai/dsh-llm';
import type { Answerer } from 'codex-host';
import { type ReviewerOptions, type RulesOptions, reviewer, rules } from 'codex-host/review';
import { PROVIDER } from '../../shared.mjs';
import { LOOP_NOTICE } from '../session-log.mjs';
import { textOf } from './transcript.mjs';

export interface ReviewConfig {
  rules?: Pick<RulesOptions, 'mode' | 'approve'> & { deny?: (string | { regex: string; flags?: string })[] };
  reviewer?: { provider: string; model: string } & Pick<
    ReviewerOptions,
    'policy' | 'fallback' | 'timeoutMs' | 'maxAttempts'
  >;
  /** Also tells the model of each automatic decision. */
  reviewNotify?: boolean;
}

export interface ReviewAnswerers {
  byRules?: Answerer;
  byModel?: Answerer;
}

/** Throws if the configuration has a mistake. */
export function answerersOf(
  ctx: Context,
  config: ReviewConfig,
  shared: Pick<ReviewerOptions, 'onAudit' | 'transcript'>,
): ReviewAnswerers {
  const { rules: ruleConfig, reviewer: reviewerConfig, reviewNotify: _, ...unknown } = config;
  const [stray] = Object.keys(unknown);
  if (stray) throw new Error(`There is no option '${stray}'. The row takes rules, reviewer and reviewNotify.`);
  const { provider = '', model = '', ...options } = reviewerConfig ?? {};
  if (reviewerConfig && (!provider || !model || provider === PROVIDER)) {
    throw new Error("The reviewer needs a provider and a model, and they cannot be Codex's.");
  }
  const deny = [ruleConfig?.deny ?? []]
    .flat()
    .map((rule) => (typeof rule === 'object' && rule?.regex ? new RegExp(rule.regex, rule.flags) : (rule as string)));
  return {
    byRules: ruleConfig ? rules({ ...ruleConfig, deny, onAudit: shared.onAudit }) : undefined,
    byModel: reviewerConfig
      ? reviewer({ ...options, ...shared, complete: completeWith(ctx, provider, model) })
      : undefined,
  };
}

function completeWith(ctx: Context, provider: string, model: string): ReviewerOptions['complete'] {
  return async ({ system, prompt, signal }) => {
    const reply = new BlockAssembler();
    const messages = [createUserMessage({ content: [{ type: 'text', text: prompt }], source: { kind: LOOP_NOTICE } })];
    for await (const chunk of ctx.llm.stream({ provider, model, system, messages, signal })) reply.push(chunk);
    const { kind, failure } = reply.finish;
    if (kind !== 'stop') throw new Error(failure?.message ?? `the model ended with ${kind}`);
    return textOf(reply.blocks().filter(({ type }) => type === 'text'));
  };
}
