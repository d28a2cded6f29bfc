import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { CodexHost } from 'codex-host';
import { expect, test } from 'vitest';
import { failure, next, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { expectGone, isRunning, pidsOf, readProc, stateOf } from '../support/processes.js';
import { clientInfo, real } from '../support/real.js';

const HANDSHAKE = `read line; echo '{"id":1,"result":{}}'`;
const shellHost = (script, options) =>
  new CodexHost({ clientInfo, launch: { command: 'sh', args: ['-c', script] }, ...options });
const count = (folder) => readdirSync(`/proc/self/${folder}`).length;

test('the server starts on first use, once, and stop() leaves the host usable', async () => {
  const { host, home } = await real();
  const exits = record(host, 'exit');
  expect(await host.inspect()).toEqual({ state: 'idle', processes: [], threads: [], stderr: '' });
  expect(await host.stop()).toBeUndefined();

  const [one, other] = await Promise.all([host.start(), host.start()]);
  expect(one).toEqual({ pid: other.pid, codexVersion: '0.177.4', codexHome: home });
  const running = await host.inspect();
  expect(running.processes.find(({ pid }) => pid === one.pid)).toMatchObject({
    name: 'codex',
    memoryBytes: expect.any(Number),
  });

  const report = await host.stop();
  expect(report).toMatchObject({ reason: 'closed', code: 0, forced: false, treeEmpty: true, survivors: [] });
  expect(pidsOf(running).filter(isRunning)).toEqual([]);
  expect(exits).toEqual([report]);
  expect((await host.start()).pid).not.toBe(one.pid);
});

test('close() is for good, and repeats its report', async () => {
  const { host, start } = fake();
  const thread = await start();
  const report = await host.close();
  expect(await host.close()).toBe(report);
  expect(await host.inspect()).toMatchObject({ state: 'closed', processes: [] });
  for (const call of [host.start(), host.models(), start(), thread.startTurn('hi')].map(failure)) {
    expect(await call).toMatchObject({ name: 'CodexHostError', code: 'CLOSED' });
  }
  await thread.release();
});

test('close() during an unanswered handshake fails start() and leaves nothing', async () => {
  const { host, received } = fake((server) => void (server.handlers.initialize = () => server.NEVER));
  const started = failure(host.start());
  await expect.poll(() => received('initialize')).toHaveLength(1);
  const inspection = await host.inspect();
  expect(inspection.state).toBe('starting');
  await host.close();
  expect((await started).code).toBe('CLOSED');
  expect(pidsOf(inspection).filter(isRunning)).toEqual([]);
});

test('close() does not wait for an env function that hangs', async () => {
  const { host } = fake(undefined, { env: () => new Promise(() => {}) });
  const started = failure(host.start());
  expect(await host.close()).toBeUndefined();
  expect((await started).code).toBe('CLOSED');
});

test('a handshake that never comes times out', async () => {
  const { host } = fake((server) => void (server.handlers.initialize = () => server.NEVER), { startTimeoutMs: 300 });
  expect(await failure(host.start())).toMatchObject({ code: 'TIMEOUT', exit: { reason: 'failed', treeEmpty: true } });
});

test('a call during a stop waits for the next server', async () => {
  const { host } = fake((server) => void (server.onEof = () => {}));
  const first = await host.start();
  const [, second] = await Promise.all([host.stop(), host.start()]);
  expect([isRunning(first.pid), isRunning(second.pid)]).toEqual([false, true]);
});

test('a call from before a stop does not start a server after it', async () => {
  const { host, start } = fake();
  const [error] = await Promise.all([failure(start()), host.stop()]);
  expect([error.code, (await host.inspect()).state]).toEqual(['SERVER_EXITED', 'idle']);
});

test('a crash loop backs off', async () => {
  await using host = shellHost('echo broken >&2; exit 3');
  const start = performance.now();
  for (let attempt = 0; attempt < 5; attempt++) {
    const error = await failure(host.start());
    expect(error).toMatchObject({ code: 'SERVER_EXITED', exit: { reason: 'exited', code: 3, stderr: 'broken\n' } });
    expect(error.message).toMatch(/code 3[^]*broken/);
  }
  expect(performance.now() - start).toBeGreaterThanOrEqual(100 + 200 + 400);
});

test('100 stubborn servers each end at the deadline, and leak no descriptor or thread', async () => {
  let before;
  for (let cycle = 0; cycle <= 100; cycle++) {
    const host = shellHost(`trap '' TERM; ${HANDSHAKE}; exec sleep 50`, { graceMs: 20 });
    await host.start();
    expect(await host.close()).toMatchObject({ forced: true, signal: 'SIGKILL', treeEmpty: true });
    before ??= { fd: count('fd'), task: count('task') };
  }
  expect(count('fd')).toBeLessThanOrEqual(before.fd);
  await expect.poll(() => count('task')).toBeLessThanOrEqual(before.task);
});

test("hundreds of short-lived servers leave no zombie, and the app's own children all report", async () => {
  const exits = [];
  for (let cycle = 0; cycle < 200; cycle++) {
    exits.push(once(spawn('sh', ['-c', 'exit 7']), 'exit'));
    const host = shellHost(HANDSHAKE);
    const exited = next(host, 'exit');
    await host.start().catch(() => {});
    expect((await exited).code).toBe(0);
  }
  expect((await Promise.all(exits)).every(([code]) => code === 7)).toBe(true);
  const children = readdirSync('/proc/self/task').flatMap((task) =>
    readProc('self', `task/${task}/children`).split(' '),
  );
  expect(children.filter((pid) => pid && stateOf(pid) === 'Z')).toEqual([]);
});

test('killing only the npm launcher takes the server with it', async () => {
  const { host } = await real({ launch: 'node-wrapper' });
  const { pid } = await host.start();
  const inspection = await host.inspect();
  const exited = next(host, 'exit');
  process.kill(pid, 'SIGKILL');
  expect(await exited).toMatchObject({ reason: 'exited', signal: 'SIGKILL', treeEmpty: true });
  expect(inspection.processes.map(({ name }) => name)).toContain('codex');
  await expectGone(pidsOf(inspection));
});
