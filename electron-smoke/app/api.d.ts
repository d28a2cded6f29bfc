// What the page can ask for beside its conversations, which come through `codex-host/client`.
import type { Audit, Inspection, TraceRecord } from 'codex-host';

/** One argument prefix in each entry. */
export type RuleLists = Record<'approve' | 'deny', string[]>;

export interface Overview extends Inspection {
  timeline: TraceRecord[];
  /** Where the scripted model works. It is used while Codex has no login. */
  demoFolder?: string;
  isSigningIn: boolean;
  /** The latest automatic decisions. */
  audits: Audit[];
  rules: RuleLists;
}

/** These run beside the host. */
export interface HostActions {
  inspect(): Promise<Overview>;
  /** They hold until the workbench is closed. */
  setRules(rules: RuleLists): Promise<void>;
  signIn(): Promise<void>;
  cancelSignIn(): Promise<void>;
  disturb(how: 'crash' | 'freeze' | 'stop' | 'kill-host'): Promise<void>;
}

export interface MainActions {
  /** Nothing if the user chose none. */
  chooseFolder(): Promise<string | undefined>;
  openWindow(): Promise<void>;
}

export type Actions = HostActions & MainActions;
