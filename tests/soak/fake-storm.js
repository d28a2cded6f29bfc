import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { CodexHost } from 'codex-host';
import { seeded } from '../support/random.js';
import { audit, count, ownChild, settles, signal } from './checks.js';
import { unrulyServer } from './unruly-server.js';

const THREADS = 64;
const MODES = ['read-only', 'ask-for-approval', 'approve-for-me', 'danger-full-access'];
const FAKE = fileURLToPath(new URL('../fixtures/fake-server.cjs', import.meta.url));

function newHost(violations) {
  const launch = { command: process.execPath, args: [FAKE, String(unrulyServer), JSON.stringify({ violations })] };
  const limits = { graceMs: 100, requestTimeoutMs: 700, maxMessageBytes: 1 << 20, stderrMaxBytes: 1000 };
  return new CodexHost({ clientInfo: { name: 'soak', version: '1' }, launch, ...limits });
}

/** One user, who does anything at any time. */
async function converse(host, random, isOver) {
  const onApproval = () => sleep(random.below(20), random.pick(['accept', 'decline', 'cancel', 'nonsense']));
  let thread;
  while (!isOver()) {
    thread ??= await settles('startThread', host.startThread({ cwd: '/', mode: random.pick(MODES), onApproval }));
    const action = random.below(10);
    if (!thread) continue;
    if (action < 2) await settles('setMode', thread.setMode(random.pick(MODES)));
    if (action === 2 && thread.binding) {
      await settles('release', thread.release());
      thread = await settles(
        'resumeThread',
        host.resumeThread(thread.binding, { mode: random.pick(MODES), onApproval }),
      );
      continue;
    }
    const prompt = `${thread.mode} ${action === 3 ? 'lie' : 'honest'}`;
    const turn = await settles(
      'a turn',
      action === 4 ? thread.review({ type: 'custom', instructions: prompt }) : thread.startTurn(prompt),
    );
    if (!turn) {
      await sleep(10);
      continue;
    }
    const meddling = action === 5 ? turn.interrupt() : action === 6 && turn.steer('more');
    const [text, result] = await Promise.all(
      [textOf(turn), turn.result, meddling].map((promise) => settles('a turn', promise)),
    );
    assert.ok(!result || action !== 3, 'a turn that claimed another sandbox did not fail');
    if (result?.status === 'completed') assert.equal(text, prompt);
    count('turns');
  }
}

async function textOf(turn) {
  let text = '';
  for await (const { method, params } of turn) if (method === 'item/agentMessage/delta') text += params.delta;
  return text;
}

function faults(host, random, violations) {
  const inServer = (action) => host.request('fake/run', { source: String(action) }, { unchecked: true });
  const hit = async (index, name) => {
    const { state, processes } = await host.inspect();
    if (state !== 'running' || !processes[index]) return;
    signal(processes[index].pid, name);
    if (index === 2) return;
    // A second strike on the same tree could take the other guardian too, which no promise covers.
    while ((await host.inspect()).processes[0]?.pid === processes[0].pid) await sleep(10);
  };
  return {
    killed: () => hit(2, 'SIGKILL'),
    frozen: () => hit(2, 'SIGSTOP'),
    deaf: () => inServer(() => void process.stdin.pause()),
    'guardian killed': () => hit(random.below(2), 'SIGKILL'),
    stopped: () => host.stop(),
    garbage: () => inServer((server) => server.write(`\0\xff]]\n{"id":[]}\n{"method":7}\n{"id":1e9,"result":1}\n`)),
    'half a line': () => inServer((server) => server.write('{"method":"item/sta')),
    'an endless line': () => inServer((server) => server.write('x'.repeat(2 << 20))),
    'a flood': () => inServer((server) => server.write('{"method":"noise","params":{}}\n'.repeat(30_000))),
    'a stderr flood': () => inServer(() => void process.stderr.write(Buffer.alloc(8 << 20, 0xfe))),
    async 'a worker terminated'() {
      const worker = new Worker(new URL(import.meta.url), {
        workerData: { violations, seed: random.below(1e9) },
        execArgv: [],
      });
      await once(worker, 'message');
      await sleep(random.below(300));
      await worker.terminate();
    },
  };
}

/** Threads run turns while faults strike, and the host is closed under them at the end of each round. */
export async function fakeStorm(random, violations, seconds) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end;) {
    const host = newHost(violations);
    const [close, choices] = [audit(host), Object.entries(faults(host, random, violations))];
    let isOver = false;
    const users = Array.from({ length: THREADS }, () => converse(host, seeded(random.below(1e9)), () => isOver));
    for (let strikes = random.below(12); strikes > 0; strikes--) {
      await sleep(random.below(400));
      const [name, strike] = random.pick(choices);
      await Promise.all([settles(name, strike()), ownChild()]);
      count(name);
    }
    isOver = true;
    await Promise.all([close(), ...users]);
  }
}

if (!isMainThread) {
  const host = newHost(workerData.violations);
  for (let user = 0; user < 4; user++) void converse(host, seeded(workerData.seed + user), () => false);
  parentPort.postMessage('busy');
}
