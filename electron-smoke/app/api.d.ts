// What the page can ask for beside its conversations, which come through `codex-host/client`.
import type { Audit, Inspection, TraceRecord } from 'codex-host';

/** One argument prefix in each entry. */
export type RuleLists = Record<'approve' | 'deny', string[]>;

export interface WireRow {
  /** In the recording. */
  line: number;
  time: number;
  isSent: boolean;
  /** The method, also for an answer. */
  name: string;
  note: string;
  /** Deltas in a row are one. */
  count: number;
  json: string;
}

export interface Overview extends Inspection {
  /** All times are shown as counted from this one, when the host's process began. */
  origin: number;
  recording: string;
  timeline: TraceRecord[];
  /** Where the scripted model works. It is used while Codex has no login. */
  demoFolder?: string;
  /** Where it leaves a daemon and an MCP server. */
  leftoversFolder?: string;
  isSigningIn: boolean;
  /** The latest automatic decisions. */
  audits: Audit[];
  rules: RuleLists;
}

/** These run beside the host. */
export interface HostActions {
  inspect(): Promise<Overview>;
  wireSince(line: number): Promise<WireRow[]>;
  /** They hold until the workbench is closed. */
  setRules(rules: RuleLists): Promise<void>;
  signIn(): Promise<void>;
  cancelSignIn(): Promise<void>;
  setUpSandbox(mode: 'elevated' | 'unelevated'): Promise<void>;
  disturb(how: 'crash' | 'freeze' | 'stop' | 'kill-guardian' | 'kill-host'): Promise<void>;
}

export interface MainActions {
  /** Nothing if the user chose none. */
  chooseFolder(): Promise<string | undefined>;
  openWindow(): Promise<void>;
}

export type Actions = HostActions & MainActions;
