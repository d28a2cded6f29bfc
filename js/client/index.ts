// Runs in a page: no Node, and no dependencies.
import type { ClientCall } from '../core.js';
import { View } from './conversation.js';
import { ClientError } from './errors.js';
import { Link } from './link.js';
import type { BridgeMessage } from './messages.js';
import { applyPatch, shareWith } from './patch.js';
import { type Port, isPort } from './port.js';
import { preloadedPort } from './preloaded-port.js';
import { Value } from './store.js';
import type { Client, Conversation, ConversationRow, Status } from './types.js';

export { ClientError } from './errors.js';
export type { Port } from './port.js';
export type * from './types.js';

interface Lists {
  conversations: ConversationRow[];
  archived: ConversationRow[];
  problem?: string;
}

/**
 * Without an argument, it takes its port from `codex-host/preload`. With that or with a function, it gets a new port
 * whenever one closes, and its conversations go on.
 */
export function connect(source: Port | (() => Port | Promise<Port>) = preloadedPort): Client {
  if (source === preloadedPort && !('document' in globalThis)) {
    throw new ClientError('INVALID_ARGUMENT', 'Outside a page, connect() needs a MessagePort.');
  }
  if (typeof source !== 'function' && !isPort(source)) {
    throw new ClientError('INVALID_ARGUMENT', 'Invalid port: expected a MessagePort, or a function that gives one.');
  }
  let lists: Lists = { conversations: [], archived: [] };
  let lastView = 0;
  const [conversations, archived] = [new Value(lists.conversations), new Value(lists.archived)];
  const status = new Value<Status>({ state: 'connecting' });
  const views = new Map<number, View>();

  function patched(patches: BridgeMessage['patches'], isFirst: boolean): void {
    if (isFirst) lists = { conversations: lists.conversations, archived: lists.archived };
    for (const [number, patch] of patches) {
      if (number === 0) lists = applyPatch(lists, patch);
      else views.get(number)?.apply(patch);
    }
    // A view that cannot be opened again keeps what it shows, and its next call tries once more.
    if (isFirst) for (const view of views.values()) view.open().catch(showProblem);
    conversations.set(lists.conversations);
    archived.set(lists.archived);
    setStatus('connected');
    for (const [number] of patches) views.get(number)?.state.announce();
    for (const store of [conversations, archived, status]) store.announce();
  }

  function lost(isFinal: boolean): void {
    if (status.getSnapshot().state === 'connected') for (const view of views.values()) view.disconnected();
    setStatus(isFinal ? 'closed' : 'connecting');
    status.announce();
  }

  function showProblem({ code, message }: ClientError): void {
    if (code === 'DISCONNECTED' || code === 'CLOSED') return;
    lists = { ...lists, problem: message };
    setStatus(status.getSnapshot().state);
    status.announce();
  }

  function setStatus(state: Status['state']): void {
    status.set(shareWith(status.getSnapshot(), lists.problem ? { state, problem: lists.problem } : { state }));
  }

  async function open(id: string): Promise<Conversation> {
    const number = ++lastView;
    const [view, forget] = [new View(link, id, number), () => void views.delete(number)];
    views.set(number, view);
    await view.open().catch((error) => {
      forget();
      throw error;
    });
    return view.toConversation({ open, forget });
  }

  const link = new Link(source, { patched, lost, failed: showProblem });
  const call = <T = void>(client: ClientCall) => link.call<T>({ client });
  const readOnly = <T>({ getSnapshot, subscribe }: Value<T>) => ({ getSnapshot, subscribe });
  return {
    conversations: readOnly(conversations),
    archived: readOnly(archived),
    status: readOnly(status),
    create: async (options) => open(await call<string>({ create: options })),
    open,
    unarchive: (id) => call({ unarchive: { id } }),
    delete: (id) => call({ delete: { id } }),
    models: () => call('models'),
    allowedModes: () => call('allowedModes'),
    close: () => link.close(),
  };
}
