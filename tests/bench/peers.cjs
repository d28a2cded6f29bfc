// Three hosts in plain JavaScript, with the shape of `clients.host`.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { readSync } = require('node:fs');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { PINNED, launcherOf, vendorOf } = require('../support/codex.cjs');

const clientInfo = { name: 'bench', version: '1' };
const TAIL = 65_536;
const launcher = launcherOf(PINNED);
const binary = join(vendorOf(PINNED), 'bin/codex');

/** `options.onNotification` gets each one parsed, and as its line. `reader.wants` can spare parsing a line. */
function plainClient({ onNotification, onRequest }, spawnServer, reader) {
  const [pending, turns] = [new Map(), new Map()];
  let child;
  let tail;
  let serial = 0;
  const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      pending.set(++serial, { resolve, reject });
      write({ id: serial, method, params });
      reader.hurry?.();
    });
  function receive(line) {
    const message = JSON.parse(line);
    const { id, result, error, method, params } = message;
    if (id === undefined) onNotification?.(message, line);
    if (method === 'item/agentMessage/delta') return turns.get(params.threadId)?.onText?.(params.delta);
    if (method === 'turn/completed') return turns.get(params.threadId)?.end(params.turn.items.at(-1)?.text);
    if (id === undefined) return;
    if (method !== undefined) return write({ id, result: onRequest(message) });
    if (error) pending.get(id).reject(new Error(error.message));
    else pending.get(id).resolve(result);
    pending.delete(id);
  }
  const follow = (threadId, onText) => new Promise((end) => turns.set(threadId, { onText, end }));
  return {
    start() {
      child = spawnServer();
      reader.read(child.stdout, receive, { pending, turns });
      tail = reader.keepTail(child.stderr);
      return request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    },
    request,
    follow,
    async openThread(cwd) {
      const threadId = (await request('thread/start', { cwd, sandbox: 'read-only' })).thread.id;
      return async (text, onText) => {
        const done = follow(threadId, onText);
        const { turn } = await request('turn/start', { threadId, input: [{ type: 'text', text }] });
        const interrupt = () => Promise.all([request('turn/interrupt', { threadId, turnId: turn.id }), done]);
        return { threadId, id: turn.id, done, interrupt };
      };
    },
    stderr: async () => tail(),
    close: () => (child.stdin.end(), reader.hurry?.(), once(child, 'close')),
  };
}

const spawnBinary =
  ({ command, codexHome }) =>
  () =>
    command ? spawn(command) : spawn(binary, ['app-server'], { env: { ...process.env, CODEX_HOME: codexHome } });

/** Takes chunks, and decodes each one's whole lines at once. */
function splitter(receive) {
  let partial = [];
  return (chunk) => {
    const end = chunk.lastIndexOf(10) + 1;
    if (end === 0) return partial.push(chunk);
    const whole = partial.length > 0 ? Buffer.concat([...partial, chunk.subarray(0, end)]) : chunk.subarray(0, end);
    partial = end < chunk.length ? [chunk.subarray(end)] : [];
    const text = whole.toString();
    for (let from = 0, to; (to = text.indexOf('\n', from)) !== -1; from = to + 1) receive(text.slice(from, to));
  };
}

function keepTailInChunks(stream) {
  const chunks = [];
  let bytes = 0;
  stream.on('data', (chunk) => {
    chunks.push(chunk);
    for (bytes += chunk.length; bytes - chunks[0].length >= TAIL;) bytes -= chunks.shift().length;
  });
  return () => Buffer.concat(chunks).subarray(-TAIL).toString();
}

/** Peer (a), what apps do today: the npm launcher, `readline` and `JSON.parse`. */
function usual(options) {
  const env = { ...process.env, CODEX_HOME: options.codexHome, ELECTRON_RUN_AS_NODE: '1' };
  const spawnLauncher = () => spawn(process.execPath, [launcher, 'app-server'], { env });
  return plainClient(options, options.command ? spawnBinary(options) : spawnLauncher, {
    read: (input, receive) => createInterface({ input }).on('line', receive),
    keepTail(stream) {
      let text = '';
      stream.on('data', (chunk) => (text = (text + chunk).slice(-TAIL)));
      return () => text;
    },
  });
}

/** Peer (b), the bare pipe: the native binary and a Buffer splitter, on Node's public API. */
function tuned(options) {
  return plainClient(options, spawnBinary(options), {
    read: (input, receive) => input.on('data', splitter(receive)),
    keepTail: keepTailInChunks,
  });
}

/**
 * Peer (c), which also paces and batches. While a stream trickles and no reply is due, it takes the pipe out of the event
 * loop, through Node's private API, and reads it from a timer. It parses only the lines that it has a use for.
 * `options.onBatch` gets each read's notifications unparsed.
 */
function best({ paceMs = 8, onBatch, ...options }) {
  const buffer = Buffer.allocUnsafe(2 ** 18);
  let handle;
  let timer;
  function hurry() {
    if (!timer) return;
    timer = void clearInterval(timer);
    handle?.readStart();
  }
  function read(input, receive, { pending, turns }) {
    let lines = [];
    let hasListeners;
    const split = splitter((line) => {
      const isNotification = line.startsWith('{"method"');
      if (isNotification && onBatch) lines.push(line);
      const isWanted = hasListeners && line.startsWith('item/agentMessage/delta"', 11);
      if (isWanted || !isNotification || line.startsWith('turn/completed"', 11)) receive(line);
    });
    const take = (chunk) => {
      hasListeners = turns.values().some(({ onText }) => onText);
      split(chunk);
      if (lines.length > 0) onBatch(lines);
      lines = [];
      return pending.size === 0 && chunk.length < 2 ** 15;
    };
    const poll = () => {
      let count = 0;
      try {
        count = readSync(handle.fd, buffer);
      } catch (error) {
        if (error.code !== 'EAGAIN') throw error;
      }
      if (count === 0 || !take(Buffer.from(buffer.subarray(0, count)))) hurry();
    };
    handle = input._handle;
    input.on('data', (chunk) => {
      if (!take(chunk) || timer) return;
      handle.readStop();
      timer = setInterval(poll, paceMs);
    });
  }
  return plainClient(options, spawnBinary(options), { read, hurry, keepTail: keepTailInChunks });
}

module.exports = { best, clientInfo, tuned, usual };
