import { text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { collect, failure, next, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { mcpConfig } from '../support/mcp.js';
import { isRunning, pidsOf } from '../support/processes.js';
import { ASK, VERSIONS, real } from '../support/real.js';

describe.each(VERSIONS)('Codex %s', (version) => {
  test('a thread id has one owner, also in a race', async () => {
    const { host, start, run } = await real({ version });
    const first = await start();
    const { binding } = await run(first);
    expect((await failure(host.resumeThread(binding, { mode: ASK }))).code).toBe('THREAD_BOUND');
    await run(first);

    const released = first.release();
    const race = await Promise.allSettled([1, 2, 3].map(() => host.resumeThread(binding, { mode: ASK })));
    await released;
    expect(race.map(({ reason }) => reason?.code).toSorted()).toEqual(['THREAD_BOUND', 'THREAD_BOUND', undefined]);
    await run(race.find(({ value }) => value).value);
    expect((await failure(first.startTurn('hi'))).code).toBe('THREAD_RELEASED');
  });

  test("another process's thread is locked, and opens if that process goes within the grace", async () => {
    const { host, newHost, start, run } = await real({ version });
    const { binding } = await run(await start());
    expect((await failure(newHost({ graceMs: 300 }).resumeThread(binding, { mode: ASK }))).code).toBe('THREAD_LOCKED');

    const relaunched = newHost({ graceMs: 20_000 });
    await relaunched.start();
    const resumed = relaunched.resumeThread(binding, { mode: ASK });
    await expect.poll(async () => (await relaunched.inspect()).stderr).toContain('active writer');
    await host.close();
    await run(await resumed);
  });
});

test('concurrent threads each hear only their own', async () => {
  const echo = ({ body }) => text(`re: ${body.input.at(-1).content[0].text}`);
  const { host, start } = await real({ fallback: echo });
  const unowned = record(host, 'notification');
  const threads = await Promise.all(Array.from({ length: 6 }, () => start()));
  await Promise.all(
    threads.map(async (thread) => {
      const turn = await thread.startTurn(thread.id);
      expect(new Set((await collect(turn)).map(({ params }) => params.threadId))).toEqual(new Set([thread.id]));
      expect((await turn.result).text).toBe(`re: ${thread.id}`);
    }),
  );
  expect(unowned.filter(({ params }) => params.threadId)).toEqual([]);
});

test('what precedes a response reaches its thread, its turn and its answerer', async () => {
  const { start, replies, inServer } = fake((server) => {
    server.handlers['thread/start'] = (params) => {
      server.notify('early', { threadId: 'named-later' });
      return server.opened(params, 'named-later');
    };
    server.handlers['turn/start'] = async (params) => {
      const { threadId } = params;
      server.adopt(params);
      server.turn = { threadId, turnId: 'quick' };
      server.notify('turn/started', { threadId, turn: { id: 'quick' } });
      server.askApproval(0);
      await new Promise((resolve) => process.stdin.once('data', resolve));
      server.complete(server.turn);
      return { turn: { id: 'quick' } };
    };
  });
  const thread = await start({ onApproval: () => 'accept' });
  expect((await next(thread, 'notification')).method).toBe('early');
  const turns = record(thread, 'turn');
  const turn = await thread.startTurn('hi');
  expect((await collect(turn)).map(({ method }) => method)).toEqual(['turn/started', 'turn/completed']);
  expect(turns).toEqual([turn]);
  await inServer();
  expect(replies()).toEqual([{ id: 0, result: { decision: 'accept' } }]);
});

test('threads with MCP servers leave no process after idleMs, and resume', async () => {
  const { host, newHost, start, run } = await real({ idleMs: 1500 });
  await newHost().start();
  const threads = [];
  for (let count = 0; count < 10; count++) {
    threads.push(await start({ config: mcpConfig() }));
    await run(threads.at(-1));
  }
  const inspection = await host.inspect();
  expect(inspection.processes.length).toBeGreaterThan(10);
  expect(await next(host, 'exit')).toMatchObject({ reason: 'idle', treeEmpty: true });
  expect(pidsOf(inspection).filter(isRunning)).toEqual([]);
  for (const thread of [threads[0], threads[9]]) await run(thread);
});

test('release() unsubscribes once, and interrupts a turn', async () => {
  const { start, received } = fake();
  const thread = await start();
  const turn = await thread.startTurn('hi');
  await Promise.all([thread.release(), thread.release()]);
  expect((await turn.result).status).toBe('interrupted');
  expect(received('thread/unsubscribe')).toMatchObject([{ params: { threadId: thread.id } }]);
});

test('a turn or a request holds off the idle stop', async () => {
  const { host, start, inServer } = fake(undefined, { idleMs: 100 });
  const exits = record(host, 'exit');
  const slowly = () => new Promise((resolve) => setTimeout(resolve, 500));
  await inServer(slowly);
  await inServer((server) => void (server.onTurn = (turn) => setTimeout(() => server.complete(turn), 500)));
  expect((await (await (await start()).startTurn('hi')).result).status).toBe('completed');
  expect(exits).toEqual([]);
  expect((await next(host, 'exit')).reason).toBe('idle');
});
