// All that the window can ask of the main process, and all that it hears.
import type {
  Audit,
  CodexNotification,
  Decision,
  Inspection,
  Mode,
  PendingApproval,
  Snapshot,
  TraceRecord,
} from 'codex-host';
import type { Turn } from 'codex-host/protocol';

export interface ConversationView {
  id: string;
  title: string;
  cwd: string;
  mode: Mode;
  model: string;
  /** Its latest turn. */
  turnId?: string;
  isBusy: boolean;
  canFork: boolean;
  /** Why its last turn was lost. */
  problem?: string;
}

/** One argument prefix in each entry. */
export type RuleLists = Record<'approve' | 'deny', string[]>;

export interface View {
  /** The model is scripted, because Codex has no login. */
  isScripted: boolean;
  isSigningIn: boolean;
  notice?: string;
  modes: Mode[];
  models: { id: string; name: string }[];
  conversations: ConversationView[];
  approvals: (PendingApproval & { conversation?: string })[];
  /** The latest automatic decisions. */
  audits: (Audit & { conversation?: string })[];
  rules: RuleLists;
}

export interface Actions {
  view(): Promise<View>;
  /** Resolves to the new conversation's id, or to nothing if the user chose no folder. */
  create(): Promise<string | undefined>;
  /** The finished turns, and the running one so far. Notifications after `snapshot.seq` complete it. */
  open(id: string): Promise<{ history: Turn[]; snapshot: Snapshot }>;
  send(id: string, text: string): Promise<void>;
  stop(id: string): Promise<void>;
  fork(id: string): Promise<string>;
  setMode(id: string, mode: Mode): Promise<void>;
  setModel(id: string, model: string): Promise<void>;
  answer(approvalId: string, decision: Decision): Promise<void>;
  /** They hold until the workbench is closed. */
  setRules(rules: RuleLists): Promise<void>;
  signIn(): Promise<void>;
  cancelSignIn(): Promise<void>;
  inspect(): Promise<Inspection & { timeline: TraceRecord[] }>;
  disturb(how: 'crash' | 'freeze' | 'stop'): Promise<void>;
}

export type Update = { view: View } | { conversation: string; notification: CodexNotification };

export interface Bridge extends Actions {
  onUpdate(listener: (update: Update) => void): void;
}
