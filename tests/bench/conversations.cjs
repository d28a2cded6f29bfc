// Workloads through a bridge and its client, on the real Codex.
const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { appendFileSync, mkdtempSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { CodexHost } = require('codex-host');
const { createBridge } = require('codex-host/bridge');
const { connect } = require('codex-host/client');
const { exec, startModelStub, text, writeCodexConfig } = require('codex-host/testing');
const clients = require('./clients.cjs');
const { interleave, measure } = require('./measure.cjs');
const { below, info } = require('./rows.cjs');

const clientInfo = { name: 'bench', version: '1' };
const PAGE = 25;

/** Two real turns, and then copies of the second in Codex's own file. Running them all would take many minutes. */
async function storeConversation(codexHome, turns) {
  const host = new CodexHost({ clientInfo, codexHome });
  const thread = await host.startThread({ cwd: process.env.BENCH_FOLDER });
  const run = async () => (await (await thread.startTurn('Look at the project.')).result).binding;
  await run();
  const { path } = (await thread.request('thread/read')).thread;
  const binding = await run();
  await thread.release();

  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  const second = lines.slice(lines.findIndex((line) => line.includes(binding.turnId))).map((line) => JSON.parse(line));
  let { ordinal } = second.at(-1);
  for (let turn = 2; turn < turns; turn++) {
    const copy = second.map((line) => `${JSON.stringify({ ...line, ordinal: ++ordinal })}\n`).join('');
    appendFileSync(path, copy.replaceAll(binding.turnId, randomUUID()));
  }
  // Codex indexes what is new in the file when it next writes to it.
  await (
    await (await host.resumeThread(binding, { mode: 'read-only' })).startTurn('The last one.')
  ).result;
  await host.close();
  return binding;
}

async function openThroughBridge(codexHome, binding) {
  const host = new CodexHost({ clientInfo, codexHome });
  const file = join(mkdtempSync(join(process.env.BENCH_FOLDER, 'app-')), 'conversations.json');
  writeFileSync(file, JSON.stringify({ v: 1, conversations: [{ id: 'long', cwd: binding.cwd, binding }] }));
  const { port1, port2 } = new MessageChannel();
  createBridge(host, { file, allow: () => false }).attach(port1);
  const client = connect(port2);
  await host.start();
  const { value: conversation, wallMs } = await measure(() => client.open('long'));
  assert.equal(conversation.getSnapshot().turns.length, PAGE);
  return { wallMs, conversation, close: () => host.close() };
}

/** The same steps through a page's client, and as bare requests. */
const callers = {
  async host(codexHome, cwd) {
    const host = new CodexHost({ clientInfo, codexHome });
    const { port1, port2 } = new MessageChannel();
    createBridge(host, { file: join(cwd, 'conversations.json'), allow: () => true }).attach(port1);
    const client = connect(port2);
    await host.start();
    let conversation;
    const ended = (done) => conversation.subscribe(() => conversation.getSnapshot().isBusy || done());
    return {
      create: async () => (conversation = await client.create({ cwd, mode: 'read-only' })),
      turn: () => conversation.send('Hello.').then(() => conversation.getSnapshot().isBusy && new Promise(ended)),
      rename: () => conversation.rename('A name'),
      fork: () => conversation.fork(),
      revert: () => conversation.revert(conversation.getSnapshot().turns.at(-1).id),
      close: () => host.close(),
    };
  },
  async tuned(codexHome, cwd) {
    const peer = clients.tuned({ codexHome });
    await peer.start();
    let startTurn;
    let latest;
    const read = (threadId) => peer.request('thread/turns/list', { threadId, limit: PAGE, itemsView: 'full' });
    return {
      create: async () => (startTurn = await peer.openThread(cwd)),
      turn: async () => (latest = await startTurn('Hello.', () => {})).done,
      rename: () => peer.request('thread/name/set', { threadId: latest.threadId, name: 'A name' }),
      fork: async () => read((await peer.request('thread/fork', { threadId: latest.threadId })).thread.id),
      revert: () => peer.request('thread/revert', { threadId: latest.threadId, beforeTurnId: latest.id }),
      close: () => peer.close(),
    };
  },
};

module.exports = {
  async client() {
    await using model = await startModelStub([], { fallback: text('Hello.') });
    const steps = { 'create()': 'create', 'first turn': 'turn', 'later turn': 'turn' };
    Object.assign(steps, { 'rename()': 'rename', 'fork()': 'fork', 'revert()': 'revert' });
    const times = await interleave(callers, 11, async (begin) => {
      const [codexHome, cwd] = ['home-', 'app-'].map((name) => mkdtempSync(join(process.env.BENCH_FOLDER, name)));
      writeCodexConfig(codexHome, model.url);
      const [caller, figures] = [await begin(codexHome, cwd), {}];
      for (const [name, step] of Object.entries(steps)) figures[name] = (await measure(caller[step])).wallMs;
      return caller.close().then(() => figures);
    });
    return Object.entries(times).map(([name, figures]) =>
      info(`A window's ${name}, against bare requests, ms`, figures),
    );
  },

  async history() {
    const reply = ({ body }) => (body.input.at(-1).output ? text('word '.repeat(200)) : exec('seq 200'));
    await using model = await startModelStub([], { fallback: reply });
    const codexHome = mkdtempSync(join(process.env.BENCH_FOLDER, 'home-'));
    writeCodexConfig(codexHome, model.url);
    const times = [];
    for (const turns of [50, 2000]) {
      const binding = await storeConversation(codexHome, turns - 1);
      const whole = await openThroughBridge(codexHome, binding);
      while (whole.conversation.getSnapshot().hasEarlier) await whole.conversation.loadEarlier();
      assert.equal(whole.conversation.getSnapshot().turns.length, turns);
      await whole.close();

      const { wallMs } = await interleave({ host: undefined, tuned: clients.tuned }, 11, async (makePeer) => {
        if (!makePeer) {
          const { wallMs, close } = await openThroughBridge(codexHome, binding);
          return close().then(() => ({ wallMs }));
        }
        const peer = makePeer({ codexHome });
        await peer.start();
        const params = { threadId: binding.threadId, limit: PAGE, itemsView: 'full' };
        const { wallMs } = await measure(() => peer.request('thread/turns/list', params));
        return peer.close().then(() => ({ wallMs }));
      });
      times.push(wallMs);
    }
    return [
      info('A window opens 50 turns, against a bare thread/turns/list, ms', times[0]),
      info('A window opens 2,000 turns, ms', times[1]),
      below('Opening 2,000 turns, as a multiple of opening 50', { host: times[1].host / times[0].host }, 1.5),
    ];
  },
};
