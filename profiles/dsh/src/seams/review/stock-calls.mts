// Automatic review of the tool calls of stock sessions.
import { randomUUID } from 'node:crypto';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { GuardDecision, ToolExecution } from '@deepseek-ai/dsh-tools';
import type { Outcome } from '@deepseek-ai/dsh-user-approval';
import type { ApprovalRequest } from 'codex-host';
import { stateOf } from '../session-state.mjs';
import type { Judge } from './judge.mjs';
import { REVIEW_PRESETS } from './presets.mjs';

/** DSH's approval request has no arguments, so each running call is kept. */
interface RunningCall {
  exec: ToolExecution;
  /** The next request for this call is one that a guard or strict review wants the user to answer. */
  isForUser?: boolean;
  isStrict?: boolean;
  /** Under strict review, the reviewer's or the user's one answer for the whole call. */
  outcome?: Outcome;
}

/** `presetOf` gives the permission preset that applies to an agent. */
export function reviewStockCalls(ctx: Context, judge: Judge, presetOf: (agent: Agent) => string): void {
  const running = new Map<string, RunningCall>();
  const keyOf = (agent: Agent | undefined, callId: string | undefined) => `${agent?.id} ${callId}`;
  // A Codex session's calls are mirrors, which no verdict could stop.
  const isStock = (agent: Agent) => !stateOf(ctx, agent.session).isCodex;
  ctx.on('tools/result', ({ agent, callId }) => void running.delete(keyOf(agent, callId)));

  ctx.on(
    'tools/pre-execute',
    async (exec, next) => {
      const { agent } = exec;
      if (!agent || !isStock(agent)) return next();
      const call: RunningCall = { exec };
      running.set(keyOf(agent, exec.callId), call);
      const guards = await next();
      call.isForUser = guards.kind === 'ask';
      call.isStrict = presetOf(agent) === 'strict-review';
      if (!call.isStrict || (guards.kind !== 'allow' && guards.kind !== 'ask')) return guards;

      const request = requestOf(ctx, agent, exec, exec.signal);
      const ruling = (await judge.byRules(agent, request, { onlyDeny: true })) ?? (await judge.byModel(agent, request));
      if (ruling === 'decline') return { kind: 'deny', reason: 'Automatic review declined this call.' };
      if (ruling === 'accept' && guards.kind === 'allow') {
        call.outcome = 'allowed-once';
        return guards;
      }
      call.isForUser = true;
      return askOnce(exec, guards);
    },
    { prepend: true },
  );

  ctx.on(
    'approval/request',
    async ({ agent, callId, toolName, reason, signal = new AbortController().signal }, next) => {
      if (!isStock(agent)) return next();
      const call = running.get(keyOf(agent, callId));
      if (call?.outcome) return call.outcome;
      if (call?.isForUser) {
        call.isForUser = false;
        const outcome = await next();
        if (call.isStrict) call.outcome = outcome;
        return outcome;
      }
      const subject = call?.exec ?? { callId: callId ?? randomUUID(), name: toolName, arguments: { reason } };
      const request = requestOf(ctx, agent, subject, signal);
      const isReviewed = Object.hasOwn(REVIEW_PRESETS, presetOf(agent));
      const ruling =
        (await judge.byRules(agent, request)) ?? (isReviewed ? await judge.byModel(agent, request) : undefined);
      if (ruling) return ruling === 'accept' ? 'allowed-once' : 'rejected';
      return next();
    },
    { prepend: true },
  );
}

/** The user's answer also stands for the call's request to leave the sandbox, so the question has to name that. */
function askOnce(exec: ToolExecution, guards: GuardDecision): GuardDecision {
  const guardsReason = guards.kind === 'ask' ? guards.reason : undefined;
  let en = guardsReason ?? 'Automatic review left this call to you.';
  let zh = guardsReason ?? '自动审查将此调用交由你决定。';
  const { sandbox_permissions: wider, justification = '' } = Object(exec.arguments);
  if (wider) {
    en += ` It also asks to run with ${wider}: ${justification}`;
    zh += ` 它还请求以 ${wider} 权限运行：${justification}`;
  }
  return { kind: 'ask', reason: en, displayReason: { en, zh } };
}

/** A stock tool call, in the shape that the answerers know. Only `bash` is a command that rules can read. */
function requestOf(
  ctx: Context,
  { session }: Agent,
  call: { callId: string; name: string; arguments: unknown },
  signal: AbortSignal,
): ApprovalRequest {
  const { command, workdir } = Object(call.arguments);
  const { openTurn, sandbox } = stateOf(ctx, session);
  const params = { itemId: call.callId, tool: call.name, arguments: call.arguments };
  return {
    id: randomUUID(),
    kind: call.name === 'bash' ? 'command' : 'mcp-tool',
    threadId: session.id,
    rootThreadId: session.id,
    rootTurnId: String(openTurn),
    mode: sandbox === 'read-only' ? 'read-only' : 'ask-for-approval',
    command: typeof command === 'string' ? command : undefined,
    cwd: typeof workdir === 'string' ? workdir : (ctx.get('workingDirectory')?.get(session) ?? session.header.cwd),
    decisions: ['accept', 'decline'],
    params: params as never,
    rawJson: JSON.stringify(params),
    deferred: false,
    signal,
  };
}
