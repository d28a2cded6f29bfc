import type { Audit, Decision, PendingApproval } from 'codex-host';
import { badge, element } from './dom.js';
import { diffOf } from './items.js';

const TITLES = {
  command: 'Run this command?',
  stdin: 'Type this into a running command?',
  'file-change': 'Change these files?',
  permissions: 'Grant these permissions for this turn?',
  'mcp-tool': 'Call this tool?',
};
const LABELS = {
  accept: 'Allow once',
  acceptForSession: 'Allow for this session',
  decline: 'Decline',
  cancel: 'Decline and stop',
};

export function approvalCard(approval: PendingApproval, answer: (decision: Decision) => void): HTMLElement {
  const { kind, threadId, rootThreadId, reason, decisions } = approval;
  // Codex takes 'decline' although it does not offer it, and users want to say no without ending the turn.
  const offers: Decision[] = decisions.includes('decline') ? decisions : [...decisions, 'decline'];
  const buttons = offers.map((decision) =>
    element(
      'button',
      { className: decision === 'accept' ? 'primary' : '', onclick: () => answer(decision) },
      labelOf(decision),
    ),
  );
  return element(
    'div',
    { className: 'card approval', role: 'group', ariaLabel: 'Approval' },
    element('header', {}, element('strong', {}, TITLES[kind]), threadId === rootThreadId ? '' : badge('sub-agent')),
    ...subjectOf(approval),
    reason ? element('p', {}, reason) : '',
    element('footer', {}, ...buttons),
  );
}

/** The card of a prompt that was answered without the user. */
export function auditCard({ approval, decision, rule, verdict, problem }: Audit): HTMLElement {
  const outcome =
    decision === 'accept' ? 'allowed automatically' : decision ? 'declined automatically' : 'passed to you';
  const ground = rule ? `Rule: ${rule}` : `Reviewer: ${problem ?? verdict?.rationale ?? verdict?.outcome}`;
  const header = element('header', {}, element('strong', {}, TITLES[approval.kind]), badge(outcome, decision));
  return element('div', { className: 'card audit' }, header, ...subjectOf(approval), element('p', {}, ground));
}

function subjectOf({ kind, command, cwd, changes, params }: PendingApproval): HTMLElement[] {
  if (changes) return changes.flatMap((change) => [element('pre', {}, change.path), diffOf(change)]);
  if (kind === 'permissions') return [asJson(params.permissions)];
  if (kind === 'mcp-tool') return [asJson({ server: params.serverName, ...(params._meta as object) })];
  if (kind === 'file-change') return [asJson(params)];
  const extras = [params.networkApprovalContext, params.additionalPermissions].filter(Boolean).map(asJson);
  return [element('pre', { title: cwd ?? '' }, visible(`$ ${command ?? ''}`)), ...extras];
}

function asJson(value: unknown): HTMLElement {
  return element('pre', {}, visible(JSON.stringify(value, undefined, 2)));
}

/** What the user approves must be what they see, so characters that hide or reorder text are spelled out. */
function visible(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

function labelOf(decision: Decision): string {
  if (typeof decision === 'string') return LABELS[decision] ?? decision;
  if ('acceptWithExecpolicyAmendment' in decision) {
    return visible(`Always allow “${decision.acceptWithExecpolicyAmendment.execpolicy_amendment.join(' ')}”`);
  }
  const { host, action } = decision.applyNetworkPolicyAmendment.network_policy_amendment;
  return `Always ${action} ${host}`;
}
