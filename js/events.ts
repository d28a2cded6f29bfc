// The core's events, by who takes them.
import type { Event, WrittenEvent } from './core.js';

/** The host adds `seq` to a repeat, as it does to a notification's message. */
export type CoreEvent =
  Event | Exclude<WrittenEvent, { type: 'repeat' }> | (Extract<WrittenEvent, { type: 'repeat' }> & { seq: number });

/** All but those that the channel takes itself. */
export type AppEvent = Exclude<CoreEvent, { type: 'reply' | 'failure' | 'activity' | 'more' }>;
export type ThreadEvent = Extract<CoreEvent, { thread: number }>;
export type Ask = Extract<CoreEvent, { type: 'ask' }>;
