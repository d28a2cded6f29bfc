// What the core sends; native/host/src/event.rs is the other side.
import type { ErrorFields } from './errors.js';
import type { ExitReport, TraceRecord } from './types/diagnostics.js';
import type { Binding, CodexNotification, Mode, TurnResult, Usage } from './types/threads.js';

export type Topic = 'approval' | 'question' | 'elicitation' | 'tool' | 'environment' | 'openUrl' | 'persistAmendment';

export interface Ask {
  type: 'ask';
  id: string;
  owner: number;
  topic: Topic;
  details: unknown;
}

export type ThreadEvent = { thread: number } & (
  | { type: 'notification'; inTurn: boolean; bytes: number; isDelta?: true; message: CodexNotification }
  // A delta that differs from its turn's last one only in text and time. The host adds `seq`.
  | { type: 'repeat'; bytes: number; text: string; time: unknown; seq: number }
  | { type: 'threadChanged'; id: string; mode: Mode; binding: Binding | null }
  | { type: 'turnBegan'; turn: string }
  | { type: 'turnUsage'; usage: Usage }
  | { type: 'turnEnded' }
  | { type: 'turnSettled'; turn: string; result: TurnResult }
  | { type: 'turnLost'; turn: string; error: ErrorFields }
);

export type AppEvent =
  | ThreadEvent
  | Ask
  | { type: 'dismissed'; id: string }
  | { type: 'exit'; report: ExitReport }
  | { type: 'trace'; record: TraceRecord };

export type CoreEvent =
  | AppEvent
  | { type: 'reply'; call: number; result: unknown }
  | { type: 'failure'; call: number; error: ErrorFields }
  | { type: 'activity'; running: boolean; working: boolean }
  | { type: 'more' };
