import type { Binding, CommandOwner, Mode, TurnResult, Usage } from '../core.js';
import type * as Protocol from '../protocol.js';
import type { Answerers, ElicitationAnswer } from './approvals.js';
import type { Emitter, MethodName, RequestArguments, RequestOptions, ResultOf } from './host.js';

export type { Binding, Mode, TurnResult, Usage };

type Awaitable<T> = T | Promise<T>;
type Optional<T, Keys extends keyof T> = Omit<T, Keys> & Partial<Pick<T, Keys>>;

export type QuestionHandler = (
  params: Protocol.ToolRequestUserInputParams,
  signal: AbortSignal,
) => Awaitable<Protocol.ToolRequestUserInputResponse>;

export type ElicitationHandler = (
  params: Protocol.McpServerElicitationRequestParams,
  signal: AbortSignal,
) => Awaitable<ElicitationAnswer>;

type DeclaredHere = 'config' | 'developerInstructions' | 'dynamicTools' | 'ephemeral' | 'model';

/** Has every field of `thread/start` that is no permission. A resume or a fork ignores those that only a start takes. */
export interface ThreadOptions extends Omit<Protocol.ThreadStartParams, PermissionField | 'sandbox' | DeclaredHere> {
  /** Absolute. On resume and fork it defaults to the reference's. */
  cwd?: string;
  mode?: Mode;
  /** Further absolute folders that the two workspace modes may write. Default none. */
  writableRoots?: string[];
  /** Lets sandboxed commands of the two workspace modes use the network. Default false. */
  networkAccess?: boolean;
  /** Lets Codex record the folder as trusted and so load its `.codex/`. Default false: no trust is added. */
  trustProject?: boolean;
  /** Asked in order. With none, or when all pass, the request is declined. 'defer' waits for `answerApproval`. */
  onApproval?: Answerers;
  /** The model's questions to the user. Refused without a handler. 'defer' waits for `answerQuestion`. */
  onQuestion?: QuestionHandler | 'defer';
  /** An MCP server's questions that are not approvals. Refused without a handler. 'defer' waits for `answerQuestion`. */
  onElicitation?: ElicitationHandler | 'defer';
  /** On resume and fork it defaults to the conversation's, as `effort` and `modelProvider` do. */
  model?: string;
  effort?: string;
  /** On resume and fork, the model gets them with its next turn if they have changed. */
  developerInstructions?: string;
  /** Codex stores nothing of the thread. It keeps the server running, and is gone if that is lost. */
  ephemeral?: boolean;
  /** Overrides of `config.toml`, such as MCP servers. Keys that concern permissions are refused. */
  config?: Record<string, unknown>;
  /** Codex takes the declarations at start only; resume and fork bind the handlers again. */
  tools?: Tool[];
}

export interface ForkOptions extends ThreadOptions {
  mode: Mode;
  /** The history ends just before this turn, whatever the reference's `turnId`. For editing that turn's message. */
  beforeTurnId?: string;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: object;
  /** `args` is what the model wrote, unchecked. Other objects than `{ contentItems }` reach the model as JSON. */
  call(
    args: unknown,
    context: { threadId: string; signal: AbortSignal },
  ): Awaitable<string | Protocol.DynamicToolCallResponse | object>;
}

/** A binding, or `{ threadId: row.id, cwd: row.cwd }` for a row of `thread/list` with `useStateDbOnly: true`. */
export type ThreadRef = Binding | { threadId: string; cwd: string; turnId?: string };

export interface ThreadEvents {
  /** Of this thread and its sub-agents, also between turns. */
  notification: CodexNotification;
  /** Every turn, also one that the server began. */
  turn: Turn;
  /** One of these may have changed, or the thread's `cwd`, `model`, `effort` or `collaborationMode`. */
  changed: Pick<Thread, 'id' | 'mode' | 'binding'>;
}

export interface Snapshot {
  seq: number;
  /** The active turn. `thread/turns/list` gives it too, so leave it out there. */
  turnId?: string;
  items: Protocol.ThreadItem[];
  /** Set once the turn has outgrown 32 MiB, and its oldest content was dropped. */
  truncated?: true;
}

export type RunningCommand = Protocol.ThreadBackgroundTerminal & CommandOwner;

export interface Thread extends AsyncDisposable, Emitter<ThreadEvents> {
  /** Codex stores nothing before the first turn; if the server exits until then, the thread starts afresh with a new id. */
  readonly id: string;
  readonly mode: Mode;
  readonly cwd: string;
  /** The one in force, as Codex last confirmed it. */
  readonly model: string;
  /** The same. `undefined` means the model's default. */
  readonly effort: string | undefined;
  /** The same. It is 'plan' in plan mode. */
  readonly collaborationMode: Protocol.ModeKind;
  /** Names the latest turn from the moment it starts. `undefined` while the thread has none. */
  readonly binding: Binding | undefined;
  readonly activeTurn: Turn | undefined;
  /** The tokens that its sub-agents have used since it was started, resumed or forked. No turn's `usage` includes them. */
  readonly subAgentUsage: Usage;
  /**
   * Fails with `TURN_ACTIVE` during a turn, and waits for one that is being stopped. A narrowing resolves when the wider
   * mode's processes, sub-agents and session grants are gone.
   */
  setMode(mode: Mode): Promise<void>;
  /** Between turns. The old folder's rights end as in a narrowing, and `trustProject` does not extend to the new one. */
  setCwd(cwd: string): Promise<void>;
  /** Resolves once Codex has accepted the turn. Fails with `TURN_ACTIVE` during another. */
  startTurn(input: Input, options?: TurnOptions): Promise<Turn>;
  review(target: Protocol.ReviewTarget): Promise<Turn>;
  compact(): Promise<Turn>;
  /** The active turn's items so far, deltas folded in. A window that joins late applies notifications after `seq`. */
  snapshot(): Snapshot;
  /** Commands that are still running, such as a dev server, and those that have left a daemon. */
  commands(): Promise<RunningCommand[]>;
  /** Resolves when all of the command's processes are gone. */
  stopCommand(processId: string): Promise<void>;
  /** `host.request`, with the thread loaded and its id filled in. */
  request<M extends MethodName>(method: M, ...rest: ThreadRequestArguments<M>): Promise<ResultOf<M>>;
  /** Resolves when Codex has unloaded the thread and its processes are gone. Any other process can then resume it. */
  release(): Promise<void>;
}

export type ThreadRequestArguments<M> = M extends keyof OwnParams
  ? [params: OwnParams[M], options?: RequestOptions]
  : RequestArguments<M, 'threadId'>;

type WithInputItems<Params> = Omit<Params, 'threadId' | 'input'> & { input: InputItem[] };

/** Where the host takes less than Codex's own type has, or more. */
interface OwnParams {
  'thread/settings/update': ThreadSettingsUpdate;
  'turn/settings/update': Omit<Protocol.TurnSettingsUpdateParams, PermissionField | 'threadId'>;
  'thread/queue/add': WithInputItems<Protocol.ThreadQueueAddParams>;
  'thread/queue/update': WithInputItems<Protocol.ThreadQueueUpdateParams>;
}

/** The fields of `thread/settings/update` that are no permission. */
export interface ThreadSettingsUpdate extends Omit<
  Protocol.ThreadSettingsUpdateParams,
  PermissionField | 'threadId' | 'collaborationMode'
> {
  collaborationMode?: CollaborationMode | null;
}

/** What `settings` leaves out is the thread's, or that of the same call. The mode stays until another is given. */
export interface CollaborationMode {
  mode: Protocol.ModeKind;
  settings?: Partial<Protocol.Settings>;
}

type TextInput = Extract<Protocol.UserInput, { type: 'text' }>;
export type InputItem = Optional<TextInput, 'text_elements'> | Exclude<Protocol.UserInput, TextInput>;
export type Input = string | InputItem[];

type PermissionField =
  | 'approvalPolicy'
  | 'approvalsReviewer'
  | 'cwd'
  | 'cyberAccessProgram'
  | 'environments'
  | 'permissions'
  | 'runtimeWorkspaceRoots'
  | 'sandboxPolicy';

/** Every field of `turn/start` that is no permission. */
export interface TurnOptions extends Omit<
  Protocol.TurnStartParams,
  PermissionField | 'threadId' | 'input' | 'model' | 'effort' | 'outputSchema' | 'collaborationMode'
> {
  model?: string;
  effort?: string;
  /** `{ mode: 'plan' }` makes the model propose a plan, and `{ mode: 'default' }` ends that. */
  collaborationMode?: CollaborationMode | null;
  /** A JSON Schema that the final answer follows. */
  outputSchema?: object;
  /** Aborting interrupts the turn. */
  signal?: AbortSignal;
}

/**
 * Yields the turn's own notifications in order, from its start through `turn/completed`. Iterating is optional, and
 * `break` does not interrupt. An iterator that falls 32 MiB and more than one message behind throws
 * `CONSUMER_TOO_SLOW`; the turn goes on.
 */
export interface Turn extends AsyncIterable<CodexNotification> {
  readonly id: string;
  /** Rejects only when the server is lost or the mode was not kept. Left unawaited, it causes no unhandled rejection. */
  readonly result: Promise<TurnResult>;
  /** As far as Codex has reported it, which is once a model request's tool calls have ended. It stays when `result` rejects. */
  readonly usage: Usage;
  steer(input: Input): Promise<void>;
  /** Resolves when the turn, its sub-agents and every process that it started have ended. Earlier turns' go on. Safe to repeat. */
  interrupt(): Promise<void>;
}

/**
 * As Codex sent it, unknown methods and fields included. Order holds within a thread. Deltas that follow each other in
 * their thread and differ only in text and time may arrive joined.
 */
export type CodexNotification = Protocol.ServerNotification & { seq: number };
