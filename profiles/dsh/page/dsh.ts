// The part of DSH's page that we use.
import type { ReactNode } from 'react';
import type { Translate } from './words.js';

export interface Context {
  effect(setUp: () => () => void): void;
  inject(services: string[], use: (ctx: Context) => void): void;
  get(service: 'modelDirectories'): { directoryFor(sessionId: string): ModelDirectory } | undefined;
  connection: {
    rpc: {
      call(
        channel: string,
        endpoint: string,
        payload: object,
        signal?: AbortSignal,
      ): Promise<{ ok: true; value: unknown } | { ok: false; error: { message: string } }>;
    };
  };
  locale: { register(namespace: string, dictionaries: object): () => void };
  slots: {
    /** Waits until the slot exists. */
    inject(name: string, register: () => () => void): () => void;
    register(options: SlotOptions, component: Component): () => void;
  };
  uiConversation: { events: { register(definition: object): void } };
}

/** Each slot gives its own props. */
export type Component = (props: never) => ReactNode;

export interface SlotOptions {
  name: string;
  locale?: string;
  id?: string;
  key?: string;
  /** The lowest is shown, and a stock entry has 0 or more. */
  priority?: number;
  select?(owner: never): unknown;
}

/** What every component in a session's slot is given. */
export interface SessionProps {
  sessionId: string;
  t: Translate;
  useProjection<Value>(key: string): Value | undefined;
  useSession<Value>(select: (session: { running: boolean }) => Value): Value;
}

/** What a session's model picker and `/model` list. */
export interface ModelDirectory {
  store: {
    getSnapshot(): { groups: { id: string }[]; failures: { id: string }[] };
    set(state: object): void;
    subscribe(listener: () => void): () => void;
  };
  load(): Promise<unknown>;
}

/** One of DSH's approval requests, which waits for this page. */
export interface PendingInteraction {
  kind: string;
  key: string;
  callId?: string;
  reason?: string;
  answer(outcome: 'allowed-once' | 'rejected'): Promise<void>;
}
