// In Approve for me, Codex's own reviewer decides. Its reviews are logged like those of ours.
import type { Context } from '@deepseek-ai/cordis';
import type { Session } from '@deepseek-ai/dsh-session';
import type { CodexNotification } from 'codex-host';
import type { GuardianApprovalReview, GuardianApprovalReviewAction } from 'codex-host/protocol';
import type { Grounds } from '../shared.mjs';
import { type LogResult, logDeciding } from './session-log.mjs';

/** Returns the listener for the session's thread. */
export function logCodexReviews(ctx: Context, session: Session): (notification: CodexNotification) => void {
  const underWay = new Map<string, { turnId: string; logResult: LogResult }>();
  return ({ method, params }) => {
    if (method === 'item/autoApprovalReview/started') {
      const { reviewId, turnId, targetItemId, action } = params;
      const logResult = logDeciding(ctx, session, 'codexReviewer', targetItemId ?? reviewId, subjectOf(action));
      underWay.set(reviewId, { turnId, logResult });
    } else if (method === 'item/autoApprovalReview/completed') {
      underWay.get(params.reviewId)?.logResult(...resultOf(params.review));
      underWay.delete(params.reviewId);
    } else if (method === 'turn/completed') {
      for (const [reviewId, { turnId, logResult }] of underWay) {
        if (turnId === params.turn.id && underWay.delete(reviewId)) logResult('withdrawn');
      }
    }
  };
}

function resultOf({ status, riskLevel, userAuthorization, rationale }: GuardianApprovalReview): [string, Grounds?] {
  if (status === 'timedOut') return ['decline', { problem: rationale ?? 'no verdict in time' }];
  if (status !== 'approved' && status !== 'denied') return ['withdrawn'];
  const verdict: Grounds['verdict'] = {
    outcome: status === 'approved' ? 'allow' : 'deny',
    risk_level: riskLevel ?? undefined,
    user_authorization: userAuthorization ?? undefined,
    rationale: rationale ?? undefined,
  };
  return [status === 'approved' ? 'accept' : 'decline', { verdict }];
}

function subjectOf(action: GuardianApprovalReviewAction): string {
  switch (action.type) {
    case 'command':
      return action.command;
    case 'applyPatch':
      return action.files.join(', ');
    case 'networkAccess':
      return action.target;
    case 'mcpToolCall':
      return `${action.server}: ${action.toolName}`;
    default:
      return JSON.stringify(action);
  }
}
