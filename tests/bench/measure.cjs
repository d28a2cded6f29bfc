const { readFileSync, writeFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const field = (file, name) => Number(readFileSync(file, 'utf8').match(new RegExp(`^${name}:\\s+(\\d+)`, 'm'))[1]);
const mebibytes = (name) => field('/proc/self/status', name) / 1024;
const percentile = (values, share) =>
  values.toSorted((one, other) => one - other)[Math.floor((values.length - 1) * share)];

const cpuMs = ({ user, system }) => (user + system) / 1000;
const threadCpuMs = () => cpuMs(process.threadCpuUsage());

function liveHeapMiB() {
  collectGarbage();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

/** Lets what a set-up has left running, such as a window's first paint or a thread's shell snapshot, come to an end. */
const settle = () => sleep(700);

/** Wall time, the CPU time of this thread and of the process, and how far resident memory rose. */
async function measure(work) {
  collectGarbage();
  await sleep(100);
  // This resets the peak.
  writeFileSync('/proc/self/clear_refs', '5');
  const [memory, usage, cpu, start] = [mebibytes('VmRSS'), process.cpuUsage(), threadCpuMs(), performance.now()];
  const value = await work();
  return {
    value,
    wallMs: performance.now() - start,
    cpuMs: threadCpuMs() - cpu,
    processMs: cpuMs(process.cpuUsage(usage)),
    growthMiB: mebibytes('VmHWM') - memory,
  };
}

/** The most CPU time that this thread spent between two ticks of a 1 ms timer. The timer costs, so it gets its own run. */
async function longestStall(work) {
  let [last, longest] = [threadCpuMs(), 0];
  const tick = () => {
    const now = threadCpuMs();
    [last, longest] = [now, Math.max(longest, now - last)];
  };
  const timer = setInterval(tick, 1);
  const value = await work();
  tick();
  clearInterval(timer);
  return { value, stallMs: longest };
}

/** Runs the clients in turn, `runs` times over, and gives each figure's median for each. */
async function interleave(clients, runs, trial) {
  const results = Object.fromEntries(Object.keys(clients).map((name) => [name, []]));
  for (let run = 0; run < runs; run++) {
    for (const [name, client] of Object.entries(clients)) results[name].push(await trial(client));
  }
  const figures = {};
  for (const [name, all] of Object.entries(results)) {
    for (const figure of Object.keys(all[0])) {
      const values = all.map((result) => result[figure]);
      (figures[figure] ??= {})[name] = percentile(values, 0.5);
    }
  }
  return figures;
}

module.exports = { field, interleave, liveHeapMiB, longestStall, measure, percentile, settle };
