import { expect, test } from 'vitest';
import { fakeLaunch } from '../support/fake.js';
import { expectGone, isRunning, startApp } from '../support/processes.js';
import { clientInfo } from '../support/real.js';
import { fixture } from '../support/scratch.js';

function app(behaviour, script, options) {
  const hostOptions = JSON.stringify({ clientInfo, launch: fakeLaunch(script), graceMs: 300, ...options });
  return startApp(process.execPath, ['--expose-gc', fixture('leaves-a-host-open.cjs'), behaviour, hostOptions]);
}

function flood(server) {
  server.onEof = () => {};
  server.onTurn = async (turn) => {
    for (;;) await server.notify('flood', { ...turn, filler: 'x'.repeat(100_000) });
  };
}

test('a turn keeps Node alive, and an idle host does not', async () => {
  const { hear, exited } = app('finishes a turn', (server) => {
    server.onTurn = (turn) => setTimeout(() => server.complete(turn), 500);
  });
  const { status, pids } = await hear();
  expect([status, await exited]).toEqual(['completed', 0]);
  await expectGone(pids);
});

test('process.exit() in the middle of a flood is clean', async () => {
  const { hear, exited } = app('exits during a flood', flood);
  const pids = await hear();
  expect(await exited).toBe(0);
  await expectGone(pids);
});

test('garbage collection stops no server; idleMs does', async () => {
  const { hear, tell, exited } = app('drops its hosts', undefined, { idleMs: 3000 });
  const { pid, isUnusedCollected } = await hear();
  expect([isRunning(pid), isUnusedCollected]).toEqual([true, true]);
  await expectGone([pid]);
  tell('bye');
  expect(await exited).toBe(0);
});

test('a terminated worker takes its tree along, while the process lives on', async () => {
  const { hear, tell, exited, child } = app('terminates busy workers', flood);
  await expectGone(await hear());
  expect(isRunning(child.pid)).toBe(true);
  tell('bye');
  expect(await exited).toBe(0);
});
