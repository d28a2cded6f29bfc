import { type Binding, type CodexHost, CodexHostError, type Mode, type Thread, type ThreadOptions } from 'codex-host';
import { TurnFailure } from './names.mjs';

/** What a session's log says. */
export interface Past {
  sessionId: string;
  /** The latest that was written, as JSON. In a fork it still names the session that wrote it. */
  storedBinding: string | null;
  hasModelHistory: boolean;
}

export function storedForm(sessionId: string, binding: Binding | undefined): string {
  return JSON.stringify({ ...binding, sessionId });
}

/** Starts, resumes or forks the one Codex thread of a DSH session. */
export async function openThread(
  host: CodexHost,
  { sessionId, storedBinding, hasModelHistory }: Past,
  options: ThreadOptions & { cwd: string; mode: Mode },
): Promise<Thread> {
  if (storedBinding === null) {
    if (hasModelHistory) throw unbound('no Codex thread');
    return host.startThread(options);
  }
  const stored = parse(storedBinding);
  try {
    return await (stored.sessionId === sessionId
      ? host.resumeThread(stored, options)
      : host.forkThread(stored, options));
  } catch (error) {
    // A crash in the first instants of the first turn, before Codex had stored it.
    if (!hasModelHistory && error instanceof CodexHostError && error.code === 'THREAD_NOT_FOUND')
      return host.startThread(options);
    throw error;
  }
}

function parse(storedBinding: string): Binding & { sessionId: string } {
  try {
    const stored = JSON.parse(storedBinding);
    if (typeof stored.sessionId === 'string' && stored.v !== undefined) return stored;
  } catch {
    // Reported below, like any other damage.
  }
  throw unbound('its record of the Codex thread is damaged');
}

function unbound(problem: string): TurnFailure {
  return new TurnFailure(
    'CODEX_BINDING_INVALID',
    `This session has history, but ${problem}. The visible text is not all that Codex knew, so it is not replayed. Start a new session.`,
  );
}
