// Three clients with one shape: `start`, `request`, `openThread`, `stderr` and `close`.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { CodexHost } = require('codex-host');
const { PINNED, launcherOf, vendorOf } = require('../support/codex.cjs');

const clientInfo = { name: 'bench', version: '1' };
const TAIL = 65_536;
const launcher = launcherOf(PINNED);
const binary = join(vendorOf(PINNED), 'bin/codex');

/** codex-host, through its public API. With no `command`, each client starts the real Codex. */
function host({ command, codexHome, ...options }) {
  const host = new CodexHost({ clientInfo, codexHome, ...(command && { launch: { command } }), ...options });
  return {
    host,
    start: () => host.start(),
    request: (method, params) => host.request(method, params, { unchecked: true }),
    async openThread(cwd) {
      const thread = await host.startThread({ cwd, mode: 'read-only' });
      return async (prompt, onText) => {
        const turn = await thread.startTurn(prompt);
        const follow = async () => {
          for await (const { method, params } of turn) if (method === 'item/agentMessage/delta') onText(params.delta);
        };
        return { done: follow(), interrupt: () => turn.interrupt() };
      };
    },
    stderr: async () => (await host.inspect()).stderr,
    close: () => host.close(),
  };
}

function plainClient(spawnServer, readLines, keepTail) {
  const [pending, turns] = [new Map(), new Map()];
  let child;
  let tail;
  let serial = 0;
  const request = (method, params) =>
    new Promise((resolve) => {
      pending.set(++serial, resolve);
      child.stdin.write(`${JSON.stringify({ id: serial, method, params })}\n`);
    });
  function receive(line) {
    const { id, result, method, params } = JSON.parse(line);
    if (method === 'item/agentMessage/delta') return turns.get(params.threadId).onText(params.delta);
    if (method === 'turn/completed') return turns.get(params.threadId).end();
    if (method !== undefined) return;
    pending.get(id)(result);
    pending.delete(id);
  }
  return {
    start() {
      child = spawnServer();
      readLines(child.stdout, receive);
      tail = keepTail(child.stderr);
      return request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    },
    request,
    async openThread(cwd) {
      const threadId = (await request('thread/start', { cwd, sandbox: 'read-only' })).thread.id;
      return async (text, onText) => {
        const done = new Promise((end) => turns.set(threadId, { onText, end }));
        const { turn } = await request('turn/start', { threadId, input: [{ type: 'text', text }] });
        const interrupt = () => Promise.all([request('turn/interrupt', { threadId, turnId: turn.id }), done]);
        return { threadId, id: turn.id, done, interrupt };
      };
    },
    stderr: async () => tail(),
    close: () => (child.stdin.end(), once(child, 'close')),
  };
}

/** Peer (a), what apps do today: the npm launcher, `readline` and `JSON.parse`. */
function usual({ command, codexHome }) {
  const env = { ...process.env, CODEX_HOME: codexHome, ELECTRON_RUN_AS_NODE: '1' };
  return plainClient(
    () => (command ? spawn(command) : spawn(process.execPath, [launcher, 'app-server'], { env })),
    (input, receive) => createInterface({ input }).on('line', receive),
    (stream) => {
      let text = '';
      stream.on('data', (chunk) => (text = (text + chunk).slice(-TAIL)));
      return () => text;
    },
  );
}

/** Peer (b), the best JavaScript on Node's public API: the native binary, and each chunk's whole lines decoded at once. */
function tuned({ command, codexHome }) {
  return plainClient(
    () =>
      command ? spawn(command) : spawn(binary, ['app-server'], { env: { ...process.env, CODEX_HOME: codexHome } }),
    (input, receive) => {
      let partial = [];
      input.on('data', (chunk) => {
        const end = chunk.lastIndexOf(10) + 1;
        if (end === 0) return partial.push(chunk);
        const whole = partial.length > 0 ? Buffer.concat([...partial, chunk.subarray(0, end)]) : chunk.subarray(0, end);
        partial = end < chunk.length ? [chunk.subarray(end)] : [];
        const text = whole.toString();
        for (let from = 0, to; (to = text.indexOf('\n', from)) !== -1; from = to + 1) receive(text.slice(from, to));
      });
    },
    (stream) => {
      const chunks = [];
      let bytes = 0;
      stream.on('data', (chunk) => {
        chunks.push(chunk);
        for (bytes += chunk.length; bytes - chunks[0].length >= TAIL;) bytes -= chunks.shift().length;
      });
      return () => Buffer.concat(chunks).subarray(-TAIL).toString();
    },
  );
}

module.exports = { host, usual, tuned };
