import type { ErrorCode } from '../core.js';
import type * as Protocol from '../protocol.js';
import type { Decision, PendingApproval, PendingQuestion, QuestionAnswer } from '../types/approvals.js';
import type { Input, Mode, RunningCommand, TurnOptions } from '../types/threads.js';

export type { Decision, Input, Mode, PendingApproval, PendingQuestion, QuestionAnswer };

/** What React's `useSyncExternalStore` takes. Snapshots are immutable, and what did not change keeps its identity. */
export interface Store<T> {
  getSnapshot(this: void): T;
  subscribe(this: void, onChange: () => void): () => void;
}

export interface Client {
  /** Newest first. It is empty until `status` is 'connected'. */
  conversations: Store<ConversationRow[]>;
  archived: Store<ConversationRow[]>;
  status: Store<Status>;
  /** Needs the app's `allow`. The default mode is 'ask-for-approval'. */
  create(options: { cwd: string; mode?: Mode; model?: string }): Promise<Conversation>;
  /** Resolves with the latest turns and the pending prompts in its snapshot. Each call needs its own `close()`. */
  open(id: string): Promise<Conversation>;
  /** As a conversation's own `archive()`, without opening it. */
  archive(id: string): Promise<void>;
  unarchive(id: string): Promise<void>;
  /** Deletes an archived conversation for good, in Codex too. Codex keeps one that still has forks: `THREAD_LOCKED`. */
  delete(id: string): Promise<void>;
  models(): Promise<Protocol.Model[]>;
  /** Those that the organisation's requirements permit. */
  allowedModes(): Promise<Mode[]>;
  /** Closes the port. Turns go on. */
  close(): void;
}

export interface Status {
  /** 'connecting' also while the host's process is being replaced. Snapshots stay as they were meanwhile. */
  state: 'connecting' | 'connected' | 'closed';
  /** For the user: there is no bridge, its file is damaged or cannot be used, or a conversation cannot be opened again. */
  problem?: string;
}

export interface ConversationRow {
  id: string;
  /** The beginning of the first message, until it is renamed. Empty before that. */
  title: string;
  cwd: string;
  /** It or one of its sub-agents is in a turn, or is about to begin one. */
  isBusy: boolean;
  /** It has approvals or questions. */
  needsAnswer: boolean;
}

/** The turn options that a page may give. */
export interface SendOptions extends Pick<
  TurnOptions,
  'clientUserMessageId' | 'effort' | 'model' | 'outputSchema' | 'personality' | 'serviceTier' | 'signal' | 'summary'
> {
  collaborationMode?: { mode: Protocol.ModeKind };
}

/** When a call resolves, the snapshot shows its outcome. Failures are `ClientError`s with the host's `code`. */
export interface Conversation extends Store<ConversationState> {
  /** Starts a turn, and resolves once it is accepted. Fails with `TURN_ACTIVE` during another. */
  send(input: Input, options?: SendOptions): Promise<void>;
  /** Adds to the running turn. Fails with `TURN_ENDED` if there is none. */
  steer(input: Input): Promise<void>;
  /** The message begins a turn when those before it have ended, or at once if there are none. */
  queue(input: Input): Promise<void>;
  /** Takes a message out of the queue. False if it is no longer there. */
  unqueue(id: string): Promise<boolean>;
  /** Goes on with a queue that waits, as it does after an interrupt, a revert or a lost server. */
  startQueue(): Promise<void>;
  /** Stops the running turn, its processes and any message on its way; or else what the latest turn has left running. */
  interrupt(): Promise<void>;
  /** Between turns. A wider mode needs the app's `allow`. */
  setMode(mode: Mode): Promise<void>;
  /** From the next turn on. */
  setModel(model: string, effort?: string): Promise<void>;
  /** 'plan' makes the model ask questions and propose a plan, from the next turn on. */
  setCollaborationMode(mode: Protocol.ModeKind): Promise<void>;
  /** False if it was answered elsewhere or withdrawn. */
  answerApproval(id: string, decision: Decision): Promise<boolean>;
  /** The same. An answer that does not fit the question counts as a refusal. */
  answerQuestion(id: string, answer: QuestionAnswer): Promise<boolean>;
  /** Resolves when all of the command's processes are gone. */
  stopCommand(processId: string): Promise<void>;
  /** Opens a new conversation with the same folder, mode and history, or the history before a turn. A running turn is left out. */
  fork(options?: { beforeTurnId?: string }): Promise<Conversation>;
  /** Removes this turn and all later ones. Files stay as they are. `THREAD_LOCKED` if another process has added turns. */
  revert(beforeTurnId: string): Promise<void>;
  rename(title: string): Promise<void>;
  /** Ends its work, and moves it to `client.archived`. */
  archive(): Promise<void>;
  /** Adds a page of earlier turns to the snapshot. */
  loadEarlier(): Promise<void>;
  /** This window stops watching. The turn goes on. */
  close(): void;
}

export interface ConversationState {
  id: string;
  title: string;
  cwd: string;
  mode: Mode;
  model: string;
  /** Absent for the model's default. */
  effort?: string;
  collaborationMode: Protocol.ModeKind;
  isBusy: boolean;
  isArchived: boolean;
  /** Oldest first, history and the live turn alike. No item of an ended turn looks as if it were running, unless it is. */
  turns: TurnState[];
  hasEarlier: boolean;
  /** The latest turn of each sub-agent. Here `id` is the sub-agent's thread id, as in `approval.threadId`. */
  subAgents: TurnState[];
  /** Those that have run for a second or have outlasted their turn, the sub-agents' and daemons included. */
  commands: Pick<RunningCommand, 'processId' | 'itemId' | 'threadId' | 'command' | 'cwd' | 'detached'>[];
  queue: { id: string; input: Protocol.UserInput[] }[];
  approvals: PendingApproval[];
  questions: PendingQuestion[];
  /** The tokens of the whole conversation, and of the latest model request. */
  usage?: Protocol.ThreadTokenUsage;
  /** How many more tokens fit in the model's context. */
  contextLeft?: number;
}

export interface TurnState {
  id: string;
  /** 'lost' if the server was lost or did not keep the mode. */
  status: 'inProgress' | 'completed' | 'interrupted' | 'failed' | 'lost';
  /** With deltas folded in. */
  items: Protocol.ThreadItem[];
  /** The turn's edits as one unified diff. Codex does not store it, so after a relaunch only the items have them. */
  diff?: string;
  /** The model's list of steps, which is not stored either. What it proposes in plan mode is a `plan` item. */
  plan?: { explanation: string | null; steps: Protocol.TurnPlanStep[] };
  error?: { message: string; code?: ErrorCode } & Partial<Protocol.TurnError>;
  /** Some of its content is left out: it has outgrown 32 MiB, or is stored larger than `maxMessageBytes`. */
  truncated?: true;
}
