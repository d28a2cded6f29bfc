// Workloads on the real Codex, and on the guardian.
const assert = require('node:assert/strict');
const { mkdtempSync, readFileSync, readdirSync, statSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { pause, startModelStub, text, writeCodexConfig } = require('codex-host/testing');
const clients = require('./clients.cjs');
const { field, interleave, longestStall, measure } = require('./measure.cjs');
const { atMost, below, info, timesLess } = require('./rows.cjs');

const HANDSHAKE = `read line; echo '{"id":1,"result":{}}'`;
const WORDS = 50;

function newHome(url = 'http://127.0.0.1:9') {
  const codexHome = mkdtempSync(join(process.env.BENCH_FOLDER, 'home-'));
  writeCodexConfig(codexHome, url);
  return codexHome;
}

/** On a thread of its own, so that its work is not counted. It repeats the prompt, word by word. */
async function startModel() {
  const script = `const { parentPort, workerData } = require('node:worker_threads');
    const { startModelStub, text } = require(workerData);
    const fallback = ({ body }) => text(Array(${WORDS}).fill(body.input.at(-1).content[0].text), { gapMs: 2 });
    const stub = startModelStub([], { fallback });
    stub.then(({ url, requests }) => { parentPort.postMessage(url); setInterval(() => (requests.length = 0), 500); });`;
  const worker = new Worker(script, { eval: true, workerData: require.resolve('codex-host/testing') });
  return { url: await new Promise((resolve) => worker.once('message', resolve)), close: () => worker.terminate() };
}

module.exports = {
  async start() {
    const codexHome = newHome();
    const trial = (meter) => async (make) => {
      const client = make({ codexHome });
      const result = await meter(client.start);
      await client.close();
      return result;
    };
    await interleave(clients, 1, trial(measure));
    const { wallMs } = await interleave(clients, 21, trial(measure));
    const { stallMs } = await interleave(clients, 11, trial(longestStall));
    return [
      timesLess('Start until the handshake is done, ms', wallMs, { usual: 2.5 }),
      atMost('Start against the bare binary, ms', wallMs, { plus: 15 }),
      below('JS thread held by a start, ms at a stretch', stallMs, 1),
    ];
  },

  async stop() {
    const lateness = (script, graceMs, due) => async (make) => {
      const client = make({ launch: { command: 'sh', args: ['-c', script] }, graceMs });
      await client.start();
      const { value, wallMs } = await measure(client.close);
      assert.deepEqual([value.treeEmpty, value.forced], [true, due > 0]);
      return { ms: wallMs - due };
    };
    const host = { host: clients.host };
    const graceful = await interleave(host, 11, lateness(`setsid sleep 30 & ${HANDSHAKE}; cat >/dev/null`, 3000, 0));
    const forced = await interleave(
      host,
      11,
      lateness(`trap '' TERM; setsid sleep 30 & ${HANDSHAKE}; sleep 30`, 200, 200),
    );
    return [
      below('Stop: close() of a server that leaves a daemon, ms', graceful.ms, 25),
      below('Stop: time beyond graceMs, ms', forced.ms, 25),
    ];
  },

  async interrupt() {
    const model = await startModelStub([], { fallback: [text('hm'), pause()] });
    const interrupts = {};
    const opened = Object.entries(clients).map(([name, make]) => [name, make({ codexHome: newHome(model.url) })]);
    for (const [name, client] of opened) {
      await client.start();
      const startTurn = await client.openThread(process.env.BENCH_FOLDER);
      interrupts[name] = async () => {
        let turn;
        await new Promise((onText) => (turn = startTurn('go', onText)));
        return measure((await turn).interrupt);
      };
    }
    const { wallMs } = await interleave(interrupts, 21, (interrupt) => interrupt());
    await Promise.all([model, ...opened.map(([, client]) => client)].map((part) => part.close()));
    return [atMost('interrupt() with nothing to end, against a bare turn/interrupt, ms', wallMs, { plus: 10 })];
  },

  async idle() {
    const client = clients.host({ codexHome: newHome() });
    await client.openThread('/');
    const guardians = (await client.host.inspect()).processes.slice(0, 2).map(({ pid }) => `/proc/${pid}`);
    await sleep(3000);
    const tasks = readdirSync('/proc/self/task').map((task) => `/proc/self/task/${task}`);
    const own = tasks.filter((task) => readFileSync(`${task}/comm`, 'utf8').startsWith('codex-host'));
    assert.ok(own.length > 0 && guardians.length === 2);
    const switches = () =>
      [...own, ...guardians].reduce((sum, path) => sum + field(`${path}/status`, 'voluntary_ctxt_switches'), 0);
    const before = switches();
    await sleep(5000);
    const addon = join(
      require.resolve('codex-host/package.json'),
      `../prebuilds/linux-${process.arch}/codex-host.node`,
    );
    const rows = [
      below('Idle: wake-ups of the addon and guardians in 5 s', { host: switches() - before }, 1),
      below(
        'Idle: both guardians, MiB PSS',
        { host: guardians.reduce((sum, path) => sum + field(`${path}/smaps_rollup`, 'Pss'), 0) / 1024 },
        2,
      ),
      below("Idle: the addon's threads", { host: own.length }, 3),
      below('The addon on disk, MiB', { host: statSync(addon).size / 2 ** 20 }, 5),
    ];
    await client.close();
    return rows;
  },

  async 'real Codex'() {
    const model = await startModel();
    const { wallMs, cpuMs } = await interleave(clients, 3, async (make) => {
      const client = make({ codexHome: newHome(model.url) });
      await client.start();
      async function converse(_, thread) {
        const startTurn = await client.openThread(process.env.BENCH_FOLDER);
        for (let turn = 0; turn < 10; turn++) {
          let answer = '';
          await (
            await startTurn(`${thread}.${turn} `, (text) => (answer += text))
          ).done;
          assert.equal(answer, `${thread}.${turn} `.repeat(WORDS));
        }
      }
      const result = await measure(() => Promise.all(Array.from({ length: 32 }, converse)));
      await client.close();
      return result;
    });
    await model.close();
    return [info('Real Codex, 32 threads of 10 turns: wall, ms', wallMs), info('Real Codex: JS CPU, ms', cpuMs)];
  },
};
