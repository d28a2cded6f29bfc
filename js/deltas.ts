import { copyOf } from './json.js';
import type { CodexNotification } from './types/threads.js';

export type Delta = CodexNotification & { params: { itemId: string; delta: string }; emittedAtMs?: unknown };

/** What differs between deltas of one shape. `time` is null if they have none. */
export type Repeat = [text: string, time: unknown, seq: number];

/** How many repeats are kept as objects before they are packed into one string, which takes less memory. */
export const REPEATS_PER_PACK = 64;

export function repeated(shape: CodexNotification, [delta, time, seq]: Repeat): CodexNotification {
  const notification = copyOf(shape) as Delta;
  notification.params.delta = delta;
  notification.seq = seq;
  if (time !== null) notification.emittedAtMs = time;
  return notification;
}
