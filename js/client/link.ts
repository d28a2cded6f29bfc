import type { PageCall } from '../core.js';
import { ClientError } from './errors.js';
import { type BridgeMessage, MAX_MESSAGE_LENGTH, MAX_PENDING, type NoBridge } from './messages.js';
import { type Port, listen } from './port.js';

export interface LinkListener {
  /** `isFirst` marks the first message on a port. The bridge behind it knows nothing of this page's views. */
  patched(patches: BridgeMessage['patches'], isFirst: boolean): void;
  /** Without `isFinal`, another port will be tried. */
  lost(isFinal: boolean): void;
  /** There is no bridge to be had for now. */
  failed(error: ClientError): void;
}

interface Pending {
  json: string;
  isSent: boolean;
  deadline: ReturnType<typeof setTimeout> | undefined;
  resolve(result: never): void;
  reject(error: Error): void;
}

const [FIRST_RETRY_MS, LAST_RETRY_MS] = [50, 5000];
/** How long a call waits for a bridge. Once it is sent, the host's own deadlines hold. */
const CONNECT_MS = 30_000;

/** Calls and their replies, over one port or over one after another. No call is ever sent twice. */
export class Link {
  readonly #nextPort: (() => Port | Promise<Port>) | undefined;
  readonly #listener: LinkListener;
  readonly #pending = new Map<number, Pending>();
  #pendingLength = 0;
  #port: Port | undefined;
  #isConnected = false;
  #isClosed = false;
  #lastId = 0;
  #retry: { timer?: ReturnType<typeof setTimeout>; ms: number } = { ms: FIRST_RETRY_MS };

  constructor(source: Port | (() => Port | Promise<Port>), listener: LinkListener) {
    this.#listener = listener;
    if (typeof source !== 'function') {
      this.#use(source);
      return;
    }
    this.#nextPort = source;
    void this.#connect();
  }

  call<T = void>(call: PageCall): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      if (this.#isClosed) throw closed();
      const id = ++this.#lastId;
      const pending: Pending = { json: toJson({ id, call }), isSent: false, deadline: undefined, resolve, reject };
      if (this.#pending.size >= MAX_PENDING.calls || this.#pendingLength + pending.json.length > MAX_PENDING.length) {
        throw new ClientError('OVERLOADED', 'Too many calls are pending in this window. Await some first.');
      }
      this.#pending.set(id, pending);
      this.#pendingLength += pending.json.length;
      if (this.#isConnected) this.#send(pending);
      else pending.deadline = setTimeout(() => this.#settle(id)?.reject(noBridge()), CONNECT_MS);
    });
  }

  close(): void {
    // Not every kind of port tells its other end that it was closed.
    if (this.#port) this.#tell('leave');
    this.#lose(true);
  }

  async #connect(): Promise<void> {
    const port = await Promise.resolve()
      .then(this.#nextPort)
      .catch((error) => this.#fail(String(error?.message ?? error)));
    if (this.#isClosed) port?.close();
    else if (port) this.#use(port);
    else this.#lose(false);
  }

  #use(port: Port): void {
    this.#port = port;
    const onClose = () => this.#port === port && this.#lose(!this.#nextPort);
    listen(port, (message) => this.#port === port && this.#receive(JSON.parse(message)), onClose);
  }

  #fail(message: string): void {
    const error = new ClientError('LAUNCH_FAILED', message);
    for (const id of this.#pending.keys()) this.#settle(id)?.reject(error);
    this.#listener.failed(error);
  }

  #receive(message: BridgeMessage | NoBridge): void {
    if ('failure' in message) return this.#fail(message.failure);
    const { patches, reply, confirm } = message;
    if (confirm) this.#tell('confirm');
    const waiting = this.#isConnected ? undefined : [...this.#pending.values()];
    [this.#isConnected, this.#retry.ms] = [true, FIRST_RETRY_MS];
    this.#listener.patched(patches, waiting !== undefined);
    for (const pending of waiting ?? []) this.#send(pending);
    const pending = reply && this.#settle(reply.id);
    if (reply?.error) pending?.reject(new ClientError(reply.error.code, reply.error.message));
    else pending?.resolve((reply?.result ?? undefined) as never);
  }

  #lose(isFinal: boolean): void {
    if (this.#isClosed) return;
    const port = this.#port;
    [this.#port, this.#isConnected, this.#isClosed] = [undefined, false, isFinal];
    port?.close();
    clearTimeout(this.#retry.timer);
    for (const [id, { isSent }] of this.#pending) {
      if (isFinal || isSent) this.#settle(id)?.reject(isFinal ? closed() : disconnected());
    }
    if (!isFinal) {
      const { ms } = this.#retry;
      this.#retry = { timer: setTimeout(() => this.#connect(), ms), ms: Math.min(ms * 2, LAST_RETRY_MS) };
    }
    this.#listener.lost(isFinal);
  }

  #send(pending: Pending): void {
    clearTimeout(pending.deadline);
    pending.isSent = true;
    this.#port?.postMessage(pending.json);
  }

  #tell(call: 'confirm' | 'leave'): void {
    this.#port?.postMessage(toJson({ id: 0, call }));
  }

  #settle(id: number): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    this.#pendingLength -= pending?.json.length ?? 0;
    clearTimeout(pending?.deadline);
    return pending;
  }
}

function toJson(message: object): string {
  let json;
  try {
    json = JSON.stringify(message);
  } catch (error) {
    throw new ClientError('INVALID_ARGUMENT', `This cannot be sent as JSON: ${(error as Error).message}`);
  }
  if (json.length <= MAX_MESSAGE_LENGTH) return json;
  throw new ClientError('MESSAGE_TOO_LARGE', 'A call can carry 32 MiB. Send fewer or smaller images.');
}

function closed(): ClientError {
  return new ClientError('CLOSED', 'This client, or its bridge, is closed.');
}

function disconnected(): ClientError {
  const message =
    "The host's process was lost. The call was not repeated; the conversation shows whether it took effect.";
  return new ClientError('DISCONNECTED', message);
}

function noBridge(): ClientError {
  const message =
    "No bridge has answered. forkBridge()'s module has to call serveWindows(), and a port of your own goes to bridge.attach().";
  return new ClientError('TIMEOUT', message);
}
