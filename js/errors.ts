import type { ExitReport } from './types/diagnostics.js';

export type ErrorCode =
  | 'INVALID_ARGUMENT'
  | 'LAUNCH_FAILED'
  | 'UNSUPPORTED_VERSION'
  | 'LOGIN_REQUIRED'
  | 'TIMEOUT'
  | 'CLOSED'
  | 'SERVER_EXITED'
  | 'SERVER_ERROR'
  | 'MESSAGE_TOO_LARGE'
  | 'CONSUMER_TOO_SLOW'
  | 'RESERVED_METHOD'
  | 'THREAD_BOUND'
  | 'THREAD_LOCKED'
  | 'THREAD_NOT_FOUND'
  | 'THREAD_RELEASED'
  | 'TURN_ACTIVE'
  | 'TURN_ENDED'
  | 'PERMISSION_MISMATCH'
  | 'OVERLOADED'
  | 'INTERNAL';

export type ErrorFields = Pick<CodexHostError, 'code' | 'message' | 'exit' | 'rpc'>;

/** The message says what happened and what to do about it. */
export class CodexHostError extends Error {
  override name = 'CodexHostError';
  code: ErrorCode;
  /** When the server's end caused this. */
  declare exit?: ExitReport;
  /** When the server's refusal caused this. */
  declare rpc?: { code: number; message: string; data?: unknown };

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
