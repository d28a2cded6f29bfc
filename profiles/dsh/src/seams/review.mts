// The answerers of codex-host/review, before DSH's panel: for Codex's prompts and for stock sessions.
import { randomUUID } from 'node:crypto';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import { BlockAssembler, type ContentBlock, createUserMessage } from '@deepseek-ai/dsh-llm';
import type { Config as PermissionConfig } from '@deepseek-ai/dsh-permission-presets';
import type { Session } from '@deepseek-ai/dsh-session';
import type {} from '@deepseek-ai/dsh-system-prompt';
import type { ToolExecution } from '@deepseek-ai/dsh-tools';
import type { Answerer, ApprovalRequest, Audit } from 'codex-host';
import { type ReviewerOptions, type RulesOptions, type TranscriptEntry, reviewer, rules } from 'codex-host/review';
import { itemIdOf } from '../mirrors.mjs';
import { isTagged } from '../modes.mjs';
import { PLUGIN, PROVIDER } from '../names.mjs';
import { knobsOf } from './permissions.mjs';
import { logHook, notice, openTurnOf } from './session-log.mjs';

export interface ReviewConfig {
  rules?: Pick<RulesOptions, 'mode' | 'approve'> & { deny?: (string | { regex: string; flags?: string })[] };
  reviewer?: { provider: string; model: string } & Pick<
    ReviewerOptions,
    'policy' | 'fallback' | 'timeoutMs' | 'maxAttempts'
  >;
  /** Also tells the model of each automatic decision. */
  reviewNotify?: boolean;
}

const PRESETS = {
  'approve-for-me': { name: 'Approve for me', description: 'A model reviews each request to leave the sandbox.' },
  'strict-review': { name: 'Strict review', description: 'A model reviews every tool call before it runs.' },
};

/** Between the sandboxed presets and Full access. */
export function withReviewPresets(stock: PermissionConfig, { reviewer }: ReviewConfig): PermissionConfig {
  if (!reviewer || !stock.presets) return stock;
  const added = Object.entries(PRESETS).map(([id, words]) => [
    id,
    { sandbox: 'workspace-write', approval: 'ask', ...words },
  ]);
  const isWide = ([, { sandbox }]: [string, { sandbox: string }]) => sandbox === 'danger-full-access';
  const own = Object.entries(stock.presets);
  return {
    ...stock,
    presets: Object.fromEntries([...own.filter((preset) => !isWide(preset)), ...added, ...own.filter(isWide)]),
  };
}

export const inject = ['llm', 'sessions', 'permissionPresets'];

export function apply(ctx: Context, config: ReviewConfig): void {
  /** For each review under way, by its signal: whose it is. */
  const cases = new WeakMap<AbortSignal, { session: Session }>();
  const audits = new Map<string, Audit>();
  const onAudit = (audit: Audit) => void audits.set(audit.approval.id, audit);
  const transcript = ({ signal }: ApprovalRequest) => transcriptOf(cases.get(signal)?.session);
  const { byRules, byModel } = answerersOf(ctx, config, { onAudit, transcript });
  const presetOf = (agent: Agent) => ctx.permissionPresets.current(rootOf(ctx, agent.session).events);
  const isCodex = (agent: Agent) => isTagged(knobsOf(agent.session.events));

  async function decide(
    agent: Agent,
    request: ApprovalRequest,
    chain: (Answerer | undefined)[],
  ): Promise<Audit | undefined> {
    const start = Date.now();
    cases.set(request.signal, { session: rootOf(ctx, agent.session) });
    for (const answerer of chain) if ((await answerer?.(request)) !== undefined) break;
    const audit = audits.get(request.id);
    audits.delete(request.id);
    if (!audit) return undefined;
    const { by, decision = 'ask', rule, verdict, problem } = audit;
    logHook(agent.session, `codex/${by}`, itemIdOf(request), {
      decision,
      durationMs: Date.now() - start,
      stderrSummary: JSON.stringify({ rule, verdict, problem }),
    });
    if (config.reviewNotify)
      agent.inject(notice(`Automatic review: ${decision}. ${groundOf(audit)}`, `${PLUGIN}/review`));
    return audit;
  }

  ctx.on(
    'codex-approval/request',
    async (prompt, next) => {
      const decision = prompt.agent && (await decide(prompt.agent, prompt, [byRules, byModel]))?.decision;
      if (!decision) return next();
      ctx.get('codexApproval')?.respond(prompt.requestId, decision);
      return 'claimed';
    },
    { prepend: true },
  );

  // DSH's approval request has no arguments, so each running call is kept, with its verdict under strict review.
  const running = new Map<
    string,
    { exec: ToolExecution; guardAsks?: boolean; strict?: { decision: Audit['decision'] } }
  >();
  const keyOf = (agent: Agent | undefined, callId: string | undefined) => `${agent?.id} ${callId}`;
  ctx.on('tools/result', ({ agent, callId }) => void running.delete(keyOf(agent, callId)));

  ctx.on(
    'tools/pre-execute',
    async (exec, next) => {
      const { agent } = exec;
      // A Codex session's calls are mirrors, which no verdict could stop.
      if (!agent || isCodex(agent)) return next();
      const call: NonNullable<ReturnType<typeof running.get>> = { exec };
      running.set(keyOf(agent, exec.callId), call);
      const decision = await next();
      call.guardAsks = decision.kind === 'ask';
      if (decision.kind === 'deny' || !byModel || presetOf(agent) !== 'strict-review') return decision;
      const denyRules: Answerer = async (request) => ((await byRules?.(request)) === 'decline' ? 'decline' : undefined);
      const audit = await decide(agent, requestOf(agent, exec, exec.signal), [denyRules, byModel]);
      call.strict = { decision: audit?.by === 'reviewer' ? audit.decision : undefined };
      if (audit?.decision === 'decline') return { kind: 'deny', reason: 'Automatic review declined this call.' };
      return audit?.by === 'reviewer' && audit.decision
        ? decision
        : { kind: 'ask', reason: 'Automatic review left this call to you.' };
    },
    { prepend: true },
  );

  ctx.on(
    'approval/request',
    async ({ agent, callId, toolName, reason, signal = new AbortController().signal }, next) => {
      if (isCodex(agent)) return next();
      const call = running.get(keyOf(agent, callId));
      const subject = call?.exec ?? { callId: callId ?? randomUUID(), name: toolName, arguments: { reason } };
      const chain = [byRules, presetOf(agent) in PRESETS ? byModel : undefined];
      // The next request for that call is the guard's, and it wants the user.
      const isGuards = call?.guardAsks;
      if (call) call.guardAsks = false;
      const ruling = isGuards
        ? undefined
        : (call?.strict ?? (await decide(agent, requestOf(agent, subject, signal), chain)));
      if (ruling?.decision) return ruling.decision === 'accept' ? 'allowed-once' : 'rejected';
      return next();
    },
    { prepend: true },
  );

  ctx.inject(['systemPrompt'], ({ systemPrompt }) => {
    const text = ({ agent }: { agent?: Agent }) => (agent ? describe(config, presetOf(agent)) : '');
    systemPrompt.section({ name: 'codex-host:review', order: 116, text });
  });
}

function answerersOf(ctx: Context, config: ReviewConfig, shared: Pick<ReviewerOptions, 'onAudit' | 'transcript'>) {
  const { rules: ruleConfig, reviewer: reviewerConfig, reviewNotify: _, ...unknown } = config;
  const [stray] = Object.keys(unknown);
  if (stray)
    throw new Error(`The codex-review row has no option '${stray}'. It takes rules, reviewer and reviewNotify.`);
  const { provider, model, ...options } = reviewerConfig ?? {};
  if (reviewerConfig && (!provider || !model || provider === PROVIDER)) {
    throw new Error("The codex-review row's reviewer needs a provider and a model, and they cannot be Codex's.");
  }
  const complete: ReviewerOptions['complete'] = async ({ system, prompt, signal }) => {
    const reply = new BlockAssembler();
    const messages = [
      createUserMessage({ content: [{ type: 'text', text: prompt }], source: { kind: 'plugin', plugin: PLUGIN } }),
    ];
    for await (const chunk of ctx.llm.stream({
      provider: provider ?? '',
      model: model ?? '',
      system,
      messages,
      signal,
    }))
      reply.push(chunk);
    const { finish } = reply;
    if (finish.kind !== 'stop')
      throw new Error('failure' in finish ? finish.failure.message : `the model ended with ${finish.kind}`);
    return textOf(reply.blocks().filter(({ type }) => type === 'text'));
  };
  const deny = [ruleConfig?.deny ?? []]
    .flat()
    .map((rule) => (typeof rule === 'object' && rule?.regex ? new RegExp(rule.regex, rule.flags) : (rule as string)));
  return {
    byRules: ruleConfig && rules({ ...ruleConfig, deny, onAudit: shared.onAudit }),
    byModel: reviewerConfig && reviewer({ ...options, ...shared, complete }),
  };
}

/** A stock tool call, in the shape that the answerers know. Only `bash` is a command that rules can read. */
function requestOf(
  { session }: Agent,
  call: { callId: string; name: string; arguments: unknown },
  signal: AbortSignal,
): ApprovalRequest {
  const { command, workdir } = Object(call.arguments);
  const params = { itemId: call.callId, tool: call.name, arguments: call.arguments };
  return {
    id: randomUUID(),
    kind: call.name === 'bash' ? 'command' : 'mcp-tool',
    threadId: session.id,
    rootThreadId: session.id,
    rootTurnId: String(openTurnOf(session)),
    mode: knobsOf(session.events).sandbox === 'read-only' ? 'read-only' : 'ask-for-approval',
    command: typeof command === 'string' ? command : undefined,
    cwd: typeof workdir === 'string' ? workdir : session.header.cwd,
    decisions: ['accept', 'decline'],
    params: params as never,
    rawJson: JSON.stringify(params),
    deferred: false,
    // Parallel calls share the turn's signal, and each review is known by its own.
    signal: AbortSignal.any([signal]),
  };
}

/** A sub-agent's prompts are written by a model, and its preset is its parent's. */
function rootOf(ctx: Context, session: Session): Session {
  const { origin, parentSession } = session.header;
  const parent = origin === 'subagent' && parentSession && ctx.sessions.get(parentSession);
  return parent ? rootOf(ctx, parent) : session;
}

function transcriptOf(session: Session | undefined): TranscriptEntry[] {
  const isTheUsers = session?.header.origin !== 'subagent';
  return (session?.deriveMessages() ?? []).map(({ role, source, content }) => ({
    role: source.kind === 'user' && isTheUsers ? 'user' : role === 'assistant' ? 'assistant' : 'tool',
    text: textOf(content),
  }));
}

function textOf(blocks: ContentBlock[]): string {
  const parts = blocks.map((block) => {
    if (block.type === 'tool-call') return `${block.name} ${block.arguments}`;
    return block.type === 'tool-result' ? textOf(block.content) : block.type === 'text' ? block.text : '';
  });
  return parts.filter(Boolean).join('\n');
}

function groundOf({ rule, verdict, problem }: Audit): string {
  return rule ? `Rule: ${rule}` : (problem ?? verdict?.rationale ?? '');
}

function describe({ rules, reviewer }: ReviewConfig, preset: string): string {
  const byModel = {
    'approve-for-me': 'A reviewer model answers requests to leave the sandbox.',
    'strict-review': 'A reviewer model checks every tool call before it runs.',
  }[reviewer ? preset : ''];
  const byRules = `Approval rules are in mode "${rules ? (rules.mode ?? 'auto') : 'off'}".`;
  return `${byRules} ${byModel ?? 'The user answers what no rule decides.'} Do not work around a call that was declined.`;
}
