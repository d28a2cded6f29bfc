import type { Channel } from './channel.js';
import { checkObject } from './errors.js';
import type { RequestOptions } from './types/host.js';

export async function request<T>(
  channel: Channel,
  thread: number,
  method: string,
  params: unknown,
  given: RequestOptions = {},
): Promise<T> {
  checkObject(given, 'options');
  const { signal, ...options } = given;
  return channel.call('request', { method, params, options }, { thread, signal }) as Promise<T>;
}
