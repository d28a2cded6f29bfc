// What the user is shown of one of Codex's prompts.
import type { Decision, PendingApproval } from 'codex-host';
import { diffsOf, summaryOf } from './diffs.mjs';
import type { PromptView } from './shared.mjs';

const EXTRAS = ['permissions', 'additionalPermissions', 'networkApprovalContext', 'grantRoot'];

export function viewOf(prompt: PendingApproval): PromptView {
  const { id, kind, command, cwd, reason, changes = [] } = prompt;
  return {
    id,
    kind,
    command,
    cwd,
    reason,
    isSubAgents: prompt.threadId !== prompt.rootThreadId,
    files: changes.map(summaryOf),
    diffs: changes.flatMap(diffsOf),
    extras: extrasOf(prompt),
    decisions: decisionsOf(prompt),
  };
}

/** What is being approved, without the model's reason for it. */
export function subjectOf(prompt: PendingApproval): string {
  return [prompt.command, ...(prompt.changes ?? []).map(summaryOf), ...extrasOf(prompt)].filter(Boolean).join(' — ');
}

function extrasOf({ kind, params }: PendingApproval): string[] {
  const extras = EXTRAS.flatMap((name) => (Reflect.get(params, name) ? [{ [name]: Reflect.get(params, name) }] : []));
  if (kind === 'mcp-tool' && params.serverName) {
    extras.push({ server: params.serverName, arguments: Reflect.get(Object(params._meta), 'tool_params') });
  }
  // A plugin's own request may have integers that JSON.stringify refuses.
  return extras.map((extra) =>
    JSON.stringify(extra, (_, value) => (typeof value === 'bigint' ? String(value) : value)),
  );
}

/** Codex's list for a command leaves out two decisions that it takes: a session grant, and a no that lets the turn go on. */
function decisionsOf({ kind, decisions, params, mode }: PendingApproval): Decision[] {
  const isPlainCommand = kind === 'command' && mode !== undefined && !params.additionalPermissions;
  const isOffered = (decision: Decision) => decisions.includes(decision);
  const grants: Decision[] = [
    ...(isOffered('accept') ? ['accept' as const] : []),
    ...(isOffered('acceptForSession') || (isPlainCommand && isOffered('accept')) ? ['acceptForSession' as const] : []),
    ...decisions.filter((decision) => typeof decision !== 'string'),
  ];
  return [...grants, 'decline', 'cancel'];
}
