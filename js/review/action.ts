import { originOf } from '../prompts.js';
import { toJson } from '../json.js';
import type { ApprovalRequest, Audit } from '../types/approvals.js';

export type OnAudit = (audit: Audit) => void;

/** All that the core's rules see. */
export function actionOf({ kind, command, mode, params }: ApprovalRequest): string {
  return toJson({ kind, command, mode, isNetwork: Boolean(Reflect.get(params ?? {}, 'networkApprovalContext')) });
}

/** Tells the host that the request came from, if any, and the answerer's own listener. */
export function audit(request: ApprovalRequest, onAudit: OnAudit | undefined, facts: Omit<Audit, 'approval'>): void {
  const { signal: _, ...approval } = request;
  const record = { approval, ...facts };
  originOf(request)?.audit(record);
  onAudit?.(record);
}
