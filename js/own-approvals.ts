// The app's own tools, through the same broker as Codex's.
import type { Channel } from './channel.js';
import { type Prompts, chainOf } from './prompts.js';
import { check, checkObject, checkOptionalFunction, checkSignal } from './errors.js';
import { toJson, wellFormed } from './json.js';
import type { ApprovalCache, OwnApprovalOptions, OwnApprovalResult } from './types/approvals.js';

const caches = new WeakMap<ApprovalCache, { channel: Channel; key: number }>();

export function createApprovalCache(channel: Channel): ApprovalCache {
  const key = channel.newKey();
  // Only a closed host refuses these, and it refuses every use of the cache as well.
  channel.call('openCache', null, { key }).catch(() => {});
  const close = () => void channel.call('closeCache', key).catch(() => {});
  const cache = { close, [Symbol.dispose]: close };
  caches.set(cache, { channel, key });
  return cache;
}

export async function requestApproval(channel: Channel, prompts: Prompts, options: OwnApprovalOptions) {
  checkObject(options, 'options');
  const { onApproval, signal, cache, cacheKeys, persistAmendment = refuseToPersist } = options;
  checkOptionalFunction(persistAmendment, 'persistAmendment');
  checkSignal(signal);
  const known = cache && caches.get(cache);
  check(cache === undefined || known?.channel === channel, 'cache', "one from this host's createApprovalCache()");
  const rawJson = 'rawJson' in options ? wellFormed(options.rawJson) : toJson(options.params, { refuseRounded: true });
  if (signal?.aborted) return { decision: 'cancel', source: 'withdrawn' } satisfies OwnApprovalResult;

  const key = channel.newKey();
  const withdraw = () => channel.cancel(key);
  prompts.handlers.set(key, {
    approval: chainOf(onApproval),
    persistAmendment: async (prefix: string[]) => void (await persistAmendment(prefix)),
  });
  signal?.addEventListener('abort', withdraw);
  try {
    return await channel.call('requestApproval', { rawJson, cache: known?.key, cacheKeys }, { key });
  } finally {
    signal?.removeEventListener('abort', withdraw);
    prompts.handlers.delete(key);
  }
}

function refuseToPersist(): never {
  throw new Error('no persistAmendment was given');
}
