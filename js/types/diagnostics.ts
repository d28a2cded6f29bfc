import type { Mode } from './threads.js';

export interface ServerInfo {
  /** The launched program's, not a guardian's. */
  pid: number;
  codexVersion: string;
  codexHome: string;
}

export interface ProcessInfo {
  pid: number;
  parentPid: number;
  name: string;
  command: string[];
  /** Resident memory. */
  memoryBytes: number;
  ageSeconds: number;
}

/** Something that the user has allowed outside this app. It holds in every mode. */
export type StandingGrant =
  | { kind: 'allow-rule'; file: string; rule: string }
  | { kind: 'trusted-folder'; path: string }
  | { kind: 'unreadable'; file: string; problem: string };

export interface Inspection {
  state: 'idle' | 'starting' | 'running' | 'stopping' | 'closed';
  /** The whole tree, guardians included, parents first. */
  processes: ProcessInfo[];
  threads: { id: string; mode: Mode; turnId?: string; grants: StandingGrant[] }[];
  /** Of the current server, or else the last. */
  stderr: string;
}

export interface ExitReport {
  /** 'closed' by the app, 'exited' by itself, 'failed' for a timeout or a protocol fault, 'idle' when unused. */
  reason: 'closed' | 'exited' | 'failed' | 'idle';
  code: number | null;
  signal: string | null;
  /** Something had to be killed at the deadline. */
  forced: boolean;
  /** The operating system confirms that no descendant is left. */
  treeEmpty: boolean;
  /** What could not be ended, such as another user's process. */
  survivors: ProcessInfo[];
  stderr: string;
  stderrDroppedBytes: number;
  /** From the spawn until the tree was gone. */
  durationMs: number;
}

/** For people to read: events and their further fields may change in any release. */
export interface TraceRecord {
  /** Milliseconds since 1970. */
  time: number;
  pid: number;
  level: 'error' | 'warn' | 'info' | 'debug' | 'trace';
  event: string;
  /** The innermost span. The record has the fields of every span around it, such as `threadId` and `turnId`. */
  span?: 'server' | 'thread' | 'turn' | 'prompt';
  /** Since that span began. */
  elapsedMs?: number;
  [field: string]: unknown;
}
