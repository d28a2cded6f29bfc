// What the Host side and the page agree on. The page bundles this file, so it imports no code.
import type { Audit, Decision, PendingApproval } from 'codex-host';

export const PROVIDER = 'codex';
/** The id of a mirrored call is this and the id of Codex's item. */
export const CALL_PREFIX = 'codex:';
/** The result of a command that Codex did not wait for. */
export const STILL_RUNNING = 'Still running in the background.';
/** The session projection whose value is a Codex session's mode, and null in any other session. */
export const MODE_PROJECTION = 'codexMode';

export type SessionMode = 'ask-for-approval' | 'approve-for-me' | 'danger-full-access';

/** Who decides about a call. Each is the `point` of the hook events that record its decisions. */
export const DECIDERS = {
  rules: 'codex/rules',
  reviewer: 'codex/reviewer',
  codexReviewer: 'codex/auto-review',
  user: 'codex/approval',
} as const;
export type Decider = keyof typeof DECIDERS;

/** Why a call was decided as it was. It is logged as JSON, in the `stderrSummary` of `hook/result`. */
export interface Grounds extends Pick<Audit, 'rule' | 'verdict' | 'problem'> {
  /** What a standing grant allows: a command's first words, or a host. */
  granted?: string;
}

export interface FileDiff {
  path: string;
  oldText: string | null;
  newText: string;
}

/** One thing that a yes would do or grant, such as to `move` `a.txt → b.txt`. */
export interface Effect {
  verb: 'add' | 'delete' | 'update' | 'move' | 'read' | 'write' | 'deny' | 'network' | 'connect' | 'call' | 'grant';
  text: string;
}

/** All that an approval card shows. */
export interface PromptView extends Pick<PendingApproval, 'id' | 'kind' | 'command' | 'cwd' | 'reason'> {
  /** The title of the sub-agent that asks, which may be empty. */
  subAgent?: string;
  effects: Effect[];
  diffs: FileDiff[];
  decisions: Decision[];
}

export interface LiveCommand {
  command: string;
  /** The end of what it has printed. */
  output: string;
  /** Absent while it runs, and null if Codex gave none. */
  exitCode?: number | null;
}

export interface SubAgent {
  /** Its name, or else the task that it was given. */
  title: string;
  status: 'running' | 'completed' | 'interrupted' | 'failed';
  latest?: { kind: 'command' | 'edit' | 'search' | 'tool' | 'thinking' | 'message' | 'declined'; text: string };
}

/** `url` is the page to sign in on, while a sign-in is under way. */
export type Login = { isNeeded: false } | { isNeeded: true; url?: string; problem?: string };

/** Codex's Windows sandbox. Without it, only Full access works. */
export interface Sandbox {
  isNeeded: boolean;
  isUnderWay?: boolean;
  problem?: string;
}

/** What the page shows of a session beyond its log. */
export interface Status {
  modes: SessionMode[];
  login: Login;
  sandbox: Sandbox;
  /** By the id of the call. */
  commands: Record<string, LiveCommand>;
  /** By the id of the thread. */
  subAgents: Record<string, SubAgent>;
}

/** The page's calls to the Host. */
export interface Routes {
  /** With the `version` that the page has `seen`, the answer waits for a change. */
  status(request: { sessionId: string; seen?: string }): { version: string; status: Status };
  setMode(request: { sessionId: string; mode: string }): null;
  prompt(request: { sessionId: string; callId: string }): PromptView | null;
  /** `choice` is an index into the prompt's `decisions`. False if the prompt is gone. */
  decide(request: { id: string; choice: number }): boolean;
  /** Returns the page to sign in on. */
  signIn(request: object): string;
  cancelSignIn(request: object): null;
  /** The status says how it ends. */
  setUpSandbox(request: { isUnelevated: boolean }): null;
}

export const ROUTE_PREFIX = 'codex-host/';

/** The name under which a decision is logged, and what it grants for good. */
export function describeDecision(decision: Decision): { name: string; granted?: string } {
  if (typeof decision === 'string') return { name: decision };
  if ('acceptWithExecpolicyAmendment' in decision) {
    const words = decision.acceptWithExecpolicyAmendment.execpolicy_amendment;
    const quoted = words.map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)));
    return { name: 'acceptWithExecpolicyAmendment', granted: quoted.join(' ') };
  }
  const { host, action } = decision.applyNetworkPolicyAmendment.network_policy_amendment;
  return { name: action === 'allow' ? 'allowHost' : 'denyHost', granted: host };
}
