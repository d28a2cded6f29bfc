import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { exec, pause, text, usage } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { deferred, failure, kill, reach, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { ASK, FULL, VERSIONS, WORKSPACE, real } from '../support/real.js';

const say = async (stub, thread, words, ...steps) => {
  stub.push([text(`heard ${words}`), ...steps]);
  return (await thread.startTurn(words)).result;
};

describe.each(VERSIONS)('Codex %s', (version) => {
  test('a stored binding restores the history after SIGKILL, under the mode that the app gives', async () => {
    const { host, newHost, start, stub, rights, modelSaw, cwd } = await real({ version });
    const thread = await start({ mode: FULL });
    expect(thread.binding).toBeUndefined();
    await say(stub, thread, 'apples');
    stub.push([text('thinking about pears'), pause()]);
    const turn = await thread.startTurn('pears');
    const stored = JSON.stringify(thread.binding);
    expect(JSON.parse(stored)).toEqual({ v: 1, threadId: thread.id, turnId: turn.id, cwd });
    await reach(turn, ({ method }) => method === 'item/agentMessage/delta');
    await kill(host);

    const resumed = await newHost().resumeThread(JSON.parse(stored), { mode: ASK });
    expect(resumed.binding).toEqual(JSON.parse(stored));
    expect(await rights(resumed)).toEqual(WORKSPACE);
    expect(modelSaw()).toMatch(/heard apples.*pears/);
  });

  test('a fork after SIGKILL ends at its turn, and leaves the original alone', async () => {
    const { host, start, stub, rights, modelSaw } = await real({ version });
    const thread = await start({ mode: FULL });
    const { binding } = await say(stub, thread, 'apples');
    await say(stub, thread, 'pears');
    await kill(host);

    const fork = await host.forkThread(binding, { mode: ASK });
    expect(fork.id).not.toBe(thread.id);
    expect(fork.binding).toEqual({ ...binding, threadId: fork.id });
    await kill(host);
    expect(await rights(fork)).toEqual(WORKSPACE);
    expect(modelSaw()).toContain('heard apples');
    expect(modelSaw()).not.toContain('pears');

    await say(stub, thread, 'plums');
    expect(modelSaw()).toContain('heard pears');
  });

  test('a fork ends at a turn that a crash cut short, whether or not others follow it', async () => {
    const { host, start, stub, modelSaw } = await real({ version });
    const thread = await start();
    await say(stub, thread, 'apples');
    stub.push([text('thinking'), pause()]);
    await reach(await thread.startTurn('pears'), ({ method }) => method === 'item/agentMessage/delta');
    const { binding } = thread;
    await kill(host);

    for (const words of ['plums', 'figs']) {
      const fork = await host.forkThread(binding, { mode: ASK });
      expect(fork.binding).toEqual({ ...binding, threadId: fork.id });
      await say(stub, fork, 'cherries');
      expect(modelSaw()).toMatch(/heard apples.*pears.*cherries/);
      expect(modelSaw()).not.toContain('plums');
      await say(stub, thread, words);
    }
  });

  test('usage is that of the turn alone, across tool calls, resume and fork', async () => {
    const { host, start, stub } = await real({ version });
    const thread = await start();
    const counts = { input: 100, cached: 60, cacheWrite: 10, output: 20, reasoning: 5 };
    const times = (n) => ({
      uncachedInputTokens: 30 * n,
      cacheReadTokens: 60 * n,
      cacheWriteTokens: 10 * n,
      outputTokens: 20 * n,
      reasoningTokens: 5 * n,
      totalTokens: 120 * n,
    });
    const usageOf = async (on) => (await say(stub, on, 'go', usage(counts))).usage;
    stub.push([exec('true'), usage(counts)], [exec('true'), usage(counts)]);
    expect(await usageOf(thread)).toEqual(times(3));
    expect(await usageOf(thread)).toEqual(times(1));
    await kill(host);
    expect(await usageOf(thread)).toEqual(times(1));
    expect(await usageOf(await host.forkThread(thread.binding, { mode: ASK }))).toEqual(times(1));
  });

  test('the first turn after a fork or a resume is not charged for the request before it', async () => {
    const { host, start, stub } = await real({ version });
    const source = await start();
    const { binding } = await say(stub, source, 'apples', usage({ output: 500 }));
    const isDelta = ({ method }) => method === 'item/agentMessage/delta';
    const slowly = [text(['a', 'b'], { gapMs: 50_000 })];
    async function interrupted(thread, reply, at) {
      stub.push(reply);
      const turn = await thread.startTurn('go');
      await at(turn);
      await turn.interrupt();
      return (await turn.result).usage.outputTokens;
    }
    const fork = () => host.forkThread(binding, { mode: FULL });
    expect(await interrupted(await fork(), slowly, (turn) => reach(turn, isDelta))).toBe(0);
    const isAnswer = ({ method, params }) => method === 'item/completed' && params.item.type === 'agentMessage';
    expect(await interrupted(await fork(), [text('a'), pause()], (turn) => reach(turn, isAnswer))).toBe(0);

    const waiting = [
      exec('echo begun; sleep 0.3; echo on; sleep 40', { yield_time_ms: 30_000 }),
      usage({ output: 70 }),
    ];
    const isOutput = ({ method }) => method === 'item/commandExecution/outputDelta';
    expect(await interrupted(await fork(), waiting, (turn) => reach(turn, isOutput))).toBe(70);

    stub.push([text('summary'), usage({ output: 3 })]);
    expect((await (await (await fork()).compact()).result).usage.outputTokens).toBe(3);

    // A newer Codex drops the request that is steered, and an older one lets it finish.
    const sent = deferred();
    const first = [text('a', { phase: 'commentary' }), pause(sent.promise), text('b'), usage({ output: 20 })];
    stub.push(first, [text('steered'), usage({ output: 4 })]);
    const steered = await (await fork()).startTurn('go');
    await reach(steered, isDelta);
    await steered.steer('more').then(sent.resolve);
    expect([4, 24]).toContain((await steered.result).usage.outputTokens);

    await host.stop();
    expect(await interrupted(source, slowly, (turn) => reach(turn, isDelta))).toBe(0);
  });

  test("a turn's usage grows while it runs, and outlasts a crash", async () => {
    const { host, start, stub, run } = await real({ version });
    const thread = await start();
    await run(thread);
    const heard = [];
    thread.on('notification', ({ method }) => {
      if (method === 'thread/tokenUsage/updated') heard.push(thread.activeTurn.usage.outputTokens);
    });
    stub.push([exec('true'), usage({ output: 3 })], [exec('true'), usage({ output: 4 })], [text('hm'), pause()]);
    const turn = await thread.startTurn('go');
    await reach(turn, ({ method }) => method === 'item/agentMessage/delta');
    await kill(host);
    expect((await failure(turn.result)).code).toBe('SERVER_EXITED');
    expect([heard, turn.usage.outputTokens]).toEqual([[3, 7], 7]);
  });

  test('a thread that Codex does not have is an error, never an empty conversation', async () => {
    const { host, start, run, cwd } = await real({ version });
    const thread = await start();
    const { binding } = await run(thread);
    const unknown = '01900000-0000-7000-8000-000000000000';
    for (const open of [
      () => host.resumeThread({ threadId: unknown, cwd }, { mode: ASK }),
      () => host.resumeThread({ threadId: 'garbled', cwd }, { mode: ASK }),
      () => host.forkThread({ threadId: unknown, cwd }, { mode: ASK }),
      () => host.forkThread({ ...binding, turnId: unknown }, { mode: ASK }),
    ]) {
      expect((await failure(open())).code).toBe('THREAD_NOT_FOUND');
    }
    await host.request('thread/delete', { threadId: thread.id });
    await host.stop();
    expect((await failure(thread.startTurn('hi'))).code).toBe('THREAD_NOT_FOUND');
    expect((await host.inspect()).threads).toHaveLength(1);
  });
});

test('a thread without a turn starts afresh after a server exit', async () => {
  const { host, start, run } = await real();
  const thread = await start();
  const firstId = thread.id;
  await kill(host);
  expect((await run(thread)).binding.threadId).toBe(thread.id);
  expect(thread.id).not.toBe(firstId);
});

test('a change of id is announced, and a name given before the first turn survives a stop', async () => {
  const { host, start } = await real();
  const [blank, named] = [await start(), await start()];
  const changes = record(blank, 'changed');
  await named.request('thread/name/set', { name: 'Kept' });
  await host.stop();
  await blank.request('thread/read');
  expect(changes).toEqual([{ id: blank.id, mode: ASK, binding: undefined }]);
  expect((await named.request('thread/read')).thread.name).toBe('Kept');
});

test("an automatic resume keeps the model and effort of the thread's last turn", async () => {
  const { host, start, stub, run } = await real();
  const other = (await host.models()).find(({ id }) => id !== 'gpt-5.5').model;
  const thread = await start({ model: 'gpt-5.5' });
  stub.push(text('ok'));
  await (
    await thread.startTurn('hi', { model: other, effort: 'high' })
  ).result;
  await host.stop();
  await run(thread);
  expect(stub.requests.at(-1).body).toMatchObject({ model: other, reasoning: { effort: 'high' } });
});

test('resume does not load the whole history', async () => {
  const { host, newHost, start, run } = await real();
  const thread = await start();
  await run(thread, [text('x'.repeat(300_000), { phase: 'commentary' }), exec('true')]);
  const { binding } = await run(thread);
  await host.close();
  const resumed = await newHost({ maxMessageBytes: 50_000 }).resumeThread(
    { threadId: thread.id, cwd: binding.cwd },
    { mode: ASK },
  );
  expect(resumed.binding).toEqual(binding);
});

test('a project that has moved is named as the cause, and opens at its new place', async () => {
  const { host, start, run, cwd, base, modelSaw } = await real();
  const thread = await start();
  const { binding } = await run(thread);
  await thread.release();
  const moved = join(base, '新 place');
  renameSync(cwd, moved);
  expect((await failure(host.resumeThread(binding, { mode: ASK }))).message).toMatch(/cwd.*moved/);
  const resumed = await host.resumeThread(binding, { mode: ASK, cwd: moved });
  expect((await run(resumed, exec('touch here && ls "$PWD/here"'))).binding.cwd).toBe(moved);
  expect(modelSaw()).toContain(join(moved, 'here'));
});

test('a damaged or later binding is refused before anything starts', async () => {
  const { host, cwd } = fake();
  const good = { v: 1, threadId: 't', turnId: 'u', cwd };
  for (const [binding, words] of [
    [undefined, /not an object/],
    [JSON.stringify(good), /a string/],
    [{ ...good, v: 2 }, /version 2.*later.*Update/],
    [{ ...good, v: '1' }, /version/],
    [{ ...good, threadId: '' }, /threadId/],
    [{ ...good, turnId: undefined }, /turnId is missing/],
    [{ ...good, cwd: 'relative' }, /absolute/],
  ]) {
    const error = await failure(host.resumeThread(binding, { mode: ASK }));
    expect(error).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.stringMatching(words) });
  }
  expect((await failure(host.resumeThread({ ...good, mode: FULL }, {}))).message).toContain('options.mode');
  expect((await host.inspect()).state).toBe('idle');
});
