import type { InitializeCapabilities, LoginAccountParams, Methods } from '../protocol.js';
import type { Audit, PendingApproval, PendingQuestion } from './approvals.js';
import type { ExitReport, TraceRecord } from './diagnostics.js';
import type { CodexNotification } from './threads.js';

/** A listener that throws does not break delivery to others; its error becomes a process warning. */
export interface Emitter<Events> {
  on<E extends keyof Events>(event: E, listener: (value: Events[E]) => void): this;
  off<E extends keyof Events>(event: E, listener: (value: Events[E]) => void): this;
}

export interface SandboxOptions {
  /**
   * 'elevated' shows Windows's prompt for an administrator. 'unelevated' needs none, but does not block the network. By
   * default a sandbox that works is kept; otherwise it is 'elevated', or 'unelevated' on a machine where that fails.
   */
  mode?: 'elevated' | 'unelevated';
  /** Stops the waiting. A set-up that has begun goes on, and takes effect if it succeeds. */
  signal?: AbortSignal;
}

export interface HostEvents {
  /** Those that belong to no bound thread. */
  notification: CodexNotification;
  /** Once per server process, whatever ended it. */
  exit: ExitReport;
  /** The list has changed. */
  approvals: PendingApproval[];
  /** The list has changed. */
  questions: PendingQuestion[];
  /** An answerer from `codex-host/review` has decided, or passed a request on. */
  audit: Audit;
  /** Each step of the lifecycle, and of threads, turns and approvals. */
  trace: TraceRecord;
}

export type Env = Record<string, string | undefined>;

export interface HostOptions {
  clientInfo: { name: string; version: string; title?: string };
  /**
   * - 'direct' (default): the pinned native Codex binary.
   * - 'node-wrapper': the npm launcher on `process.execPath`, with ELECTRON_RUN_AS_NODE=1 under Electron.
   * - `codexPath`: a Codex that the user installed; an npm shim is followed to its binary.
   * - `command`: any program that speaks the protocol, run with exactly these arguments.
   * - what `replay()` of `codex-host/testing` returns: a recording, played back.
   */
  launch?: 'direct' | 'node-wrapper' | { codexPath: string } | { command: string; args?: string[] } | ReplayLaunch;
  /** Default: Codex's own, so the user's login applies. Created if missing. */
  codexHome?: string;
  /** Laid over the app's environment once that is cleaned; `undefined` removes a variable. A function runs at each start. */
  env?: Env | (() => Env | Promise<Env>);
  /** Refuses threads under any other login. By default, whatever the configured provider needs is enough. */
  requireLogin?: 'chatgpt';
  /** Gives fresh tokens for an app-managed ChatGPT login, after a 401 and for each new server. Without it that login is refused. */
  onTokenRefresh?(request: TokenRequest): AppTokens | Promise<AppTokens>;
  /** For Codex's `initialize`. The notifications that the host itself needs cannot be opted out of. */
  capabilities?: Pick<
    InitializeCapabilities,
    'optOutNotificationMethods' | 'extensions' | 'mcpServerOpenaiFormElicitation' | 'explicitGatewayOauth'
  >;
  /** A file that gets every message in both directions, prompts and outputs included. Default: `CODEX_HOST_RECORD`. */
  record?: string;
  /** From the start of a stop until SIGKILL. Default 3000. */
  graceMs?: number;
  /** An unused server stops after this long. Default 600000; Infinity turns it off. */
  idleMs?: number;
  /** How many raw bytes of the end of stderr are kept. Default 65536. */
  stderrMaxBytes?: number;
  /** Default 128 MiB. */
  maxMessageBytes?: number;
  /** Until the handshake is complete. It never cuts Codex's first indexing short. Default 30000. */
  startTimeoutMs?: number;
  /** For one request; turns and approvals have no deadline. Default 120000. No deadline counts time asleep. */
  requestTimeoutMs?: number;
}

/** Plain data, so it can be passed to another process. */
export interface ReplayLaunch {
  replay: { file: string; speed?: number; host?: number };
}

export interface TokenRequest {
  /** Codex waits ten seconds for the answer to 'unauthorized'. */
  reason: 'unauthorized' | 'newServer';
  previousAccountId?: string | null;
}

/** A ChatGPT login that the app has obtained by itself. */
export interface AppTokens {
  accessToken: string;
  chatgptAccountId: string;
  chatgptPlanType?: string | null;
}

type Login<Type> = Extract<LoginAccountParams, { type: Type }>;

/** The parameters of Codex's `account/login/start`, with a function for what the user has to see. */
export type SignInOptions = { signal?: AbortSignal } & (
  | (Partial<Login<'chatgpt'>> & { open(url: string): unknown })
  | (Login<'chatgptDeviceCode'> & { showCode(code: { verificationUrl: string; userCode: string }): unknown })
  | Exclude<LoginAccountParams, Login<'chatgpt' | 'chatgptDeviceCode'>>
);

export interface RequestOptions {
  signal?: AbortSignal;
  /** May be Infinity. */
  timeoutMs?: number;
  /** Sends a method that acts outside any mode, or one that this release does not know. */
  unchecked?: boolean;
}

/** Any string works, for the methods of a later Codex; the known ones are suggested and typed. */
export type MethodName = keyof Methods | (string & {});
export type ResultOf<M> = M extends keyof Methods ? Methods[M]['result'] : unknown;

/** `Filled` names the fields that the caller need not give. */
export type RequestArguments<M, Filled extends string = never> = M extends keyof Methods
  ? WithOptions<Without<Methods[M]['params'], Filled>>
  : [params?: unknown, options?: RequestOptions];

type Without<Params, Filled extends string> = [Filled] extends [never]
  ? Params
  : Params extends object
    ? Omit<Params, Filled>
    : Params;

type WithOptions<Params> = undefined extends Params
  ? [params?: Params | Record<string, never>, options?: RequestOptions]
  : {} extends Params
    ? [params?: Params, options?: RequestOptions]
    : [params: Params, options?: RequestOptions];
