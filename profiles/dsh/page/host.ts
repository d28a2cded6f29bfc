// Calls to our routes on the Host. They go through DSH's connection, which has the login and also works in Desktop.
import { ROUTE_PREFIX, type Routes } from '../src/shared.mjs';
import type { Context } from './dsh.js';

let connection: Context['connection'];

export function connectTo(ctx: Context): void {
  connection = ctx.connection;
}

export async function callHost<Name extends keyof Routes>(
  name: Name,
  request: Parameters<Routes[Name]>[0],
  signal?: AbortSignal,
): Promise<ReturnType<Routes[Name]>> {
  const result = await connection.rpc.call('/api', ROUTE_PREFIX + name, request, signal);
  if (!result.ok) throw new Error(result.error.message);
  return result.value as ReturnType<Routes[Name]>;
}
