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
    if (isFirst) for (const view of views.values()) view.reopen();
    conversations.set(lists.conversations);
    archived.set(lists.archived);
    setStatus('connected');
    for (const [number] of patches) views.get(number)?.state.announce();
    for (const store of [conversations, archived, status]) store.announce();
  }

  function lost(isFinal: boolean): void {
    if (isFinal || status.getSnapshot().state === 'connected') for (const view of views.values()) view.disconnected();
    showStatus(isFinal ? 'closed' : 'connecting');
  }

  function failed({ message }: ClientError): void {
    lists = { ...lists, problem: message };
    showStatus();
  }

  function showStatus(state = status.getSnapshot().state): void {
    setStatus(state);
    status.announce();
  }

  function setStatus(state: Status['state']): void {
    const problem = lists.problem ?? [...views.values()].find((view) => view.problem)?.problem;
    status.set(shareWith(status.getSnapshot(), problem ? { state, problem } : { state }));
  }

  async function open(id: string): Promise<Conversation> {
    const number = ++lastView;
    const forget = () => void (views.delete(number) && showStatus());
    const view = new View(link, { open, forget, showStatus }, id, number);
    views.set(number, view);
    await view.open().catch((error) => {
      forget();
      throw error;
    });
    return view.toConversation();
  }

  const link = new Link(source, { patched, lost, failed });
  const call = <T = void>(client: ClientCall) => link.call<T>({ client });
  const readOnly = <T>({ getSnapshot, subscribe }: Value<T>) => ({ getSnapshot, subscribe });
  return {
    conversations: readOnly(conversations),
    archived: readOnly(archived),
    status: readOnly(status),
    create: async (options) => open(await call<string>({ create: options })),
    open,
    archive: (id) => call({ archive: { id } }),
    unarchive: (id) => call({ unarchive: { id } }),
    delete: (id) => call({ delete: { id } }),
    models: () => call('models'),
    allowedModes: () => call('allowedModes'),
    close: () => link.close(),
  };
}
