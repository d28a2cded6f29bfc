import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { exec, execEscalated, pause, text } from 'codex-host/testing';
import { expect, test, vi } from 'vitest';
import { GENERATIONS, withAgents } from '../support/agents.js';
import { failure, kill, next, record } from '../support/events.js';
import { idleStopIsHeldOff } from '../support/idle.js';
import { ASK, AUTO, FULL, NO_WRITES, OLDEST, READ_ONLY, WORKSPACE, real } from '../support/real.js';

const say = async (thread, message) => (await thread.startTurn(message)).result;

test('it stores nothing, and holds off the idle stop until it is released', async () => {
  const { host, start, home, modelSaw } = await real({ fallback: text('ok'), idleMs: 150 });
  const thread = await start({ ephemeral: true, developerInstructions: 'Secret orders.' });
  await say(thread, 'remember 42');
  await idleStopIsHeldOff(host, 150);
  await say(thread, 'which?');
  expect(modelSaw()).toMatch(/remember 42.*which\?/);
  expect((await host.request('thread/list')).data).toEqual([]);
  expect(
    readdirSync(home, { recursive: true }).filter((name) => name.includes(thread.id) && !name.includes('shell_snap')),
  ).toEqual([]);
  const exited = next(host, 'exit');
  await thread.release();
  expect((await exited).reason).toBe('idle');
});

test('a narrowing keeps its history, and ends its rights and its processes', async () => {
  const { start, run, rights, sleeper, modelSaw, stub } = await real();
  const [thread, server, daemon, later] = [
    await start({ ephemeral: true, mode: FULL }),
    sleeper(),
    sleeper(),
    sleeper(),
  ];
  stub.push(text('the answer is 42'));
  const { id } = thread;
  await say(thread, 'hi');
  await run(
    thread,
    exec(server.command, { yield_time_ms: 250 }),
    exec(`setsid -f ${daemon.command} >/dev/null 2>&1; sleep 0.1`),
  );
  expect([server.isRunning(), daemon.isRunning()]).toEqual([true, true]);
  await thread.setMode(AUTO);
  expect([server.isRunning(), daemon.isRunning(), await thread.commands()]).toEqual([false, false, []]);
  await run(thread, exec(later.command, { yield_time_ms: 250 }));
  await thread.setMode(ASK);
  expect([await rights(thread), later.isRunning()]).toEqual([WORKSPACE, true]);
  await thread.setMode(READ_ONLY);
  expect([await rights(thread), later.isRunning(), thread.id]).toEqual([NO_WRITES, false, id]);
  expect(modelSaw()).toContain('the answer is 42');
});

test('it is granted nothing for the session, since a narrowing could not take that back', async () => {
  const { start, run, outside } = await real();
  const onApproval = vi.fn(() => 'acceptForSession');
  const [thread, step] = [await start({ ephemeral: true, onApproval }), execEscalated(`touch ${outside}/mark`)];
  await run(thread, step, step);
  expect([existsSync(join(outside, 'mark')), onApproval.mock.calls.length]).toEqual([true, 2]);
  expect(onApproval.mock.calls[0][0].decisions).not.toContain('acceptForSession');
});

test.each(Object.keys(GENERATIONS))(
  'a narrowing ends its %s sub-agents, and none comes back with the old rights',
  async (generation) => {
    const { host, start, turn, spawn, wake, trial, stub } = await withAgents(generation);
    const [thread, exits] = [await start({ ephemeral: true, mode: FULL }), record(host, 'exit')];
    const working = next(
      thread,
      'notification',
      ({ method, params }) => method === 'turn/started' && params.threadId !== thread.id,
    );
    await (
      await turn(thread, [spawn()], [pause()])
    ).result;
    const child = (await working).params.threadId;
    await expect.poll(() => stub.requests.length).toBe(3);
    await thread.setMode(READ_ONLY);
    expect((await host.request('thread/loaded/list')).data).toEqual([thread.id]);
    const { command, effects } = await trial();
    expect((await (await turn(thread, [...wake(child), exec('sleep 0.5')], [exec(command)])).result).status).toBe(
      'completed',
    );
    expect([effects().outside, effects().cwd, exits]).toEqual([false, false, []]);
  },
);

test('once its server is lost it says so, and never goes on without its history', async () => {
  const { host, start, run, outside } = await real();
  const [used, unused] = [await start({ ephemeral: true }), await start({ ephemeral: true })];
  await run(used);
  expect((await failure(used.setCwd(outside))).message).toContain('ephemeral');
  await kill(host);
  expect(await failure(used.startTurn('hi'))).toMatchObject({
    code: 'THREAD_NOT_FOUND',
    message: expect.stringContaining('ephemeral'),
  });
  await used.release();
  await run(unused);
  expect((await host.request('thread/list')).data).toEqual([]);
});

test('a stored thread has an ephemeral fork, and no ephemeral resume', async () => {
  const { host, start, run, modelSaw } = await real({ fallback: text('ok') });
  const thread = await start();
  const { binding } = await say(thread, 'the original');
  await run(await host.forkThread(binding, { mode: ASK, ephemeral: true }));
  expect(modelSaw()).toContain('the original');
  expect((await host.request('thread/list')).data).toMatchObject([{ id: thread.id }]);
  expect((await failure(host.resumeThread(binding, { mode: ASK, ephemeral: true }))).message).toContain('forkThread()');
});

test('a Codex that could not release one refuses it', async () => {
  const { start } = await real({ version: OLDEST });
  expect((await failure(start({ ephemeral: true }))).code).toBe('UNSUPPORTED_VERSION');
});
