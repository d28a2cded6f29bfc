import { addAbortListener } from 'node:events';
import { messageOf } from '../../errors.js';
import type { HostOptions } from '../../types/host.js';
import type { Check } from '../output.js';

export const clientInfo = { name: 'codex-host-doctor', version: '1' };

/** A virus scanner can hold up the first start of each program for a long time. */
export const PATIENCE_MS = 60_000;

export interface Setting extends Pick<HostOptions, 'launch' | 'codexHome'> {
  requiresLogin: boolean;
  /** Ctrl+C. */
  signal: AbortSignal;
  /** In place of the one that Codex chooses, if that has turned out not to work. */
  shell?: string;
}

/** What was found. A check fails by throwing. */
export type Finding = string | { note: string } | { skipped: string };

export class Examination {
  readonly checks: Check[] = [];
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  /** False if the check has failed. */
  async attempt(name: string, check: () => Finding | Promise<Finding>): Promise<boolean> {
    try {
      this.#signal.throwIfAborted();
      showProgress(`Checking: ${name}…`);
      const found = await check();
      if (typeof found === 'string') this.checks.push({ name, ok: true, detail: found });
      else if ('note' in found) this.checks.push({ name, ok: true, note: true, detail: found.note });
      else this.checks.push({ name, ok: true, skipped: true, detail: found.skipped });
      return true;
    } catch (error) {
      const interrupted = this.#signal.aborted && ({ skipped: true, detail: 'Interrupted.' } as const);
      this.checks.push({ name, ok: false, detail: messageOf(error), ...interrupted });
      return false;
    } finally {
      showProgress('');
    }
  }
}

export function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

/** Fails with `complaint` if the work takes longer than `ms`. */
export async function within<T>(
  ms: number,
  work: Promise<T>,
  complaint: () => string,
  signal?: AbortSignal,
): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error(complaint())), ms);
  const listening = signal && addAbortListener(signal, () => late.reject(signal.reason));
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
    listening?.[Symbol.dispose]();
  }
}

export function noSandbox(said: string): Error {
  const remedies: Partial<Record<NodeJS.Platform, string>> = {
    linux: 'Allow unprivileged user namespaces, or install bubblewrap from the system, with its AppArmor profile.',
    darwin: 'A sandbox cannot start inside another, so run this outside any.',
    win32: "The .sandbox folder in Codex's home has its log. Call setUpSandbox() with the other mode.",
  };
  return new Error(`No command can run in the sandbox. ${remedies[process.platform] ?? ''}\n${said.trim()}`.trim());
}
