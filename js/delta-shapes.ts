import type { NotificationEvent } from './events.js';
import type { CodexNotification } from './types/threads.js';

type Delta = CodexNotification & { params: { delta: string }; emittedAtMs?: unknown };

/** The core sends a delta whole once, and then only the time and the text of those that are like it. */
export class DeltaShapes {
  readonly #events: NotificationEvent[] = [];

  keep(slot: number, event: NotificationEvent): void {
    this.#events[slot] = shallowCopyOf(event, event.seq);
  }

  repeat(slot: number, time: unknown, text: string, seq: number): NotificationEvent {
    const event = shallowCopyOf(this.#events[slot] as NotificationEvent, seq);
    const message = event.message as Delta;
    message.params.delta = text;
    if (time !== null) message.emittedAtMs = time as never;
    return event;
  }
}

/** The core gives a slot only to a delta that has nothing below its `params`. */
function shallowCopyOf({ thread, inTurn, message }: NotificationEvent, seq: number): NotificationEvent {
  const copy = { ...message };
  copy.params = { ...message.params };
  copy.seq = seq;
  return { type: 'notification', thread, inTurn, seq, message: copy };
}
