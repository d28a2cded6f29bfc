import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { WebSocket } from 'node:http';

// oxlint-disable-next-line no-explicit-any -- DSH's wire types are not published.
export type Json = any;

/** Calls and streams of DSH's API, signed in as its page is. */
export class Connection {
  readonly origin: string;
  readonly cookie: string;
  readonly #streams = new Map<string, (value: Json) => void>();
  #socket: Promise<InstanceType<typeof WebSocket>> | undefined;

  private constructor(origin: string, cookie: string) {
    this.origin = origin;
    this.cookie = cookie;
  }

  static async open(urlWithToken: string): Promise<Connection> {
    const { headers } = await fetch(urlWithToken, { redirect: 'manual' });
    return new Connection(new URL(urlWithToken).origin, headers.get('set-cookie')?.split(';')[0] ?? '');
  }

  post(method: string, payload: object, headers: Record<string, string> = { cookie: this.cookie }): Promise<Response> {
    return fetch(`${this.origin}/api/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
      signal: AbortSignal.timeout(60_000),
    });
  }

  async call(method: string, payload: object): Promise<Json> {
    const response = await this.post(method, payload);
    if (!response.ok) throw new Error(`${method}: ${response.status} ${await response.text()}`);
    const { result } = await response.json();
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`);
    return result.value;
  }

  /** Resolves with the stream's first value, and passes the others to `onValue`. */
  async stream(endpoint: string, args: object, onValue: (value: Json) => void): Promise<Json> {
    const socket = await (this.#socket ??= this.#connect());
    const streamId = randomUUID();
    socket.send(JSON.stringify({ type: 'open', streamId, endpoint, payload: { args } }));
    const first: Json = await new Promise((resolve, reject) => {
      setTimeout(reject, 30_000, new Error(`${endpoint} sent nothing.`)).unref();
      this.#streams.set(streamId, (frame) => {
        this.#streams.set(streamId, ({ type, value }) => type === 'item' && onValue(value));
        resolve(frame);
      });
    });
    if (first.type !== 'item') throw new Error(`${endpoint}: ${JSON.stringify(first)}`);
    return first.value;
  }

  async #connect(): Promise<InstanceType<typeof WebSocket>> {
    const socket = new WebSocket(`${this.origin.replace('http', 'ws')}/api/remote.mux`, {
      headers: { cookie: this.cookie },
    });
    socket.addEventListener('message', ({ data }) => {
      const frame = JSON.parse(data);
      this.#streams.get(frame.streamId)?.(frame);
    });
    await once(socket, 'open', { signal: AbortSignal.timeout(30_000) });
    return socket;
  }
}
