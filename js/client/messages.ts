// What crosses a port, as JSON. The core's `PageMessage` goes the other way.
import type { ErrorFields } from '../core.js';
import type { Patch } from './patch.js';

export interface BridgeMessage {
  /** Each with the number of its view. Zero stands for the lists. */
  patches: [view: number, patch: Patch][];
  reply: { id: number; result?: unknown; error?: ErrorFields } | null;
  /** The bridge sends only so much more until the page has confirmed this. */
  confirm: boolean;
}

/** In place of a bridge's message, from a main process whose utility process does not get as far as a bridge. */
export interface NoBridge {
  failure: string;
}

/** Room for a few images. */
export const MAX_MESSAGE_LENGTH = 32 * 2 ** 20;
/** The client keeps to these, and the bridge drops whatever goes beyond twice as much. */
export const MAX_PENDING = { calls: 512, length: 64 * 2 ** 20 };

/** What a page and the preload script say to each other, through `window.postMessage`. */
export const PORT_WANTED = 'codex-host:port-wanted';
export const PORT_GIVEN = 'codex-host:port-given';
