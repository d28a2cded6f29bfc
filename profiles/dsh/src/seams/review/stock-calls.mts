// Automatic review of the tool calls of stock sessions.
import { randomUUID } from 'node:crypto';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { GuardDecision, ToolExecution } from '@deepseek-ai/dsh-tools';
import type { ApprovalRequest } from 'codex-host';
import { stateOf } from '../session-state.mjs';
import type { Judge } from './judge.mjs';
import { REVIEW_PRESETS } from './presets.mjs';

/** DSH's approval request has no arguments, so each running call is kept. */
interface RunningCall {
  exec: ToolExecution;
  isStrict: boolean;
  /** Until then, a request for approval is a guard's or strict review's, and is meant for the user. */
  hasBegun: boolean;
  /** The reviewer or the user has said yes. Under strict review that stands for the whole call. */
  isAllowed: boolean;
}

/** By the call's id. It is kept out here, since an edit of the row loads the plugin again while calls run. */
const running = new WeakMap<Agent, Map<string | undefined, RunningCall>>();
const callOf = ({ agent, callId }: { agent?: Agent; callId?: string }) => agent && running.get(agent)?.get(callId);

/** `presetOf` gives the permission preset that applies to an agent. */
export function reviewStockCalls(ctx: Context, judge: Judge, presetOf: (agent: Agent) => string): void {
  const { root } = ctx;
  // A Codex session's calls are mirrors, which no verdict could stop.
  const isStock = (agent: Agent) => !stateOf(root, agent.session).isCodex;
  const first = { prepend: true } as const;

  ctx.on(
    'tools/pre-execute',
    async (exec, next) => {
      const { agent } = exec;
      if (!agent || !isStock(agent)) return next();
      const call = { exec, isStrict: presetOf(agent) === 'strict-review', hasBegun: false, isAllowed: false };
      running.set(agent, (running.get(agent) ?? new Map()).set(exec.callId, call));
      const guards = await next();
      if (!call.isStrict || (guards.kind !== 'allow' && guards.kind !== 'ask')) return guards;

      const request = requestOf(root, agent, exec, exec.signal);
      const ruling = (await judge.byRules(agent, request, { onlyDeny: true })) ?? (await judge.byModel(agent, request));
      if (ruling === 'decline') return { kind: 'deny', reason: 'Automatic review declined this call.' };
      call.isAllowed = ruling === 'accept';
      return call.isAllowed && guards.kind === 'allow' ? guards : askOnce(exec, guards);
    },
    first,
  );

  ctx.on('tools/execute', (exec, next) => {
    const call = callOf(exec);
    if (call) call.hasBegun = true;
    return next();
  });

  ctx.on(
    'approval/request',
    async (asked, next) => {
      const { agent, callId = randomUUID(), toolName, reason, signal = new AbortController().signal } = asked;
      if (!isStock(agent)) return next();
      const call = callOf(asked);
      if (call && !call.hasBegun) {
        const outcome = await next();
        call.isAllowed = outcome === 'allowed-once';
        return outcome;
      }
      if (call?.isStrict && call.isAllowed) return 'allowed-once';

      const request = requestOf(root, agent, call?.exec ?? { callId, name: toolName, arguments: { reason } }, signal);
      const isReviewed = Object.hasOwn(REVIEW_PRESETS, presetOf(agent));
      const ruling =
        (await judge.byRules(agent, request)) ?? (isReviewed ? await judge.byModel(agent, request) : undefined);
      if (ruling) return ruling === 'accept' ? 'allowed-once' : 'rejected';
      return next();
    },
    first,
  );

  ctx.on('tools/result', ({ agent, callId }) => void (agent && running.get(agent)?.delete(callId)));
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
