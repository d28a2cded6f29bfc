import type { Channel } from '../channel.js';
import { MAX_MESSAGE_LENGTH, MAX_PENDING } from '../client/messages.js';
import { type Port, listen } from '../client/port.js';
import { wellFormed } from '../json.js';

const PORTS_PER_OWNER = 8;

/** Passes messages between a bridge's ports and the core, without reading them. */
export class Windows {
  readonly #channel: Channel;
  readonly #bridge: number;
  readonly #windows = new Map<number, { port: Port; owner: number | undefined }>();
  #isClosed = false;

  constructor(channel: Channel, bridge: number) {
    this.#channel = channel;
    this.#bridge = bridge;
  }

  attach(port: Port, owner: number | undefined): void {
    if (this.#isClosed) return port.close();
    const from = { bridge: this.#bridge, window: this.#channel.newKey() };
    this.#windows.set(from.window, { port, owner });
    const own = [...this.#windows].filter(([, window]) => owner !== undefined && window.owner === owner);
    for (const [window] of own.slice(0, -PORTS_PER_OWNER)) this.#detach(window);
    this.#channel.call('attachWindow', from).catch(() => this.#detach(from.window));

    const pending = { calls: 0, length: 0 };
    const receive = (message: string) => {
      const { length } = message;
      const isTooMuch = pending.calls >= 2 * MAX_PENDING.calls || pending.length + length > 2 * MAX_PENDING.length;
      if (isTooMuch || length > MAX_MESSAGE_LENGTH || !this.#windows.has(from.window)) return;
      const count = (sign: number) =>
        ([pending.calls, pending.length] = [pending.calls + sign, pending.length + sign * length]);
      count(1);
      // The core answers the page itself. It fails only a message that cannot be answered.
      const done = () => count(-1);
      this.#channel.call('fromPage', { from, message: wellFormed(message) }).then(done, done);
    };
    listen(port, receive, () => this.#detach(from.window));
  }

  post(window: number, message: string): void {
    try {
      this.#windows.get(window)?.port.postMessage(message);
    } catch {
      // The other windows' messages are in the same batch.
      this.#detach(window);
    }
  }

  close(): void {
    this.#isClosed = true;
    for (const window of this.#windows.keys()) this.#detach(window);
  }

  #detach(window: number): void {
    const port = this.#windows.get(window)?.port;
    if (!this.#windows.delete(window)) return;
    // It fails only if the bridge is closed.
    this.#channel.call('detachWindow', { bridge: this.#bridge, window }).catch(() => {});
    port?.close();
  }
}
