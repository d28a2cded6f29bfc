/// <reference lib="esnext.disposable" preserve="true" />
export type { ErrorCode } from './core.js';
export { CodexHostError } from './errors.js';
export { CodexHost } from './host.js';
export type * from './types/approvals.js';
export type * from './types/diagnostics.js';
export type * from './types/host.js';
export type * from './types/threads.js';

/**
 * DSH serves a package's browser side only if a row loads the package's root as a plugin, and a plugin needs this.
 * @internal
 */
export function apply(): void {}
