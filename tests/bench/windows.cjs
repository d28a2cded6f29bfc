// Workloads with real windows, on the real Codex.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { CodexHost } = require('codex-host');
const { createBridge } = require('codex-host/bridge');
const { connectWindow, forkBridge, preload } = require('codex-host/electron');
const { BrowserWindow, MessageChannelMain } = require('electron');
const { interleave, longestStall, measure, settle } = require('./measure.cjs');
const { newFolder, startModel, wordsOf } = require('./model.cjs');
const peers = require('./peers.cjs');
const { below, info, timesLess } = require('./rows.cjs');
const { bridgeFile } = require('./stored.cjs');

const { clientInfo } = peers;
const FRAME_MS = 16;
const HUGE_TURN = 8_400_000;
const NAMES = Array.from({ length: 8 }, (_, thread) => `t${thread}`);
const PROMPTS = NAMES.map((name) => `work ${name}`);
const allow = () => true;

async function openWindow(script, prepare) {
  const window = new BrowserWindow({ width: 400, height: 300, webPreferences: { preload: script } });
  const page = window.webContents;
  prepare?.(window);
  await window.loadFile(join(__dirname, 'window/index.html'));
  const pid = page.getOSProcessId();
  return {
    page,
    run: (name, ...args) => page.executeJavaScript(`${name}(...${JSON.stringify(args)})`),
    cpuMs: () => Number.parseInt(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, 'utf8')) / 1e6,
    close: () => window.destroy(),
  };
}

const bridges = {
  inMain({ codexHome, file }) {
    const host = new CodexHost({ clientInfo, codexHome });
    return { ...createBridge(host, { file, allow }), close: () => host.close() };
  },
  inUtility: (places) =>
    forkBridge(join(__dirname, 'window/utility.cjs'), { allow, functions: { places: () => places } }),
};

/** Two windows show all of the conversations, and a third shows none. */
const withHost = (makeBridge) => async (codexHome) => {
  const cwd = newFolder();
  const bridge = makeBridge({ codexHome, file: join(cwd, 'conversations.json') });
  const windows = await Promise.all([0, 1, 2].map(() => openWindow(preload, (one) => connectWindow(bridge, one))));
  await windows[1].run('withHost.open', await windows[0].run('withHost.create', cwd, NAMES.length));
  await windows[2].run('withHost.open', []);
  const play = () => Promise.all([windows[0].run('withHost.answers', PROMPTS), windows[1].run('withHost.answers')]);
  return { windows, play, close: () => bridge.close() };
};

/** `forward` is given the two pages, and returns the peer's options that send notifications there. */
const withPeer = (make, forward) => async (codexHome) => {
  const windows = await Promise.all([0, 1, 2].map(() => openWindow(join(__dirname, 'window/peer-preload.cjs'))));
  const [cwd, shown] = [newFolder(), windows.slice(0, 2)];
  const peer = make({ codexHome, ...forward(shown.map(({ page }) => page)) });
  await peer.start();
  const threads = [];
  while (threads.length < NAMES.length) threads.push(await peer.openThread(cwd));
  const play = () => {
    const answers = Promise.all(shown.map(({ run }) => run('withPeer.answers', NAMES.length)));
    return Promise.all(threads.map((startTurn, index) => startTurn(PROMPTS[index]))).then(() => answers);
  };
  return { windows, play, close: () => peer.close() };
};

function throughPorts(pages) {
  const ports = pages.map((page) => {
    const { port1, port2 } = new MessageChannelMain();
    page.postMessage('port', null, [port2]);
    return port1;
  });
  return (lines) => {
    const batch = `[${lines.join()}]`;
    for (const port of ports) port.postMessage(batch);
  };
}

const scenes = {
  host: withHost(bridges.inMain),
  utility: withHost(bridges.inUtility),
  usual: withPeer(peers.usual, (pages) => ({
    onNotification: (notification) => pages.forEach((page) => page.send('notification', notification)),
  })),
  tuned: withPeer(peers.tuned, (pages) => {
    const [post, lines] = [throughPorts(pages), []];
    return { onNotification: (_, line) => lines.push(line) === 1 && setTimeout(() => post(lines.splice(0)), FRAME_MS) };
  }),
  best: withPeer(peers.best, (pages) => ({ paceMs: FRAME_MS, onBatch: throughPorts(pages) })),
};

const playWith = (model, meter) => async (makeScene) => {
  const { windows, play, close } = await makeScene(model.newHome());
  await settle();
  const before = windows.map(({ cpuMs }) => cpuMs());
  const { value, ...figures } = await meter(play);
  const [, windowMs, unshownMs] = windows.map(({ cpuMs }, index) => cpuMs() - before[index]);
  for (const answers of value) {
    assert.deepEqual(
      answers.toSorted(),
      NAMES.map((name) => wordsOf(name, 310).join('')),
    );
  }
  windows.forEach((window) => window.close());
  await close();
  return { ...figures, windowMs, unshownMs };
};

/** Codex gives these four turns in one reply of over 32 MiB. */
async function storeHugeConversation(codexHome) {
  await using host = new CodexHost({ clientInfo, codexHome });
  const thread = await host.startThread({ cwd: newFolder() });
  for (let turn = 0; turn < 4; turn++) await (await thread.startTurn(`letters ${HUGE_TURN}`)).result;
  return thread.binding;
}

module.exports = {
  async windows() {
    using model = await startModel();
    const { cpuMs, windowMs, unshownMs } = await interleave(scenes, 5, playWith(model, measure));
    const { utility, ...inMain } = cpuMs;
    return [
      timesLess(
        '8 turns shown in two windows, host in a utility process: main thread, ms',
        { ...inMain, host: utility },
        { usual: 30 },
      ),
      timesLess('The same, host in the main process: main thread, ms', inMain, { usual: 3, best: 1 }),
      timesLess("A window's own thread, ms", windowMs, { usual: 2 }),
      info('A third window, which lists the conversations and shows none, ms', unshownMs),
    ];
  },

  async 'utility process'() {
    using model = await startModel();
    const beforeAndDuring = async (play) => ({
      idleMs: (await longestStall(() => sleep(6000))).stallMs,
      ...(await longestStall(play)),
    });
    const streaming = await interleave({ host: scenes.utility }, 5, playWith(model, beforeAndDuring));
    const codexHome = model.newHome();
    const binding = await storeHugeConversation(codexHome);
    const huge = await interleave({ host: bridges.inUtility }, 3, async (makeBridge) => {
      const bridge = makeBridge({ codexHome, file: bridgeFile(binding) });
      const window = await openWindow(preload, (one) => connectWindow(bridge, one));
      await window.run('withHost.open', []);
      await settle();
      const { value, stallMs } = await longestStall(() => window.run('withHost.open', ['stored']));
      assert.deepEqual(value, Array(4).fill(HUGE_TURN));
      window.close();
      return bridge.close().then(() => ({ stallMs }));
    });
    return [
      below('Host in a utility process: longest main-thread stall in the 8 turns, ms', streaming.stallMs, 1),
      below('The same while a window opens a 32 MiB history, ms', huge.stallMs, 1),
      info('The same while nothing happens, ms', streaming.idleMs),
    ];
  },
};
