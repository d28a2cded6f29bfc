// An event type that DSH does not know would make a session impossible to open, so hook events carry all that is ours.
import { type Message, createUserMessage } from '@deepseek-ai/dsh-llm';
import type { Session } from '@deepseek-ai/dsh-session';
import { PLUGIN } from '../names.mjs';
import type { Past } from '../session-threads.mjs';

interface Hook {
  turn: number;
  point: string;
  handlerId: string;
}

// DSH knows these, but the package that types them is not part of its installation.
declare module '@deepseek-ai/dsh-session/types' {
  interface SessionEventMap {
    'hook/invoked': Hook & { dialect: 'codex' };
    'hook/result': Hook & { decision: string; durationMs: number; stderrSummary?: string };
  }
}

const BINDING = 'codex/turn';

export function openTurnOf(session: Session): number | undefined {
  const boundary = session.events.findLast(({ type }) => type === 'turn/start' || type === 'turn/end');
  return boundary?.type === 'turn/start' ? boundary.data.turn : undefined;
}

/** These events never enter the model's context. They belong inside a turn. */
export function logHook(
  session: Session,
  point: string,
  handlerId: string,
  result: { decision: string; durationMs: number; stderrSummary?: string },
): void {
  const turn = openTurnOf(session);
  if (turn === undefined) return;
  session.append('hook/invoked', { turn, point, handlerId, dialect: 'codex' });
  session.append('hook/result', { turn, point, handlerId, ...result });
}

/** A message's `replayState` would not do: an interrupted message has none. */
export function logBinding(session: Session, stored: string): void {
  logHook(session, BINDING, stored, { decision: 'bound', durationMs: 0 });
}

export function pastOf({ id, events }: Session): Past {
  const latest = events.findLast((event) => event.type === 'hook/invoked' && event.data.point === BINDING);
  return {
    sessionId: id,
    storedBinding: latest?.type === 'hook/invoked' ? latest.data.handlerId : undefined,
    hasModelHistory: events.some(
      (event) => event.type === 'assistant/message' && event.data.message.content.length > 0,
    ),
  };
}

/** What `agent/pre-step` returned in the end, whichever listener had the last word. Less notices about DSH's loop and tools, which are not Codex's. */
export function inputOfStep({ events }: Session): Message[] {
  const ofStep = events.slice(events.findLastIndex(({ type }) => type === 'step/start'));
  const messages = ofStep.flatMap((event) => (event.type === 'user/message' ? [event.data] : []));
  return messages.filter(
    ({ source }) => !(source.kind === 'plugin' && (source.plugin === PLUGIN || source.plugin.includes('repeat-tool'))),
  );
}

export function notice(text: string, plugin = PLUGIN) {
  return createUserMessage({
    content: [{ type: 'text', text }],
    source: { kind: 'plugin', plugin, form: 'notice', summary: text.slice(0, 120) },
  });
}
