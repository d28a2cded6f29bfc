import { exec, pause, text, usage } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { failure, record } from '../support/events.js';
import { ASK, FULL, WORKSPACE, real } from '../support/real.js';

const say = async (thread, message) => (await thread.startTurn(message)).result;

test('after a revert, the binding, the history and the next usage are right', async () => {
  const { host, start, stub, modelSaw } = await real({ fallback: text('ok') });
  const thread = await start();
  const kept = await say(thread, 'kept');
  stub.push([text('ok'), usage({ input: 5000, output: 500 })]);
  const undone = await say(thread, 'undone');
  const changes = record(thread, 'changed');
  await thread.request('thread/revert', { beforeTurnId: undone.binding.turnId });
  expect([thread.binding, changes.at(-1).binding]).toEqual([kept.binding, kept.binding]);
  await host.forkThread(thread.binding, { mode: ASK });
  expect((await say(thread, 'next')).usage.totalTokens).toBe(15);
  expect(modelSaw().match(/"(kept|undone|next)"/g)).toEqual(['"kept"', '"next"']);

  await thread.request('thread/revert', { beforeTurnId: kept.binding.turnId });
  expect(thread.binding).toBeUndefined();
  expect(await say(thread, 'anew')).toMatchObject({
    usage: { totalTokens: 15 },
    binding: { threadId: kept.binding.threadId },
  });
});

test('a revert to a turn that had full access brings neither its rights nor its processes back', async () => {
  const { start, run, rights, sleeper } = await real();
  const [thread, server] = [await start({ mode: FULL }), sleeper()];
  await run(thread);
  await thread.setMode(ASK);
  const { binding } = await run(thread, exec(server.command, { yield_time_ms: 250 }));
  await expect.poll(server.isRunning).toBe(true);
  await thread.request('thread/revert', { beforeTurnId: binding.turnId });
  expect([server.isRunning(), await rights(thread)]).toEqual([false, WORKSPACE]);
});

test('a revert during a turn, or to no turn, changes nothing', async () => {
  const { start, run, stub } = await real();
  const thread = await start();
  const { binding } = await run(thread);
  const missing = await failure(thread.request('thread/revert', { beforeTurnId: thread.id }));
  expect([missing.code, thread.binding]).toEqual(['THREAD_NOT_FOUND', binding]);
  stub.push(pause());
  const turn = await thread.startTurn('long');
  expect((await failure(thread.request('thread/revert', { beforeTurnId: binding.turnId }))).code).toBe('TURN_ACTIVE');
  expect(thread.activeTurn).toBe(turn);
});
