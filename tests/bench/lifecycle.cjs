// Workloads on the real Codex, and on the guardian.
const assert = require('node:assert/strict');
const { readFileSync, readdirSync, statSync } = require('node:fs');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { best: _, ...clients } = require('./clients.cjs');
const { field, interleave, longestStall, measure } = require('./measure.cjs');
const { newHome, startModel } = require('./model.cjs');
const { atMost, below, timesLess } = require('./rows.cjs');

const HANDSHAKE = `read line; echo '{"id":1,"result":{}}'`;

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
    using model = await startModel();
    const interrupts = {};
    const opened = Object.entries(clients).map(([name, make]) => [name, make({ codexHome: model.newHome() })]);
    for (const [name, client] of opened) {
      await client.start();
      const startTurn = await client.openThread(process.env.BENCH_FOLDER);
      interrupts[name] = async () => {
        let turn;
        await new Promise((onText) => (turn = startTurn('hold', onText)));
        return measure((await turn).interrupt);
      };
    }
    const { wallMs } = await interleave(interrupts, 21, (interrupt) => interrupt());
    await Promise.all(opened.map(([, client]) => client.close()));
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
};
