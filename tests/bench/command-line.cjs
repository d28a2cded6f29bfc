// The `codex-host` command, beside a Node that does nothing. `trace` is timed with the recordings.
const { execFile } = require('node:child_process');
const { join } = require('node:path');
const { promisify } = require('node:util');
const clients = require('./clients.cjs');
const { interleave, measure } = require('./measure.cjs');
const { newFolder, newHome } = require('./model.cjs');
const { inColumns } = require('./rows.cjs');

const COMMAND = join(require.resolve('codex-host'), '../cli/main.js');
const node = (...args) => measure(() => promisify(execFile)(process.env.BENCH_NODE, args, { cwd: newFolder() }));

/** With this many hosts running. */
async function timeVerbs(count) {
  const hosts = Array.from({ length: count }, () => clients.host({ codexHome: newHome() }));
  await Promise.all(hosts.map(({ start }) => start()));
  const verbs = {
    '--version': [],
    ps: ['--json'],
    leaks: ['--', 'sh', '-c', `for n in $(seq ${10 * count}); do sleep 0.1 & done; wait`],
  };
  const times = {};
  for (const [verb, args] of Object.entries(verbs)) {
    const runs = { Command: [COMMAND, verb, ...args], 'Bare Node': ['--eval', ''] };
    times[verb] = (await interleave(runs, 7, (all) => node(...all))).wallMs;
  }
  await Promise.all(hosts.map(({ close }) => close()));
  return times;
}

module.exports = {
  'command line': async () => inColumns('codex-host, ms', { '': await timeVerbs(1), ' x10': await timeVerbs(10) }),
};
