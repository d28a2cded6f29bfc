// What the user is shown of one of Codex's prompts.
import type { Decision, PendingApproval } from 'codex-host';
import { diffsOf } from './diffs.mjs';
import { effectsOf, inWords } from './effects.mjs';
import type { PromptView, Status } from './shared.mjs';

export function viewOf(prompt: PendingApproval, subAgents: Status['subAgents']): PromptView {
  const { id, kind, command, cwd, reason, threadId, changes = [] } = prompt;
  return {
    id,
    kind,
    command,
    cwd,
    reason,
    subAgent: threadId === prompt.rootThreadId ? undefined : (subAgents[threadId]?.title ?? ''),
    effects: effectsOf(prompt),
    diffs: changes.flatMap(diffsOf),
    decisions: decisionsOf(prompt),
  };
}

/** What is being approved, without the model's reason for it. */
export function subjectOf(prompt: PendingApproval): string {
  return [prompt.command, ...effectsOf(prompt).map(inWords)].filter(Boolean).join(' — ');
}

/** Codex's list for a command leaves out two decisions that it takes: a session grant, and a no that lets the turn go on. */
export function decisionsOf({ kind, decisions, params, mode }: PendingApproval): Decision[] {
  const isPlainCommand = kind === 'command' && mode !== undefined && !params.additionalPermissions;
  const isOffered = (decision: Decision) => decisions.includes(decision);
  const grants: Decision[] = [
    ...(isOffered('accept') ? ['accept' as const] : []),
    ...(isOffered('acceptForSession') || (isPlainCommand && isOffered('accept')) ? ['acceptForSession' as const] : []),
    ...decisions.filter((decision) => typeof decision !== 'string'),
  ];
  return [...grants, 'decline', 'cancel'];
}
