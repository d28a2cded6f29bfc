// Hook events carry all that is ours: DSH keeps them through every migration, and never shows them to a model.
import type { Context } from '@deepseek-ai/cordis';
import { createUserMessage } from '@deepseek-ai/dsh-llm';
import type { Session } from '@deepseek-ai/dsh-session';
import { PLUGIN } from '../names.mjs';
import { DECIDERS, type Decider, type Grounds } from '../shared.mjs';
import { BINDING_POINT, stateOf } from './session-state.mjs';

const MAX_SUBJECT = 300;
const MAX_UNLOGGED = 1000;
/** The source of notices about DSH's loop, which Codex is not sent. */
export const LOOP_NOTICE = `plugin:${PLUGIN}`;

export type LogResult = (decision: string, grounds?: Grounds) => void;

/** Decisions that came between turns, about a sub-agent that outlasted one. Hook events belong inside a turn. */
const unlogged = new WeakMap<Session, (() => void)[]>();

/** Logs that a decision about a call is under way, and returns the function that logs it. */
export function logDeciding(ctx: Context, session: Session, by: Decider, itemId: string, subject: string): LogResult {
  const hook = { point: DECIDERS[by], handlerId: itemId };
  const matcher = subject.slice(0, MAX_SUBJECT).toWellFormed();
  const [start, startTurn] = [Date.now(), stateOf(ctx, session).openTurn];
  const logStart = (turn: number) => session.append('hook/invoked', { turn, ...hook, dialect: 'codex', matcher });
  if (startTurn !== null) logStart(startTurn);

  return (decision, grounds) => {
    const result = {
      decision,
      durationMs: Math.max(0, Date.now() - start),
      stderrSummary: JSON.stringify({ v: 1, ...grounds }),
    };
    const logResult = () => {
      const turn = stateOf(ctx, session).openTurn;
      if (turn !== startTurn && decision === 'withdrawn') return;
      if (turn === null)
        return void unlogged.set(session, [...(unlogged.get(session) ?? []), logResult].slice(-MAX_UNLOGGED));
      if (turn !== startTurn) logStart(turn);
      session.append('hook/result', { turn, ...hook, ...result });
    };
    logResult();
  };
}

/** For the start of a turn. A message's `replayState` would not do for the binding: an interrupted message has none. */
export function logBinding(ctx: Context, session: Session, stored: string): void {
  const turn = stateOf(ctx, session).openTurn;
  if (turn === null) return;
  const hook = { turn, point: BINDING_POINT, handlerId: stored };
  session.append('hook/invoked', { ...hook, dialect: 'codex' });
  session.append('hook/result', { ...hook, decision: 'bound', durationMs: 0 });
  for (const logResult of unlogged.get(session)?.splice(0) ?? []) logResult();
}

export function notice(text: string, kind = LOOP_NOTICE) {
  return createUserMessage({
    content: [{ type: 'text', text }],
    source: { kind, form: 'notice', summary: text.slice(0, 120) },
  });
}
