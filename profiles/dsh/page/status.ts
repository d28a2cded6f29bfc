// A session's live status. DSH forwards no event of ours to the page, so one long poll serves all who show it.
import { useCallback, useSyncExternalStore } from 'react';
import type { Status } from '../src/shared.mjs';
import { callHost } from './host.js';

const RETRY_MS = 2000;

interface Watch {
  status?: Status;
  listeners: Set<() => void>;
  stop(): void;
}

const watches = new Map<string, Watch>();

export function useStatus(sessionId: string): Status | undefined {
  return useSyncExternalStore(
    useCallback((listener: () => void) => subscribe(sessionId, listener), [sessionId]),
    () => watches.get(sessionId)?.status,
  );
}

function subscribe(sessionId: string, listener: () => void): () => void {
  const watch = watches.get(sessionId) ?? startWatch(sessionId);
  watches.set(sessionId, watch);
  watch.listeners.add(listener);
  return () => {
    watch.listeners.delete(listener);
    if (watch.listeners.size > 0) return;
    watch.stop();
    watches.delete(sessionId);
  };
}

/** A browser has six connections to DSH for all of its tabs, so a hidden tab gives its own back. */
function startWatch(sessionId: string): Watch {
  let polling: AbortController | undefined;
  function restart(): void {
    polling?.abort();
    polling = new AbortController();
    if (!document.hidden) void poll(sessionId, watch, polling.signal);
  }
  const watch: Watch = {
    listeners: new Set(),
    stop() {
      document.removeEventListener('visibilitychange', restart);
      polling?.abort();
    },
  };
  document.addEventListener('visibilitychange', restart);
  restart();
  return watch;
}

async function poll(sessionId: string, watch: Watch, signal: AbortSignal): Promise<void> {
  for (let seen: string | undefined; !signal.aborted;) {
    try {
      const { version, status } = await callHost('status', { sessionId, seen }, signal);
      if (version === seen) continue;
      [seen, watch.status] = [version, status];
      for (const listener of watch.listeners) listener();
    } catch {
      // DSH itself shows that the connection is lost.
      seen = undefined;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
