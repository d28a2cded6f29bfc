import type * as Protocol from '../protocol.js';
import type { Mode } from './threads.js';

/** `undefined` passes to the next answerer. A throw or a malformed decision declines. */
export type Answerer = (request: ApprovalRequest) => Decision | undefined | Promise<Decision | undefined>;
export type Answerers = Answerer | 'defer' | (Answerer | 'defer')[];

/** 'accept', 'acceptForSession', 'decline', 'cancel', and for commands Codex's two amendments. */
export type Decision = Protocol.CommandExecutionApprovalDecision;

interface Approval<Kind, Params> {
  /** Opaque, and never used twice. */
  id: string;
  kind: Kind;
  /** The thread that asks. */
  threadId: string;
  /** The bound thread. It differs from `threadId` for a sub-agent. */
  rootThreadId: string;
  /** The bound thread's turn that this is owed to. Absent for the app's own tools. */
  rootTurnId?: string;
  /** The bound thread's. Absent for the app's own tools. */
  mode?: Mode;
  command?: string;
  cwd?: string;
  reason?: string;
  /** For a file change: the paths and diffs, which Codex's request leaves out. */
  changes?: Protocol.FileUpdateChange[];
  /** What to offer, in order. Any valid decision is taken. */
  decisions: Decision[];
  params: Params;
  /** `params` as sent, with wide integers exact. */
  rawJson: string;
  /** The chain has reached 'defer'. Until then an answerer may still decide. */
  deferred: boolean;
}

/** Safe to send over IPC. `params` narrows on `kind`. */
export type PendingApproval =
  | Approval<'command' | 'stdin', Protocol.CommandExecutionRequestApprovalParams>
  | Approval<'file-change', Protocol.FileChangeRequestApprovalParams>
  | Approval<'permissions', Protocol.PermissionsRequestApprovalParams>
  | Approval<'mcp-tool', Protocol.McpServerElicitationRequestParams>;

/** `signal` aborts once the request is settled or withdrawn. */
export type ApprovalRequest = PendingApproval & { signal: AbortSignal };

interface Question<Kind, Params> {
  /** Opaque, and never used twice. */
  id: string;
  kind: Kind;
  /** The thread that asks. */
  threadId: string;
  /** The bound thread. It differs from `threadId` for a sub-agent. */
  rootThreadId: string;
  params: Params;
}

/** The model's question or an MCP server's, which waits for `answerQuestion`. Safe to send over IPC. */
export type PendingQuestion =
  | Question<'question', Protocol.ToolRequestUserInputParams>
  | Question<'elicitation', Protocol.McpServerElicitationRequestParams>;

export type ElicitationAnswer = Pick<Protocol.McpServerElicitationRequestResponse, 'action'> &
  Partial<Protocol.McpServerElicitationRequestResponse>;

/** Codex's response to that kind of request. */
export type QuestionAnswer = Protocol.ToolRequestUserInputResponse | ElicitationAnswer;

/** What an answerer from `codex-host/review` made of a request. */
export interface Audit {
  approval: PendingApproval;
  by: 'rules' | 'reviewer';
  /** Absent if the reviewer passed the request on. */
  decision?: 'accept' | 'decline';
  /** The rule as it was written, or the mode. */
  rule?: string;
  /** As the model gave it. `decision` can be stricter. */
  verdict?: {
    outcome: 'allow' | 'deny';
    risk_level?: 'low' | 'medium' | 'high' | 'critical';
    user_authorization?: 'unknown' | 'low' | 'medium' | 'high';
    rationale?: string;
  };
  /** Why there is no verdict. */
  problem?: string;
}

/** What `acceptForSession` has granted to the app's own tools. It is never stored; make one for each live session. */
export interface ApprovalCache extends Disposable {
  close(): void;
}

/** Integers beyond 2^53 have to be `bigint`. */
export type OwnApprovalParams = { threadId: string; itemId: string; startedAtMs?: number | bigint } & Partial<
  Omit<Protocol.CommandExecutionRequestApprovalParams, 'startedAtMs'>
>;

export type OwnApprovalOptions = ({ params: OwnApprovalParams } | { rawJson: string }) & {
  onApproval?: Answerers;
  /** Aborting withdraws the prompt. */
  signal?: AbortSignal;
  cache?: ApprovalCache;
  /** Everything that makes this action the same as another. It is asked again unless all were granted. */
  cacheKeys?: string[];
  /** Stores an accepted amendment. The request resolves, and `close()` returns, only after it. */
  persistAmendment?(prefix: string[]): unknown;
};

export type { OwnApprovalResult } from '../core.js';
