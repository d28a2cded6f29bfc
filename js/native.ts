import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import type { Interest } from './core.js';
import { CodexHostError, messageOf } from './errors.js';
import { packageDir } from './package-dir.js';

export interface NativeHost {
  submit(call: number, name: string, thread: number, args: string): void;
  cancel(call: number): void;
  answer(id: string, answer: string): boolean;
  setTracing(isWanted: boolean): void;
  setInterest(thread: number, interest: Interest): void;
  takeBatch(): string;
  catchUp(): string;
  claimTurnLog(): NativeTurnLog;
  claimResult(): string;
}

export interface NativeTurnLog {
  read(afterSeq: number, untilSeq: number): string | null;
  snapshotPatch(untilSeq: number): string;
  finish(): void;
}

export interface NativeApp {
  processes(): string;
  signal(pid: number, kill: boolean): boolean;
  endAll(): void;
}

interface Addon {
  NativeHost: new (options: string, installation: string, wake: () => void) => NativeHost;
  NativeRules: new (options: string) => { judge(action: string): string };
  NativeReviewer: new (policy: string | undefined) => {
    abstains(action: string, threadId: string, turnId: string): string | null;
    request(transcript: string, action: string): string;
    judge(reply: string): string;
    record(threadId: string, turnId: string, isDenied: boolean): void;
  };
  listTrees(): string;
  findProgram(name: string): string;
  hideSecrets(report: string, known: string): string;
  checkReplay(settings: string): void;
  NativeApp: new (request: string, installation: string, tell: (status: string) => void) => NativeApp;
}

const target = `${process.platform}-${process.arch}`;
const prebuilds = join(packageDir, 'prebuilds', target);

const pathIn = (variable: string | undefined) => (variable?.trim() ? resolve(variable.trim()) : null);

export function installation(): string {
  const { CODEX_HOST_LOG, CODEX_HOST_RECORD, CODEX_HOST_TRACE } = process.env;
  return JSON.stringify({
    packageDir,
    guardian: join(prebuilds, process.platform === 'win32' ? 'codex-guardian.exe' : 'codex-guardian'),
    execPath: process.execPath,
    isElectron: process.versions.electron !== undefined,
    trace: { log: CODEX_HOST_LOG?.trim() || null, file: pathIn(CODEX_HOST_TRACE) },
    record: pathIn(CODEX_HOST_RECORD),
  });
}

/** Loaded on first use, so that importing the package cannot fail an app's start. */
export function addon(): Addon {
  const path = join(prebuilds, 'codex-host.node');
  try {
    // A bundler would take a plain `require` for its own.
    return createRequire(path)(path);
  } catch (cause) {
    const message =
      `Could not load the codex-host addon for ${target} from ${path}: ${messageOf(cause).split('\n')[0]}. ` +
      'Install a codex-host that was built for this platform, and keep it in node_modules if the app is bundled.' +
      (process.platform === 'linux' ? ' It needs glibc 2.34 or later.' : '');
    throw new CodexHostError({ code: 'LAUNCH_FAILED', message }, { cause });
  }
}

/** The addon throws the core's errors as JSON. */
export function callNative<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (error instanceof CodexHostError || !messageOf(error).startsWith('{')) throw error;
    throw new CodexHostError(JSON.parse(messageOf(error)));
  }
}
