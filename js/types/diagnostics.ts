export type { ExitReport, Inspection, ProcessInfo, ServerInfo, StandingGrant } from '../core.js';

/** For people to read: events and their further fields may change in any release. */
export interface TraceRecord {
  /** Milliseconds since 1970. */
  time: number;
  pid: number;
  /** The host's number within its process. */
  host: number;
  level: 'error' | 'warn' | 'info' | 'debug' | 'trace';
  event: string;
  /** The innermost span. The record has the fields of every span around it, such as `threadId` and `turnId`. */
  span?: 'server' | 'thread' | 'turn' | 'prompt';
  /** Since that span began. */
  elapsedMs?: number;
  [field: string]: unknown;
}
