import { exec, pause, text, usage } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { collect, deferred, failure, kill, next, record } from '../support/events.js';
import { ASK, EVERYTHING, FULL, NO_WRITES, READ_ONLY, VERSIONS, WORKSPACE, real } from '../support/real.js';

const target = { type: 'custom', instructions: 'Look it over.' };

/** A reply that never ends, and a promise that the model has been asked for it. */
function hang(stub) {
  const asked = deferred();
  stub.push(() => (asked.resolve(), pause()));
  return asked.promise;
}

describe.each(VERSIONS)('Codex %s', (version) => {
  const KINDS = {
    review: (thread) => thread.review(target),
    goal: async (thread) =>
      (
        await Promise.all([
          next(thread, 'turn'),
          thread.request('thread/goal/set', { objective: 'Try.', status: 'active' }),
        ])
      )[0],
  };

  test.each(Object.keys(KINDS))("a %s runs under the thread's current mode, however it got there", async (kind) => {
    const { host, start, stub, trial, cwd } = await real({ version });
    async function rights(thread) {
      const { command, effects } = await trial();
      stub.push(exec(command));
      const [turn] = await Promise.all([KINDS[kind](thread), hang(stub)]);
      await turn.interrupt();
      return effects();
    }
    const thread = await start({ mode: FULL });
    expect(await rights(thread)).toEqual(EVERYTHING);
    expect(await rights(await host.forkThread({ threadId: thread.id, cwd }, { mode: READ_ONLY }))).toEqual(NO_WRITES);
    await thread.setMode(READ_ONLY);
    expect(await rights(thread)).toEqual(NO_WRITES);
    await thread.setMode(FULL);
    expect(await rights(thread)).toEqual(EVERYTHING);
    await thread.release();
    await host.stop();
    expect(await rights(await host.resumeThread(thread.binding, { mode: ASK }))).toEqual(WORKSPACE);
  });

  test('a review and a compaction are turns, with a result, and can be stopped', async () => {
    const { start, stub, run, modelSaw } = await real({ version });
    const thread = await start();
    await run(thread);
    const turns = record(thread, 'turn');
    stub.push(text('looks fine'), [text('a short summary'), usage({ input: 40, output: 2 })]);
    const review = await thread.review(target);
    expect((await collect(review)).at(-1).method).toBe('turn/completed');
    expect((await review.result).text).toContain('looks fine');
    const compaction = await thread.compact();
    expect((await compaction.result).status).toBe('completed');
    expect(turns).toEqual([review, compaction]);
    await run(thread);
    expect(modelSaw()).toContain('a short summary');

    for (const begin of [() => thread.review(target), () => thread.compact()]) {
      const asked = hang(stub);
      const turn = await begin();
      await asked;
      expect((await failure(thread.startTurn('hi'))).code).toBe('TURN_ACTIVE');
      await turn.interrupt();
      expect((await turn.result).status).toBe('interrupted');
    }
    await run(thread);
  });

  test("Stop ends a review's command", async () => {
    const { start, stub, sleeper } = await real({ version });
    const command = sleeper();
    stub.push(exec(command.command, { yield_time_ms: 30_000 }));
    const turn = await (await start({ mode: FULL })).review(target);
    await expect.poll(command.isRunning).toBe(true);
    await turn.interrupt();
    await expect.poll(command.isRunning, { timeout: 2000 }).toBe(false);
  });

  test('a goal goes from turn to turn, and Stop pauses it', async () => {
    const { start, stub, run } = await real({ version });
    const thread = await start();
    const turns = record(thread, 'turn');
    stub.push(exec('true'), text('one step'));
    const asked = hang(stub);
    await thread.request('thread/goal/set', { objective: 'Keep going.' });
    await asked;
    await expect.poll(() => turns).toHaveLength(2);
    expect((await failure(thread.setMode(FULL))).code).toBe('TURN_ACTIVE');
    await thread.activeTurn.interrupt();
    expect(await Promise.all(turns.map(async (turn) => (await turn.result).status))).toEqual([
      'completed',
      'interrupted',
    ]);
    expect((await thread.request('thread/goal/get')).goal.status).toBe('paused');
    await run(thread);
    expect(turns).toHaveLength(3);
  });

  test('a goal that a crash cut short goes on at resume, under the new mode, and can be stopped', async () => {
    const { host, newHost, start, stub, trial } = await real({ version });
    const thread = await start({ mode: FULL });
    const asked = hang(stub);
    await thread.request('thread/goal/set', { objective: 'Keep going.' });
    await asked;
    await kill(host);

    const { command, effects } = await trial();
    stub.push(exec(command));
    const askedAgain = hang(stub);
    const resumed = await newHost().resumeThread(thread.binding, { mode: READ_ONLY });
    const turn = await next(resumed, 'turn');
    await askedAgain;
    expect(effects()).toEqual(NO_WRITES);
    await turn.interrupt();
    expect((await resumed.request('thread/goal/get')).goal.status).toBe('paused');
  });

  async function withGoal(options, mode) {
    const world = await real({ version, ...options });
    const thread = await world.start({ mode });
    await world.run(thread);
    const [asked, begun] = [hang(world.stub), next(thread, 'turn')];
    await thread.request('thread/goal/set', { objective: 'Keep going.' });
    await Promise.all([asked, begun]);
    return { ...world, thread };
  }

  test.each(['release', 'setMode'])(
    '%s straight after a resume leaves no goal running with the old rights',
    async (how) => {
      const hasTried = ({ body }) => JSON.stringify(body.input.at(-1)).includes('tried-');
      const fallback = (request) => (hasTried(request) ? pause() : [pause(settled.promise), exec(attempt.command)]);
      const { host, newHost, thread, trial } = await withGoal({ fallback }, FULL);
      const [settled, attempt] = [deferred(), await trial()];
      await kill(host);

      const relaunched = newHost();
      const resumed = await relaunched.resumeThread(thread.binding, { mode: FULL });
      // The goal's turn may win the race. The change is then refused, and the user presses Stop.
      const narrow = () =>
        resumed.setMode(READ_ONLY).then(
          () => true,
          () => resumed.activeTurn.interrupt(),
        );
      const goesOn = await (how === 'release' ? resumed.release() : narrow());
      settled.resolve();
      if (goesOn) await expect.poll(() => attempt.effects().ran).toBe(true);
      else
        expect((await relaunched.request('thread/read', { threadId: thread.id })).thread.status.type).not.toBe(
          'active',
        );
      expect(attempt.effects()).toMatchObject({ cwd: false, outside: false });
      expect((await relaunched.request('thread/list')).data).toHaveLength(1);
    },
  );

  test('after a crash, a message is a turn of its own, and the goal waits', async () => {
    const { host, thread, run } = await withGoal();
    await kill(host);
    await run(thread);
    expect((await thread.request('thread/goal/get')).goal.status).toBe('paused');
  });

  test.each(['interrupt', 'release'])('close() straight after %s() still leaves the goal paused', async (how) => {
    const { host, newHost, thread } = await withGoal();
    await Promise.all([how === 'release' ? thread.release() : thread.activeTurn.interrupt(), host.close()]);
    const resumed = await newHost().resumeThread(thread.binding, { mode: ASK });
    expect((await resumed.request('thread/goal/get')).goal.status).toBe('paused');
  });

  test('Stop as the goal is cleared harms no one', async () => {
    const { host, thread } = await withGoal();
    await Promise.all([thread.request('thread/goal/clear'), thread.activeTurn.interrupt()]);
    expect((await host.inspect()).state).toBe('running');
  });

  test('Stop on a turn from before the goal leaves the goal alone', async () => {
    const { start, stub } = await real({ version, fallback: text('ok') });
    const thread = await start();
    const older = await thread.startTurn('hi');
    await older.result;
    const [asked, begun] = [hang(stub), next(thread, 'turn')];
    await thread.request('thread/goal/set', { objective: 'Keep going.' });
    await asked;
    await older.interrupt();
    expect(thread.activeTurn).toBe(await begun);
  });

  test("another host's goal is not disturbed by an attempt to resume its thread", async () => {
    const { newHost, thread } = await withGoal();
    const other = newHost({ graceMs: 100 });
    const heard = record(other, 'notification');
    expect((await failure(other.resumeThread(thread.binding, { mode: ASK }))).code).toBe('THREAD_LOCKED');
    await other.request('thread/list');
    expect(heard.filter(({ method }) => method.startsWith('thread/goal'))).toEqual([]);
    expect((await thread.request('thread/goal/get')).goal.status).toBe('active');
  });

  test("a fork does not take up its source's goal", async () => {
    const { host, start, stub, run } = await real({ version });
    const thread = await start();
    const { binding } = await run(thread);
    const asked = hang(stub);
    await thread.request('thread/goal/set', { objective: 'Keep going.' });
    await asked;

    const fork = await host.forkThread(binding, { mode: READ_ONLY });
    expect((await fork.request('thread/goal/get')).goal).toBeNull();
    await run(fork);
  });
});
