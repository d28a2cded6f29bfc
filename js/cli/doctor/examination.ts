import { messageOf } from '../../errors.js';
import type { HostOptions } from '../../types/host.js';
import type { Check } from '../output.js';

export const clientInfo = { name: 'codex-host-doctor', version: '1' };

/** A virus scanner can hold up the first start of each program for a long time. */
export const PATIENCE_MS = 60_000;

export interface Setting extends Pick<HostOptions, 'launch' | 'codexHome'> {
  requiresLogin: boolean;
  /** In place of the one that Codex chooses, if that has turned out not to work. */
  shell?: string;
}

/** What was found. A check fails by throwing. */
export type Finding = string | { note: string } | { skipped: string };

export class Examination {
  readonly checks: Check[] = [];

  /** False if the check has failed. */
  async attempt(name: string, check: () => Finding | Promise<Finding>): Promise<boolean> {
    try {
      const found = await check();
      if (typeof found === 'string') this.checks.push({ name, ok: true, detail: found });
      else if ('note' in found) this.checks.push({ name, ok: true, note: true, detail: found.note });
      else this.checks.push({ name, ok: true, skipped: true, detail: found.skipped });
      return true;
    } catch (error) {
      this.checks.push({ name, ok: false, detail: messageOf(error) });
      return false;
    }
  }
}

/** Fails with `complaint` if the work takes longer than `ms`. */
export async function within<T>(ms: number, work: Promise<T>, complaint: () => string): Promise<T> {
  const late = Promise.withResolvers<never>();
  const timer = setTimeout(() => late.reject(new Error(complaint())), ms);
  try {
    return await Promise.race([work, late.promise]);
  } finally {
    clearTimeout(timer);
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
