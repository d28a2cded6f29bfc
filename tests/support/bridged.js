// A bridge on the real Codex, and windows on real message ports.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBridge } from 'codex-host/bridge';
import { connect } from 'codex-host/client';
import { text } from 'codex-host/testing';
import { onTestFinished } from 'vitest';
import { killIfRunning } from './processes.js';
import { real } from './real.js';

/** Resolves with the first snapshot that `holds` for. */
export function when(store, holds) {
  return new Promise((resolve) => {
    const look = () => holds(store.getSnapshot()) && (unsubscribe(), resolve(store.getSnapshot()));
    const unsubscribe = store.subscribe(look);
    look();
  });
}

export const idle = (conversation) => when(conversation, ({ isBusy }) => !isBusy);
export const lastItem = ({ turns }) => turns.at(-1)?.items.at(-1);
export const promptsOf = ({ turns }) => turns.map(({ items }) => items[0]?.content?.[0].text);
export const numbers = (from, until) => Array.from({ length: until - from }, (_, index) => String(from + index));
export const storedIn = (file) => JSON.parse(readFileSync(file, 'utf8')).conversations;

/** One whole turn. */
export async function say(conversation, words, options) {
  await conversation.send(words, options);
  return idle(conversation);
}

/** A port to the bridge that notes what crosses it, and that can stop reading as a frozen page does. */
export function portTo(bridge) {
  const { port1, port2 } = new MessageChannel();
  bridge.attach(port1);
  onTestFinished(() => port2.close());
  const [received, held, listeners] = [[], [], { message: [], close: [] }];
  let isStalled = false;
  const deliver = (data) => listeners.message.forEach((listener) => listener({ data }));
  port2.on('message', (data) => (received.push(data), isStalled ? held.push(data) : deliver(data)));
  port2.on('close', () => listeners.close.forEach((listener) => listener()));
  return {
    received,
    held,
    on: (event, listener) => listeners[event].push(listener),
    postMessage: (message) => port2.postMessage(message),
    close: () => port2.close(),
    stall: () => void (isStalled = true),
    resume() {
      isStalled = false;
      held.splice(0).forEach(deliver);
    },
  };
}

export function windowOn(bridge) {
  const port = portTo(bridge);
  return Object.assign(connect(port), { port });
}

export async function bridged({ bridge: bridgeOptions, ...options } = {}) {
  const parts = await real({ fallback: text('ok'), ...options });
  const [file, asked, problems] = [join(parts.base, 'data/conversations.json'), [], []];
  const launch = (host = parts.newHost(), more = {}) => {
    const allow = (request) => (asked.push(request), true);
    const bridge = createBridge(host, { file, allow, onProblem: (it) => problems.push(it), ...bridgeOptions, ...more });
    return { host, bridge, window: () => windowOn(bridge) };
  };
  const app = launch(parts.host);
  return {
    ...parts,
    ...app,
    file,
    asked,
    problems,
    launch,
    create: (more) => app.window().create({ cwd: parts.cwd, ...more }),
    crash: async (host = parts.host) => killIfRunning((await host.start()).pid),
    boundThreads: async (host = parts.host) => (await host.inspect()).threads,
  };
}
