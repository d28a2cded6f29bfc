import type { ErrorCode } from '../core.js';

/** A failure of a page's call. `DISCONNECTED` means that the host's process was lost before it had answered. */
export class ClientError extends Error {
  override name = 'ClientError';
  readonly code: ErrorCode | 'DISCONNECTED';

  constructor(code: ClientError['code'], message: string) {
    super(message);
    this.code = code;
  }
}
