import type { ErrorCode, ErrorFields, ExitReport, RpcError } from './core.js';

/** The message says what happened and what to do about it. */
export class CodexHostError extends Error {
  override name = 'CodexHostError';
  code: ErrorCode;
  /** When the server's end caused this. */
  declare exit?: ExitReport;
  /** When the server's refusal caused this. */
  declare rpc?: RpcError;

  constructor({ code, message, ...facts }: ErrorFields, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    Object.assign(this, facts);
  }
}

export function invalid(message: string): CodexHostError {
  return new CodexHostError({ code: 'INVALID_ARGUMENT', message });
}

/** For what JSON cannot carry to the core, which checks everything else. */
export function check(holds: boolean, name: string, expected: string): asserts holds {
  if (!holds) throw invalid(`Invalid ${name}: expected ${expected}.`);
}

export function checkObject(value: unknown, name: string): void {
  check(typeof value === 'object' && value !== null && !Array.isArray(value), name, 'an object');
}

export function checkOptionalFunction(value: unknown, name: string): void {
  check(value === undefined || typeof value === 'function', name, 'a function');
}

export function checkSignal(signal: AbortSignal | undefined): void {
  check(signal === undefined || typeof signal?.addEventListener === 'function', 'signal', 'an AbortSignal');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === 'string' ? error : 'something was thrown';
}
