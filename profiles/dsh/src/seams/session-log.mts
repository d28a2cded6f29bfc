// Hook events carry all that is ours: DSH keeps them through every migration, and never shows them to a model.
import type { Context } from '@deepseek-ai/cordis';
import { createUserMessage } from '@deepseek-ai/dsh-llm';
import type { Session } from '@deepseek-ai/dsh-session';
import { PLUGIN } from '../names.mjs';
import { DECIDERS, type Decider, type Grounds } from '../shared.mjs';
import { BINDING_POINT, stateOf } from './session-state.mjs';

const MAX_SUBJECT = 300;
/** The source of notices about DSH's loop, which Codex is not sent. */
export const LOOP_NOTICE = `plugin:${PLUGIN}`;

export type LogResult = (decision: string, grounds?: Grounds) => void;

/** Logs that a decision about a call is under way, and returns the function that logs it. */
export function logDeciding(ctx: Context, session: Session, by: Decider, itemId: string, subject: string): LogResult {
  const end = beginHook(ctx, session, DECIDERS[by], itemId, subject.slice(0, MAX_SUBJECT).toWellFormed());
  return (decision, grounds) => end(decision, JSON.stringify({ v: 1, ...grounds }));
}

/** A message's `replayState` would not do: an interrupted message has none. */
export function logBinding(ctx: Context, session: Session, stored: string): void {
  beginHook(ctx, session, BINDING_POINT, stored)('bound');
}

/** Both events belong inside one turn, so nothing is logged once that is over. */
function beginHook(ctx: Context, session: Session, point: string, handlerId: string, matcher?: string) {
  const [start, turn] = [Date.now(), stateOf(ctx, session).openTurn];
  if (turn !== null)
    session.append('hook/invoked', { turn, point, handlerId, dialect: 'codex', ...(matcher && { matcher }) });
  return (decision: string, stderrSummary?: string) => {
    if (turn === null || stateOf(ctx, session).openTurn !== turn) return;
    const result = { decision, durationMs: Math.max(0, Date.now() - start), ...(stderrSummary && { stderrSummary }) };
    session.append('hook/result', { turn, point, handlerId, ...result });
  };
}

export function notice(text: string, kind = LOOP_NOTICE) {
  return createUserMessage({
    content: [{ type: 'text', text }],
    source: { kind, form: 'notice', summary: text.slice(0, 120) },
  });
}
