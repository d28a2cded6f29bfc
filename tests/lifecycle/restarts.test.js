// What the app has set up in the server holds off the idle stop, is restored, or ends aloud.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, execEscalated, pause, spawnAgent, text } from 'codex-host/testing';
import { expect, test, vi } from 'vitest';
import { withAgents } from '../support/agents.js';
import { failure, kill, next, reach, record } from '../support/events.js';
import { idleStopIsHeldOff } from '../support/idle.js';
import { FULL, READ_ONLY, real } from '../support/real.js';
import { signedOut } from '../support/signed-in.js';

const idleMs = 150;
const unchecked = { unchecked: true };
const heard = (emitter, wanted) => next(emitter, 'notification', ({ method }) => method === wanted);

test('a terminal outlasts the idle time and a narrowing, and its end frees the server', async () => {
  const { host, start, run, cwd, sleeper } = await real({ idleMs });
  const [shell, processHandle] = [sleeper(), 'terminal'];
  const thread = await start({ mode: FULL });
  await host.request(
    'process/spawn',
    { command: shell.command.split(' '), processHandle, cwd, tty: true, timeoutMs: null },
    unchecked,
  );
  await run(thread, exec('true'));
  await thread.setMode(READ_ONLY);
  await thread.release();
  await idleStopIsHeldOff(host, idleMs);
  expect(shell.isRunning()).toBe(true);
  const exited = next(host, 'exit');
  await host.request('process/kill', { processHandle }, unchecked);
  expect((await exited).reason).toBe('idle');
});

test('a program that ends at once, or never starts, holds nothing off', async () => {
  const { host, cwd } = await real({ idleMs });
  const exited = next(host, 'exit');
  await Promise.all([
    host.request('process/spawn', { command: ['true'], processHandle: 'quick', cwd }, unchecked),
    failure(host.request('process/spawn', { command: ['/missing'], processHandle: 'missing', cwd }, unchecked)),
  ]);
  expect((await exited).reason).toBe('idle');
});

test('a watch holds off the idle stop, and comes back after a crash until it is ended', async () => {
  const { host, cwd } = await real({ idleMs });
  await host.request('fs/watch', { watchId: 'project', path: cwd });
  await idleStopIsHeldOff(host, idleMs);
  await kill(host);
  await host.start();
  const changed = heard(host, 'fs/changed');
  writeFileSync(join(cwd, 'new'), '');
  expect((await changed).params).toEqual({ watchId: 'project', changedPaths: [join(cwd, 'new')] });
  const exited = next(host, 'exit');
  await host.request('fs/unwatch', { watchId: 'project' });
  expect((await exited).reason).toBe('idle');
});

test('features and file searches are restored after an idle stop', async () => {
  const { host, cwd } = await real({ idleMs });
  writeFileSync(join(cwd, 'needle.txt'), '');
  const exited = next(host, 'exit');
  await Promise.all([
    host.request('fuzzyFileSearch/sessionStart', { sessionId: 'picker', roots: [cwd] }),
    ...[{ memories: true }, { memories: false, tool_suggest: false }, { memories: true }].map((enablement) =>
      host.request('experimentalFeature/enablement/set', { enablement }),
    ),
  ]);
  expect((await exited).reason).toBe('idle');
  const found = next(host, 'notification', ({ params }) => params.files?.length);
  await host.request('fuzzyFileSearch/sessionUpdate', { sessionId: 'picker', query: 'needle' });
  expect((await found).params.files).toMatchObject([{ path: 'needle.txt' }]);
  const { data } = await host.request('experimentalFeature/list', { limit: 1000 });
  expect(Object.fromEntries(data.map(({ name, enabled }) => [name, enabled]))).toMatchObject({
    memories: true,
    tool_suggest: false,
  });
});

test('a method that needs its thread loaded works through the host after a restart, and an archive can be undone', async () => {
  const { host, start, run } = await real();
  const thread = await start();
  await run(thread);
  await host.stop();
  expect((await host.request('thread/backgroundTerminals/list', { threadId: thread.id })).data).toEqual([]);
  await thread.request('thread/archive');
  await thread.request('thread/unarchive');
  await run(thread);
});

test('a grant for the session holds off the idle stop, so that the user is not asked again', async () => {
  const { host, start, run } = await real({ idleMs });
  const onApproval = vi.fn(() => 'acceptForSession');
  const thread = await start({ onApproval });
  await run(thread, execEscalated('true'));
  await idleStopIsHeldOff(host, idleMs);
  await run(thread, execEscalated('true'));
  expect(onApproval).toHaveBeenCalledOnce();
});

test('a login and a terminal that the server takes along are reported as ended', async () => {
  const { host, cwd, sleeper } = await signedOut({ idleMs });
  const { loginId } = await host.request('account/login/start', { type: 'chatgptDeviceCode' });
  await idleStopIsHeldOff(host, idleMs);
  await host.request(
    'process/spawn',
    { command: sleeper().command.split(' '), processHandle: 'terminal', cwd },
    unchecked,
  );
  const notifications = record(host, 'notification');
  await kill(host);
  expect(notifications.slice(-2)).toMatchObject([
    { method: 'account/login/completed', params: { loginId, success: false } },
    { method: 'process/exited', params: { processHandle: 'terminal', exitCode: -1 } },
  ]);
});

test('a lost server ends every turn and item for listeners and iterators, with what had been streamed', async () => {
  const { host, start, turn, sleeper } = await withAgents('v1');
  const thread = await start();
  const notifications = record(thread, 'notification');
  const childsCommand = next(
    thread,
    'notification',
    ({ params }) => params.item?.command && params.threadId !== thread.id,
  );
  const earlier = exec(`sleep 0.3; echo serving; ${sleeper().command}`, { yield_time_ms: 600 });
  await (
    await turn(thread, [earlier, spawnAgent('work')], [exec(sleeper().command, { yield_time_ms: 30_000 })])
  ).result;
  await childsCommand;
  const running = await turn(thread, [[text(['Half "an" ', 'answer'], { gapMs: 30_000 }), pause()]]);
  await reach(running, ({ params }) => params.delta);
  await kill(host);

  const ids = (method, field) =>
    notifications
      .filter((one) => one.method === method)
      .map(({ params }) => params[field].id)
      .toSorted();
  expect(ids('item/completed', 'item')).toEqual(ids('item/started', 'item'));
  expect(ids('turn/completed', 'turn')).toEqual(ids('turn/started', 'turn'));
  expect(
    notifications
      .filter(({ params }) => params.item?.status === 'failed')
      .map(({ params }) => params.item.aggregatedOutput),
  ).toContain('serving\n');
  const iterated = [];
  const error = await failure(reach(running, (notification) => void iterated.push(notification)));
  expect(iterated.slice(-2)).toMatchObject([
    { method: 'item/completed', params: { item: { type: 'agentMessage', text: 'Half "an" ' } } },
    {
      method: 'turn/completed',
      params: { turn: { id: running.id, status: 'failed', error: { message: error.message } } },
    },
  ]);
  expect([error.code, await failure(running.result), thread.activeTurn]).toEqual(['SERVER_EXITED', error, undefined]);
});
