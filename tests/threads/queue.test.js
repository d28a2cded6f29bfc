import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exec, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { deferred, failure, kill, record } from '../support/events.js';
import { enqueue, queuedTexts, turnsEnded } from '../support/queue.js';
import { ASK, FULL, NO_WRITES, READ_ONLY, VERSIONS, WORKSPACE, real } from '../support/real.js';

/** A thread in a turn that lasts until `finish`, with two messages queued behind it. */
async function busy(worldOptions, threadOptions) {
  const world = await real({ fallback: text('done'), ...worldOptions });
  const [thread, asked, gate] = [await world.start(threadOptions), deferred(), deferred()];
  await world.run(thread);
  world.stub.push(() => (asked.resolve(), [pause(gate.promise), text('done')]));
  const turn = await thread.startTurn('long');
  await asked.promise;
  const queued = [await enqueue(thread, 'first'), await enqueue(thread, 'second')];
  const since = world.stub.requests.length;
  /** The user's latest message in each model request since. */
  const sent = () =>
    world.stub.requests
      .slice(since)
      .map(({ body }) => body.input.findLast(({ role }) => role === 'user').content[0].text);
  return { ...world, thread, turn, queued, sent, finish: gate.resolve };
}

describe.each(VERSIONS)('on %s', (version) => {
  test('queued messages are Turns, in order', async () => {
    const { thread, sent, finish } = await busy({ version });
    const ended = turnsEnded(thread, 2);
    finish();
    const results = await ended;
    expect(results).toMatchObject([{ text: 'done', usage: { totalTokens: 15 } }, { text: 'done' }]);
    expect([sent(), thread.binding]).toEqual([['first', 'second'], results[1].binding]);
  });

  test('after Stop the queue waits, whatever restarts, and then runs under the mode of that moment', async () => {
    const { host, thread, turn, queued, sent, trial, stub } = await busy({ version }, { mode: FULL });
    const turns = record(thread, 'turn');
    await turn.interrupt();
    await thread.setMode(READ_ONLY);
    await thread.request('thread/settings/update', { effort: 'low' });
    await host.stop();
    expect((await thread.request('thread/queue/list')).data).toEqual(queued);
    await thread.release();
    const resumed = await host.resumeThread(thread.binding, { mode: READ_ONLY });
    expect([turns, resumed.activeTurn, await queuedTexts(resumed)]).toEqual([[], undefined, ['first', 'second']]);

    const [{ command, effects }, ended] = [await trial(), turnsEnded(resumed, 2)];
    stub.push(exec(command));
    await resumed.request('thread/queue/start');
    await ended;
    expect([effects(), sent()]).toEqual([NO_WRITES, ['first', 'first', 'second']]);
  });
});

test('a message queued in a new thread runs under its mode, and not read-only as the thread was started', async () => {
  const { start, stub, trial } = await real({ fallback: text('done') });
  const [thread, { command, effects }] = [await start(), await trial()];
  const ended = turnsEnded(thread, 1);
  stub.push(exec(command));
  await enqueue(thread, 'go');
  await ended;
  expect(effects()).toEqual(WORKSPACE);
});

test('a change of mode between two queued turns is refused, and loses no message', async () => {
  const { thread, turn, sent, finish, stub } = await busy({}, { mode: FULL });
  const [ended, gate] = [turnsEnded(thread, 2), deferred()];
  stub.push([pause(gate.promise), text('done')]);
  finish();
  await turn.result;
  expect((await failure(thread.setMode(READ_ONLY))).code).toBe('TURN_ACTIVE');
  gate.resolve();
  expect(await ended).toMatchObject([{ status: 'completed' }, { status: 'completed' }]);
  expect(sent()).toEqual(['first', 'second']);
});

test('a Stop that comes just after its turn has ended stops the queue too', async () => {
  const { thread, turn, finish, stub } = await busy();
  const ended = turnsEnded(thread, 1);
  stub.push(pause());
  finish();
  await turn.result;
  await turn.interrupt();
  expect(await ended).toMatchObject([{ status: 'interrupted' }]);
  expect([thread.activeTurn, await queuedTexts(thread)]).toEqual([undefined, ['second']]);
});

describe.each([
  ['a crash', ({ host }) => kill(host)],
  [
    'Stop and undo',
    ({ thread, turn }) => turn.interrupt().then(() => thread.request('thread/revert', { beforeTurnId: turn.id })),
  ],
])('after %s', (_, disturb) => {
  test('the queue can be read and edited, and follows the next turn', async () => {
    const world = await busy();
    const { thread, sent } = world;
    await disturb(world);
    const turns = record(thread, 'turn');
    await thread.request('thread/settings/update', { effort: 'high' });
    await thread.request('thread/goal/set', { objective: 'Later.', status: 'paused' });
    await thread.request('thread/goal/set', { objective: 'Other words.' });
    await failure(thread.startTurn('x'.repeat(1_100_000)));
    const heard = record(thread, 'notification');
    await enqueue(thread, 'third');
    const { data } = await thread.request('thread/queue/list');
    await thread.request('thread/queue/delete', { queuedSubmissionId: data[1].id });
    expect([turns, await queuedTexts(thread)]).toEqual([[], ['first', 'third']]);
    expect(heard.filter(({ method }) => method === 'thread/queue/changed')).toHaveLength(2);

    const ended = turnsEnded(thread, 3);
    await thread.startTurn('typed');
    await ended;
    expect(sent()).toEqual(['typed', 'first', 'third']);
  });

  test('thread/queue/start begins the message that it names', async () => {
    const world = await busy();
    const { thread, sent } = world;
    await disturb(world);
    const [{ data }, ended] = [await thread.request('thread/queue/list'), turnsEnded(thread, 2)];
    const { turn } = await thread.request('thread/queue/start', { queuedSubmissionId: data[1].id });
    expect([(await ended)[0].binding.turnId, sent()]).toEqual([turn.id, ['second', 'first']]);
  });
});

test("a queue that a killed app has left goes on after resumeThread(), in that mode and with the user's denials", async () => {
  const config = ({ outside }) => ({
    top: 'default_permissions = "own"',
    tables: `[permissions.own]\nextends = ":workspace"\n[permissions.own.filesystem]\n"${outside}/secret" = "deny"`,
  });
  const { host, thread, newHost, stub, trial } = await busy({ config }, { mode: FULL });
  await kill(host);
  await host.close();
  const { command, effects } = await trial();
  stub.push(exec(command));
  const resumed = await newHost().resumeThread(thread.binding, { mode: ASK });
  await turnsEnded(resumed, 2);
  expect(effects()).toEqual(WORKSPACE);
});

test('after Stop and undo it waits over a relaunch, even one that is cut short in the middle of the resume', async () => {
  const { host, thread, turn, newHost, sent, base } = await busy();
  await turn.interrupt();
  await thread.request('thread/revert', { beforeTurnId: turn.id });
  await host.close();

  const [cutShort, mark] = [newHost({ graceMs: 200 }), join(base, 'starting')];
  const slowServer = { command: 'sh', args: ['-c', `touch ${mark}; sleep 30`], required: true };
  const resuming = failure(
    cutShort.resumeThread(thread.binding, { mode: ASK, config: { 'mcp_servers.slow': slowServer } }),
  );
  await expect.poll(() => existsSync(mark)).toBe(true);
  await Promise.all([cutShort.close(), resuming]);

  const resumed = await newHost().resumeThread(thread.binding, { mode: ASK });
  expect([await queuedTexts(resumed), resumed.activeTurn, sent()]).toEqual([['first', 'second'], undefined, []]);
  const ended = turnsEnded(resumed, 2);
  await resumed.request('thread/queue/start');
  await ended;
  expect(sent()).toEqual(['first', 'second']);
});

test("a resume that finds the thread locked leaves its owner's queue alone", async () => {
  const { thread, queued, newHost } = await busy();
  const refused = await failure(newHost({ graceMs: 200 }).resumeThread(thread.binding, { mode: ASK }));
  expect([refused.code, (await thread.request('thread/queue/list')).data]).toEqual(['THREAD_LOCKED', queued]);
});

test('a revert that is refused leaves the queue waiting and the commands running', async () => {
  const { thread, turn, run, stub, sleeper, finish } = await busy();
  const [server, ended] = [sleeper(), turnsEnded(thread, 2)];
  finish();
  await Promise.all([turn.result, ended]);
  await run(thread, exec(server.command, { yield_time_ms: 250 }));
  stub.push(pause());
  const stopped = await thread.startTurn('long');
  await enqueue(thread, 'third');
  await stopped.interrupt();
  await failure(thread.request('thread/revert', { beforeTurnId: thread.id }));
  expect([server.isRunning(), thread.activeTurn, await queuedTexts(thread)]).toEqual([true, undefined, ['third']]);
});
