// The core's events, by who takes them.
import type { Event, WrittenEvent } from './core.js';
import type { NativeTurnLog } from './native.js';

type TurnBegan = Extract<Event, { type: 'turnBegan' }>;

/** The channel adds the turn's log to `turnBegan`. */
export type CoreEvent = Exclude<Event, TurnBegan> | WrittenEvent | (TurnBegan & { log: NativeTurnLog });

/** All but those that the channel takes itself. */
export type AppEvent = Exclude<CoreEvent, { type: 'reply' | 'largeReply' | 'failure' | 'activity' | 'more' }>;
export type ThreadEvent = Extract<CoreEvent, { thread: number }>;
export type NotificationEvent = Extract<CoreEvent, { type: 'notification' }>;
export type Ask = Extract<CoreEvent, { type: 'ask' }>;
export type BridgeEvent = Extract<CoreEvent, { bridge: number }>;
