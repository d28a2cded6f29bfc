// Workloads on the benchmark's own server. Each checks what was delivered, and gives rows.
const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { rmSync } = require('node:fs');
const { join } = require('node:path');
const { crc32 } = require('node:zlib');
const { replay } = require('codex-host/testing');
const clients = require('./clients.cjs');
const { interleave, liveHeapMiB, longestStall, measure, percentile } = require('./measure.cjs');
const { atMost, below, info, timesLess } = require('./rows.cjs');

const MiB = 2 ** 20;
const COMMAND = join(require.resolve('codex-host'), '../cli/main.js');
const AS_NODE = { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, maxBuffer: Infinity };
const onlyHost = { host: clients.host };
const wordOf = (serial) => `${serial} ${serial % 10 ? 'word' : '汉字'} `;

async function withServer(make, use, options) {
  const client = make({ command: join(process.env.BENCH_FOLDER, 'server'), ...options });
  await client.start();
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

/** Starts a turn for each listener, and returns the function that makes the server stream. */
async function stream(client, listeners) {
  const turns = [];
  for (const onText of listeners) turns.push(await (await client.openThread('/'))('go', onText));
  return (method, size) => Promise.all([client.request(method, { size }), ...turns.map(({ done }) => done)]);
}

function flood(make, size, meter, method = 'bench/flood') {
  return withServer(make, async (client) => {
    const texts = Array(8).fill('');
    const run = await stream(
      client,
      texts.map((_, thread) => (text) => (texts[thread] += text)),
    );
    const result = await meter(() => run(method, size));
    const expected = Array(8).fill(0);
    for (let serial = 0; serial < size; serial++) expected[serial % 8] = crc32(wordOf(serial), expected[serial % 8]);
    assert.deepEqual(
      texts.map((text) => crc32(text)),
      expected,
    );
    return result;
  });
}

/** One turn far beyond every limit, with a listener that keeps nothing. */
function endless(make, size, atEachMillion) {
  return withServer(make, async (client) => {
    let [received, expected, millions] = [0, 0, 0];
    const listen = (text) => {
      received = crc32(text, received);
      if (Number.parseInt(text) >= millions * 1e6) {
        millions++;
        atEachMillion();
      }
    };
    const run = await stream(client, [listen]);
    const result = await measure(() => run('bench/flood', size));
    for (let serial = 0; serial < size; serial++) expected = crc32(wordOf(serial), expected);
    assert.equal(received, expected);
    return result;
  });
}

function paced(make, seconds) {
  return withServer(make, async (client) => {
    const size = 6400 * seconds;
    const [delays, latest] = [new Float32Array(size).fill(0), Array(64).fill(0)];
    const origin = Number(process.hrtime.bigint() / 1000n) - performance.now() * 1000;
    let [count, isInOrder] = [0, true];
    const listen = (_, thread) => (text) => {
      const now = origin + performance.now() * 1000;
      for (let from = 0; from < text.length; from = text.indexOf(';', from) + 1) {
        const written = Number.parseFloat(from === 0 ? text : text.slice(from));
        isInOrder &&= written > latest[thread];
        latest[thread] = written;
        delays[count++] = (now - written) / 1000;
      }
    };
    const run = await stream(client, latest.map(listen));
    const result = await measure(() => run('bench/paced', size));
    assert.deepEqual([count, isInOrder], [size, true]);
    return { ...result, p99Ms: percentile(delays, 0.99) };
  });
}

function history(make, size, method = 'bench/history') {
  const trial = async (client) => {
    const { value, ...result } = await measure(() => client.request(method, { size }));
    const wide = method.endsWith('ascii') ? '' : '汉字';
    const textOf = (serial) => String(serial).padStart(400, '0') + (serial % 10 ? '' : wide);
    assert.ok(value.data.length > size / 500);
    assert.ok(value.data.slice(0, -1).every(({ text }, serial) => text === textOf(serial)));
    return result;
  };
  return withServer(make, trial, { maxMessageBytes: 500 * MiB });
}

function noise(make, size) {
  return withServer(make, (client) =>
    measure(async () => {
      await client.request('bench/stderr', { size });
      while (!(await client.stderr()).endsWith('the end')) await new Promise(setImmediate);
    }),
  );
}

module.exports = {
  async recording() {
    const command = (...args) => measure(() => execFileSync(process.execPath, [COMMAND, ...args], AS_NODE));
    const rows = [];
    for (const size of [20_000, 200_000]) {
      const record = join(process.env.BENCH_FOLDER, 'recording.jsonl');
      const trial = async () => {
        rmSync(record, { force: true });
        const plain = await flood(clients.host, size, measure);
        const recorded = await flood((options) => clients.host({ ...options, record }), size, measure);
        const replayed = await flood(() => clients.host({ launch: replay(record) }), size, measure);
        const { wallMs: traceMs } = await command('trace', record);
        return {
          cpu: recorded.cpuMs / plain.cpuMs,
          wall: recorded.wallMs / plain.wallMs,
          replayMs: replayed.wallMs,
          traceMs,
        };
      };
      const { cpu, wall, replayMs, traceMs } = await interleave(onlyHost, 5, trial);
      const work = `${size / 1000}k deltas`;
      rows.push(
        info(`Recording a flood of ${work}: JS CPU, as a multiple of not recording`, cpu),
        info(`Recording ${work}: wall, as such a multiple`, wall),
        info(`Replaying ${work}: wall, ms`, replayMs),
        info(`codex-host trace on ${work}, ms`, traceMs),
      );
    }
    return rows;
  },

  async flood() {
    const { cpuMs, processMs, wallMs, growthMiB } = await interleave(clients, 7, (make) =>
      flood(make, 200_000, measure),
    );
    const { stallMs } = await interleave(clients, 5, (make) => flood(make, 200_000, longestStall));
    const large = await interleave(clients, 3, (make) => flood(make, 2_000_000, measure));
    return [
      timesLess('Flood of 200k deltas over 8 threads: JS CPU, ms', cpuMs, { usual: 10, tuned: 5 }),
      below('Flood: longest stall, ms', stallMs, 8),
      info('Flood: wall, ms', wallMs),
      info('Flood: CPU of all threads, ms', processMs),
      info('Flood: memory growth, MiB', growthMiB),
      info('Flood x10: JS CPU, ms', large.cpuMs),
      info('Flood x10: wall, ms', large.wallMs),
      info('Flood x10: memory growth, MiB', large.growthMiB),
    ];
  },

  async alternating() {
    const { cpuMs } = await interleave(clients, 5, (make) => flood(make, 200_000, measure, 'bench/flood/alternating'));
    return [timesLess('Flood of two alternating items in each thread: JS CPU, ms', cpuMs, { tuned: 2 })];
  },

  async endless() {
    const { growthMiB } = await endless(clients.host, 30e6, () => {});
    const live = [];
    await endless(clients.host, 10e6, () => live.push(liveHeapMiB()));
    return [
      below('One turn of 30M deltas: memory growth, MiB', { host: growthMiB }, 100),
      info('One turn of 10M: most live heap in its first half, MiB', { host: Math.max(...live.slice(0, 5)) }),
      info('One turn of 10M: most live heap in its second half, MiB', { host: Math.max(...live.slice(5)) }),
    ];
  },

  async paced() {
    const { cpuMs, processMs, p99Ms, growthMiB } = await interleave(clients, 5, (make) => paced(make, 3));
    const large = await interleave(onlyHost, 1, (make) => paced(make, 30));
    return [
      timesLess('64 threads at 100 deltas a second for 3 s: JS CPU, ms', cpuMs, { usual: 6 }),
      below('Paced: p99 delivery, ms', p99Ms, 12),
      info('Paced: CPU of all threads, ms', processMs),
      info('Paced: memory growth, MiB', growthMiB),
      info('Paced x10: JS CPU, ms', large.cpuMs),
      info('Paced x10: memory growth, MiB', large.growthMiB),
    ];
  },

  async 'ASCII response'() {
    const { wallMs } = await interleave(clients, 9, (make) => history(make, 32 * MiB, 'bench/history/ascii'));
    return [atMost('One 32 MiB response of pure ASCII: wall, ms', wallMs, { times: 1.2 })];
  },

  async response() {
    const { wallMs, cpuMs } = await interleave(clients, 7, (make) => history(make, 32 * MiB));
    const large = await interleave(clients, 3, (make) => history(make, 320 * MiB));
    return [
      atMost('One 32 MiB response: wall, ms', wallMs, { times: 1.3 }),
      info('Response: JS CPU, ms', cpuMs),
      info('Response x10: wall, ms', large.wallMs),
    ];
  },

  async stderr() {
    const { cpuMs, wallMs, growthMiB } = await interleave(clients, 5, (make) => noise(make, 256 * MiB));
    const large = await interleave(onlyHost, 1, (make) => noise(make, 2560 * MiB));
    return [
      timesLess('256 MiB of stderr: JS CPU, ms', cpuMs, { usual: 20 }),
      below('stderr: memory growth, MiB', growthMiB, 2),
      info('stderr: wall, ms', wallMs),
      info('stderr x10: wall, ms', large.wallMs),
      info('stderr x10: memory growth, MiB', large.growthMiB),
    ];
  },

  async 'round trip'() {
    const trial = async (client) => {
      const times = [];
      for (let serial = 0; serial < 3000; serial++) {
        const start = performance.now();
        await client.request('bench/ping', { serial });
        times.push((performance.now() - start) * 1000);
      }
      return { micros: percentile(times, 0.5) };
    };
    return [
      atMost(
        "One request's round trip, µs",
        (await interleave(clients, 21, (make) => withServer(make, trial))).micros,
        {
          times: 1.5,
        },
      ),
    ];
  },
};
