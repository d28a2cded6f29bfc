/** Electron's `MessagePortMain`, or a web or Node `MessagePort`. */
export type Port = { postMessage(message: string): void; start?(): void; close(): void } & (
  { addEventListener(type: never, listener: never): unknown } | { on(event: never, listener: never): unknown }
);

type Listen = (event: 'message' | 'close', listener: (event: { data: unknown }) => void) => unknown;

export function isPort(value: unknown): value is Port {
  const { postMessage, close, addEventListener, on } = (value ?? {}) as Record<string, unknown>;
  return [postMessage, close, addEventListener ?? on].every((member) => typeof member === 'function');
}

/** Only strings cross a port. Anything else is ignored. */
export function listen(port: Port, onMessage: (message: string) => void, onClose: () => void): void {
  // Node's port has both, and only `addEventListener` wraps a message as the other two kinds do.
  const on = ('addEventListener' in port ? port.addEventListener : port.on).bind(port) as Listen;
  on('message', ({ data }) => typeof data === 'string' && onMessage(data));
  on('close', onClose);
  port.start?.();
}
