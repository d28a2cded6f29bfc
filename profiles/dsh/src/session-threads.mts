import { type Binding, type CodexHost, CodexHostError, type Mode, type Thread, type ThreadOptions } from 'codex-host';
import { TurnFailure } from './names.mjs';

/** What a session's log says. */
export interface Past {
  sessionId: string;
  /** The latest that was written, as JSON. In a fork it still names the session that wrote it. */
  storedBinding: string | undefined;
  hasModelHistory: boolean;
}

export function storedForm(sessionId: string, binding: Binding | undefined): string {
  return JSON.stringify({ ...binding, sessionId });
}

/** One Codex thread for each DSH session. */
export class SessionThreads {
  readonly #host: () => CodexHost;
  readonly #threads = new Map<string, Promise<Thread>>();

  constructor(host: () => CodexHost) {
    this.#host = host;
  }

  async open(past: Past, options: ThreadOptions & { cwd: string; mode: Mode }): Promise<Thread> {
    const opening = this.#threads.get(past.sessionId) ?? this.#openNew(past, options);
    this.#threads.set(past.sessionId, opening);
    const thread = await opening.catch((error) => {
      this.#threads.delete(past.sessionId);
      throw error;
    });
    if (thread.mode !== options.mode) await thread.setMode(options.mode);
    return thread;
  }

  /** At once, so that a narrowing ends what still runs. Each turn sets the mode again. */
  async setMode(sessionId: string, mode: Mode): Promise<void> {
    const thread = await this.#threads.get(sessionId)?.catch(() => undefined);
    await thread?.setMode(mode);
  }

  release(sessionId: string): void {
    this.#threads
      .get(sessionId)
      ?.then((thread) => thread.release())
      .catch(() => {});
    this.#threads.delete(sessionId);
  }

  async #openNew(
    { sessionId, storedBinding, hasModelHistory }: Past,
    options: ThreadOptions & { cwd: string; mode: Mode },
  ) {
    const host = this.#host();
    const unbound = (problem: string) =>
      new TurnFailure(
        'CODEX_BINDING_INVALID',
        `This session has history, but ${problem}. The visible text is not all that Codex knew, so it is not replayed. Start a new session.`,
      );
    if (storedBinding === undefined) {
      if (hasModelHistory) throw unbound('no Codex thread');
      return host.startThread(options);
    }
    let stored: Binding & { sessionId: unknown };
    try {
      stored = JSON.parse(storedBinding);
      if (typeof stored.sessionId !== 'string' || stored.v === undefined) throw new TypeError();
    } catch {
      throw unbound('its record of the Codex thread is damaged');
    }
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
}
