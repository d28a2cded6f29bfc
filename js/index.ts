/// <reference lib="esnext.disposable" preserve="true" />
export { CodexHostError, type ErrorCode } from './errors.js';
export { CodexHost } from './host.js';
export type * from './types/approvals.js';
export type * from './types/diagnostics.js';
export type * from './types/host.js';
export type * from './types/threads.js';
