// Generated from the Rust core by `pnpm format`. Do not edit.
import type * as Protocol from './protocol.js';
import type { TraceRecord } from './types/diagnostics.js';
import type { CodexNotification } from './types/threads.js';

export interface Calls {
  start: { arguments: null; result: ServerInfo };
  stop: { arguments: null; result: ExitReport | null };
  close: { arguments: null; result: ExitReport | null };
  inspect: { arguments: null; result: Inspection };
  request: { arguments: RequestArguments; result: CodexResult };
  account: { arguments: null; result: Account };
  signIn: { arguments: SignInArguments; result: Account };
  models: { arguments: null; result: Array<Model> };
  allowedModes: { arguments: null; result: Array<Mode> };
  setUpSandbox: { arguments: SetUpSandboxArguments; result: null };
  openThread: { arguments: OpenArguments; result: null };
  setMode: { arguments: SetModeArguments; result: null };
  setCwd: { arguments: SetCwdArguments; result: null };
  release: { arguments: null; result: null };
  commands: { arguments: null; result: Array<CommandOwner> };
  stopCommand: { arguments: StopCommandArguments; result: null };
  startTurn: { arguments: StartArguments; result: string };
  review: { arguments: ReviewArguments; result: string };
  compact: { arguments: null; result: string };
  steer: { arguments: SteerArguments; result: null };
  interrupt: { arguments: string; result: null };
  requestApproval: { arguments: OwnApprovalArguments; result: OwnApprovalResult };
  openCache: { arguments: null; result: null };
  closeCache: { arguments: number; result: null };
  openBridge: { arguments: BridgeArguments; result: null };
  closeBridge: { arguments: number; result: null };
  attachWindow: { arguments: WindowAddress; result: null };
  detachWindow: { arguments: WindowAddress; result: null };
  fromPage: { arguments: FromPage; result: null };
  showPrompt: { arguments: DeferredPrompt; result: null };
}

export type Account = Protocol.GetAccountResponse;

export type Activity = {
/**
 * There is a server, so events may come.
 */
running: boolean,
/**
 * Work is under way that the app would want to see the end of.
 */
working: boolean, };

/**
 * Plain JSON, which the app stores with its conversation. It holds no mode, so it can never bring back old rights.
 */
export type Binding = { v: 1, threadId: string, turnId: string, cwd: string, };

export type BridgeArguments = { file: string, releaseAfterMs?: number, };

export type ClientCall = { "create": { cwd: ShortText, mode?: Mode, model?: ShortText, } } | { "open": { id: ShortText, view: number, turns: number, } } | { "archive": { id: ShortText, } } | { "unarchive": { id: ShortText, } } | { "delete": { id: ShortText, } } | "models" | "allowedModes";

export type CodexResult = unknown;

export type CollaborationKind = "default" | "plan";

export type CommandOwner = {
/**
 * It differs from the thread's own for a sub-agent's command.
 */
threadId: string,
/**
 * Codex has lost sight of it, as of a daemon. `stopCommand` ends it all the same.
 */
detached: boolean, };

/**
 * Names a conversation.
 */
export type ConversationAddress = { bridge: number, id: string, };

export type ConversationCall = { "send": { input: unknown, options: object, number: number, } } | { "abortSend": { number: number, } } | { "steer": { input: unknown, } } | { "queue": { input: unknown, } } | { "unqueue": { id: ShortText, } } | "startQueue" | "interrupt" | { "interruptTurn": { id: ShortText, } } | { "setMode": { mode: Mode, } } | { "setModel": { model: ShortText, effort?: ShortText, } } | { "setCollaborationMode": { mode: CollaborationKind, } } | { "answerApproval": { id: ShortText, decision: unknown, } } | { "answerQuestion": { id: ShortText, answer: unknown, } } | { "stopCommand": { processId: ShortText, } } | { "fork": { beforeTurnId?: ShortText, } } | { "revert": { beforeTurnId: ShortText, } } | { "rename": { title: ShortText, } } | "archive" | "loadEarlier" | "close";

/**
 * A thread that the app has been asked to open for a conversation.
 */
export type ConversationOpening = { address: ConversationAddress, number: number, };

export type DeferredPrompt = object;

export type ErrorCode = "INVALID_ARGUMENT" | "LAUNCH_FAILED" | "UNSUPPORTED_VERSION" | "INVALID_CONFIG" | "LOGIN_REQUIRED" | "TIMEOUT" | "CLOSED" | "SERVER_EXITED" | "SERVER_ERROR" | "MESSAGE_TOO_LARGE" | "CONSUMER_TOO_SLOW" | "RESERVED_METHOD" | "THREAD_BOUND" | "THREAD_LOCKED" | "THREAD_NOT_FOUND" | "THREAD_RELEASED" | "TURN_ACTIVE" | "TURN_ENDED" | "PERMISSION_MISMATCH" | "PROCESS_SURVIVED" | "OVERLOADED" | "NOT_ALLOWED" | "STORAGE_FAILED" | "INTERNAL";

/**
 * The message says what happened and what to do about it.
 */
export type ErrorFields = { code: ErrorCode, message: string, exit?: ExitReport, rpc?: RpcError, };

export type Event = { "type": "failure", call: number, error: ErrorFields, } | { "type": "ask", id: string, owner: number, topic: Topic, details: unknown, } | { "type": "dismissed", id: string, } | { "type": "threadChanged", thread: number, id: string, mode: Mode, binding: Binding | null, cwd: string, model: string, effort: string | null, collaboration: Protocol.ModeKind, } | { "type": "turnBegan", thread: number, turn: string, } | { "type": "turnUsage", thread: number, usage: Usage, } | { "type": "subAgentUsage", thread: number, usage: Usage, } | { "type": "turnEnded", thread: number, } | { "type": "turnSettled", thread: number, turn: string, result: TurnResult, } | { "type": "turnLost", thread: number, turn: string, error: ErrorFields, } | { "type": "threadReleased", thread: number, } | { "type": "toWindow", bridge: number, window: number, message: string, } | { "type": "bridgeProblem", bridge: number, error: ErrorFields, } | { "type": "bridgeClosed", bridge: number, } | { "type": "exit", report: ExitReport, } | { "type": "activity" } & Activity | { "type": "trace", record: TraceRecord, };

export type ExitReport = {
/**
 * 'closed' by the app, 'exited' by itself, 'failed' for a timeout or a protocol fault, 'idle' when unused.
 */
reason: "closed" | "exited" | "failed" | "idle", code: number | null, signal: string | null,
/**
 * Something had to be killed at the deadline.
 */
forced: boolean,
/**
 * The operating system confirms that no descendant is left.
 */
treeEmpty: boolean,
/**
 * What could not be ended, such as another user's process.
 */
survivors: Array<ProcessInfo>, stderr: string, stderrDroppedBytes: number,
/**
 * From the spawn until the tree was gone.
 */
durationMs: number, };

export type FromPage = { from: WindowAddress, message: string, };

export type Inspection = { state: "idle" | "starting" | "running" | "stopping" | "closed",
/**
 * The whole tree, guardians included, parents first.
 */
processes: Array<ProcessInfo>, threads: Array<{ id: string, mode: Mode, turnId?: string, grants: Array<StandingGrant>, }>,
/**
 * Of the current server, or else the last.
 */
stderr: string, };

/**
 * Which of a thread's notifications the app listens to.
 */
export type Interest = "none" | "turn" | "all";

/**
 * Narrowest first. The two in the middle are equally wide.
 */
export type Mode = "read-only" | "ask-for-approval" | "approve-for-me" | "danger-full-access";

export type Model = Protocol.Model;

export type OpenArguments = { how: "start" | "resume" | "fork", ref: unknown, options: object,
/**
 * If a bridge has asked for the thread.
 */
conversation?: ConversationOpening, };

export type OwnApprovalArguments = { rawJson: string, cache?: number, cacheKeys?: Array<string>, };

export type OwnApprovalResult = {
/**
 * 'cancel' for a prompt that was withdrawn, and 'accept' for an amendment that could not be stored.
 */
decision: Protocol.CommandExecutionApprovalDecision, source: "answerer" | "cache" | "withdrawn",
/**
 * Why an amendment was not stored. The decision then holds for this once.
 */
amendmentError?: string, };

export type PageCall = "confirm" | "leave" | { "client": ClientCall } | { "conversation": { view: number, call: ConversationCall, } };

export type PageMessage = {
/**
 * Comes back with the reply.
 */
id: number, call: PageCall, };

export type ProcessInfo = { pid: number, parentPid: number, name: string, command: Array<string>,
/**
 * 'detached' is a command's process that has left its parent, such as a daemon.
 */
role: "guardian" | "server" | "mcp-server" | "command" | "detached" | "other",
/**
 * The thread or sub-agent that started it, where that is known.
 */
threadId?: string,
/**
 * The command that started it, where that is known.
 */
itemId?: string,
/**
 * Suspended, as by SIGSTOP.
 */
isStopped: boolean,
/**
 * Resident memory.
 */
memoryBytes: number, cpuSeconds: number, ageSeconds: number, };

export type RequestArguments = { method: string, params: unknown, options: { timeoutMs?: number, unchecked?: boolean, }, };

export type ReviewArguments = { target: Protocol.ReviewTarget, };

/**
 * Codex's refusal, as it sent it.
 */
export type RpcError = { code: number, message: string, data?: unknown, };

export type ServerInfo = {
/**
 * The launched program's, not a guardian's.
 */
pid: number, codexVersion: string, codexHome: string, };

export type SetCwdArguments = { cwd: string, };

export type SetModeArguments = { mode: Mode, };

export type SetUpSandboxArguments = { mode?: "elevated" | "unelevated", };

/**
 * A short text, such as an id, a path or a title.
 */
export type ShortText = string;

/**
 * The parameters of `account/login/start`.
 */
export type SignInArguments = object;

/**
 * Something that the user has allowed outside this app. It holds in every mode.
 */
export type StandingGrant = { "kind": "allow-rule", file: string, rule: string, } | { "kind": "trusted-folder", path: string, } | { "kind": "unreadable", file: string, problem: string, };

export type StartArguments = { input: unknown, options: object, };

export type SteerArguments = { turnId: string, input: unknown, };

export type StopCommandArguments = { processId: string, };

/**
 * Which of the app's handlers is asked.
 */
export type Topic = "approval" | "question" | "elicitation" | "tool" | "environment" | "openUrl" | "tokenRefresh" | "persistAmendment" | "allow" | "openThread";

export type TurnResult = { status: "completed" | "interrupted" | "failed",
/**
 * The final answer, followed by the plan if there is one.
 */
text: string,
/**
 * What the model has proposed in plan mode, as Markdown.
 */
plan?: string,
/**
 * The turn's edits as one unified diff, if it made any. What its commands wrote is not in it.
 */
diff?: string, error?: Protocol.TurnError,
/**
 * Of this turn alone.
 */
usage: Usage, binding: Binding, };

export type Usage = { uncachedInputTokens: number, cacheReadTokens: number, cacheWriteTokens: number, outputTokens: number, reasoningTokens: number, totalTokens: number, };

export type WindowAddress = { bridge: number, window: number, };

/**
 * The events that the outbox writes as text around Codex's own bytes, so that those are never parsed again. Its tests
 * read them back as this type.
 */
export type WrittenEvent = { "type": "reply", call: number, result: unknown, } | { "type": "largeReply", call: number, } | { "type": "notification", thread: number,
/**
 * It is one of the active turn's own.
 */
inTurn: boolean, seq: number,
/**
 * Where the app is to keep this delta, for the repeats that follow.
 */
slot?: number, message: CodexNotification, } | { "type": "skipped", thread: number, seq: number, turnSeq: number, } | { "type": "more", now: boolean, };
