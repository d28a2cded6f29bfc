import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** What a fault may cause. Anything else is a bug. */
const EXPECTED = [
  'SERVER_EXITED',
  'CLOSED',
  'TIMEOUT',
  'MESSAGE_TOO_LARGE',
  'TURN_ACTIVE',
  'TURN_ENDED',
  'PERMISSION_MISMATCH',
];

export const counts = {};
export const count = (name) => void (counts[name] = (counts[name] ?? 0) + 1);

/** The value, or `undefined` after an expected failure. A promise that hangs ends the run. */
export async function settles(what, promise) {
  const watchdog = setTimeout(() => assert.fail(`${what} never settled`), 60_000);
  try {
    return await promise;
  } catch (error) {
    if (!EXPECTED.includes(error.code)) throw error;
    count(error.code);
  } finally {
    clearTimeout(watchdog);
  }
}

/** Each server that starts has to report its end exactly once, with nothing left. */
export function audit(host) {
  let running = 0;
  host.on('trace', ({ event }) => event === 'spawning' && running++);
  host.on('exit', (report) => {
    count('servers');
    if (running-- !== 1 || !report.treeEmpty) setImmediate(() => assert.fail(`a bad exit: ${JSON.stringify(report)}`));
  });
  return async () => {
    await settles('close', host.close());
    assert.equal(running, 0);
  };
}

export async function ownChild() {
  assert.deepEqual(
    await settles('a child of our own', once(spawn('sh', ['-c', 'exit 7'], { stdio: 'ignore' }), 'exit')),
    [7, null],
  );
}

export function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Waits until no process has `marker` in its command line and we have no child, not even a zombie. */
export async function measureAtRest(marker) {
  const left = () => [
    ...readdirSync('/proc').filter((pid) => read(`/proc/${pid}/cmdline`).includes(marker)),
    ...readdirSync('/proc/self/task').flatMap((task) =>
      read(`/proc/self/task/${task}/children`).split(' ').filter(Boolean),
    ),
  ];
  const isDiskThread = (task) => read(`/proc/self/task/${task}/comm`).startsWith('codex-host-');
  for (
    const deadline = Date.now() + 10_000;
    left().length > 0 || readdirSync('/proc/self/task').some(isDiskThread);
    await sleep(50)
  ) {
    assert.ok(Date.now() < deadline, `left behind: ${left()}`);
  }
  for (let round = 0; round < 3; round++) {
    // The addon's objects are finalized between collections.
    await sleep(20);
    globalThis.gc({ type: 'major' });
  }
  const { rss, heapUsed } = process.memoryUsage();
  const [descriptors, threads] = ['fd', 'task'].map((folder) => readdirSync(`/proc/self/${folder}`).length);
  return { descriptors, threads, rssMiB: Math.round(rss / 2 ** 20), heapKiB: Math.round(heapUsed / 2 ** 10) };
}
