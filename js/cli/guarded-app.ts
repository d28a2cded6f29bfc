import { EventEmitter, once } from 'node:events';
import { CodexHostError } from '../errors.js';
import { type NativeApp, addon, callNative, installation } from '../native.js';
import type { ProcessInfo } from '../types/diagnostics.js';

export interface AppRequest {
  program: string;
  args: string[];
  env?: Record<string, string>;
  /** A file for its stdout and stderr. By default it gets ours. */
  log?: string;
  /** A file for its stderr alone. */
  errorLog?: string;
  outputToStderr?: boolean;
}

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface AppProcess extends ProcessInfo {
  /** The real path of the file that it runs, where the system tells. */
  program: string | null;
}

interface Status {
  pid: number | null;
  failure: string | null;
  exit: Exit | null;
  isOver: boolean;
  treeEmpty: boolean;
}

/** How a shell reports it. */
const CODE_OF_SIGTERM = 143;

/** Any program, under a guardian that ends what it leaves only when it is told to, or when this process is gone. */
export class GuardedApp {
  readonly #native: NativeApp;
  readonly #changes = new EventEmitter();
  #status: Status = { pid: null, failure: null, exit: null, isOver: false, treeEmpty: false };
  #sent: 'SIGTERM' | 'SIGKILL' | undefined;

  private constructor(request: AppRequest) {
    const tell = (status: string) => {
      this.#status = JSON.parse(status);
      this.#changes.emit('change');
    };
    this.#native = callNative(() => new (addon().NativeApp)(JSON.stringify(request), installation(), tell));
  }

  static async start(request: AppRequest): Promise<GuardedApp> {
    const app = new GuardedApp(request);
    await app.#until(({ pid }) => pid !== null);
    if (app.#status.pid !== null) return app;
    const problem = app.#status.failure ?? 'the guardian ended without a word';
    const message = `The app never started. Could not start ${request.program}: ${problem}. Check that it was built for this system.`;
    throw new CodexHostError({ code: 'LAUNCH_FAILED', message });
  }

  get pid(): number {
    return this.#status.pid ?? 0;
  }

  get exit(): Exit | null {
    return this.#status.exit;
  }

  get wasSignalled(): boolean {
    return this.#sent !== undefined;
  }

  /** It has ended neither well, nor in the way that it was told to. */
  get hasCrashed(): boolean {
    const { exit } = this.#status;
    if (!exit || exit.code === 0) return false;
    if (!this.#sent) return true;
    // A launcher reports the death of the app below it in its own way.
    if (this.#sent === 'SIGKILL') return false;
    // Windows has no signals. A process that is ended there exits with 1.
    const code = process.platform === 'win32' ? 1 : CODE_OF_SIGTERM;
    return exit.signal !== this.#sent && exit.code !== code;
  }

  processes(): AppProcess[] {
    return this.#status.isOver ? [] : JSON.parse(this.#native.processes());
  }

  /** Does nothing once the app has ended. */
  signal(name: 'SIGTERM' | 'SIGKILL', pid = this.pid): void {
    if (!this.exit && this.#native.signal(pid, name === 'SIGKILL')) this.#sent = name;
  }

  untilExit(signal?: AbortSignal): Promise<void> {
    return this.#until(({ exit }) => exit !== null, signal);
  }

  /** What is still there when `signal` is aborted. It returns at once when all is gone. */
  async leftovers(signal: AbortSignal): Promise<AppProcess[]> {
    await this.#until(() => false, signal);
    return this.processes();
  }

  /** True if the system confirms that nothing is left. */
  async endAll(): Promise<boolean> {
    this.#native.endAll();
    await this.#until(() => false);
    return this.#status.treeEmpty;
  }

  /** Also returns when the guardian has ended, or `signal` is aborted. */
  async #until(holds: (status: Status) => boolean, signal?: AbortSignal): Promise<void> {
    const isDone = () => holds(this.#status) || this.#status.isOver || signal?.aborted;
    while (!isDone()) {
      await once(this.#changes, 'change', { signal }).catch(() => {});
    }
  }
}

/** A signal that is aborted after this time, or with `other`. */
export function after(ms: number, other?: AbortSignal): AbortSignal {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), other?.aborted ? 0 : ms).unref();
  other?.addEventListener('abort', () => controller.abort(), { once: true });
  return controller.signal;
}
