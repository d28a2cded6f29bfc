// Codex's own interrupt and terminate miss these. Each check comes straight after the promise has resolved.
import { readdirSync } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { call, exec, execEscalated, pause, review, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { childEnded, withAgents } from '../support/agents.js';
import { ENDINGS, UNLOADINGS } from '../support/endings.js';
import { next } from '../support/events.js';
import { readProc } from '../support/processes.js';
import { ASK, AUTO, FULL, READ_ONLY, VERSIONS, real } from '../support/real.js';
import { writer } from '../support/writers.js';

const allStarted = (writers) => Promise.all(writers.map(({ started }) => started()));
const running = (writers) => writers.map(({ isRunning }) => isRunning());

function childrenOf(pid) {
  try {
    const lists = readdirSync(`/proc/${pid}/task`).map((task) => readProc(pid, `task/${task}/children`));
    return lists.join(' ').split(' ').filter(Boolean);
  } catch {
    return [];
  }
}

describe.each(VERSIONS)('Codex %s', (version) => {
  describe.each(Object.keys(ENDINGS))('%s', (how) => {
    test.each([
      ['full access', FULL, exec],
      ['an accept', ASK, execEscalated],
    ])('ends a daemon and a `timeout … | tail` that had %s', async (_, mode, run) => {
      const { start, stub, outside } = await real({ version });
      const writers = [writer(outside, 'daemon'), writer(outside, 'timeout')];
      const thread = await start({ mode, onApproval: () => 'accept' });
      stub.push(...writers.map(({ step }) => step(run)), how === 'a narrowing' ? text('done') : pause());
      const turn = await thread.startTurn('go');
      await Promise.all([allStarted(writers), how === 'a narrowing' && turn.result]);
      expect(running(writers)).toEqual([true, true]);
      await expect
        .poll(() => thread.commands())
        .toContainEqual(expect.objectContaining({ command: expect.stringContaining(writers[1].name) }));

      await ENDINGS[how](thread, turn);
      expect(running(writers)).toEqual([false, false]);
    });

    test("ends a sub-agent's daemon and a review's", async () => {
      const { start, stub, spawn, turn, outside } = await withAgents('v2', { version });
      const writers = [writer(outside, 'daemon'), writer(outside, 'daemon')];
      const thread = await start({ mode: FULL });
      const ended = next(thread, 'notification', childEnded(thread));
      const parent = await turn(thread, spawn(), [writers[0].step()]);
      await Promise.all([parent.result, ended]);
      stub.push(writers[1].step());
      const reviewing = await thread.review({ type: 'custom', instructions: 'Look it over.' });
      await reviewing.result;
      expect(running(writers)).toEqual([true, true]);

      await ENDINGS[how](thread, reviewing);
      expect(running(writers)).toEqual([how === 'interrupt()', false]);
      if (how === 'interrupt()') await parent.interrupt();
      expect(running(writers)).toEqual([false, false]);
    });
  });

  test("interrupt() spares an earlier turn's daemon and `timeout`", async () => {
    const { start, run, stub, outside } = await real({ version });
    const writers = [writer(outside, 'daemon'), writer(outside, 'timeout'), writer(outside, 'daemon')];
    const thread = await start({ mode: FULL });
    await run(thread, writers[0].step(), writers[1].step());
    stub.push(writers[2].step(), pause());
    const turn = await thread.startTurn('go');
    await allStarted(writers);
    await turn.interrupt();
    expect(running(writers)).toEqual([true, true, false]);
  });

  test('interrupt() ends a command whose sandbox is just starting', async () => {
    const { host, start, stub, cwd } = await real({ version, fallback: pause() });
    const [{ pid }, thread] = [await host.start(), await start()];
    const writers = Array.from({ length: 10 }, () => writer(cwd));
    for (const { name, command, hasWritten, isRunning } of writers) {
      const isSandbox = (line) => /^[^\0]*bwrap\0/.test(line) && line.includes(name);
      const isStarting = () =>
        childrenOf(pid)
          .flatMap(childrenOf)
          .some((child) => isSandbox(readProc(child, 'cmdline')));
      stub.push(exec(command));
      const turn = await thread.startTurn('go');
      // The moment lasts a few milliseconds, and no event marks it.
      while (thread.activeTurn && !isStarting() && !hasWritten()) await nextTick();
      await turn.interrupt();
      expect([(await turn.result).status, isRunning()]).toEqual(['interrupted', false]);
    }
    expect(running(writers)).not.toContain(true);
  });

  test('setMode() waits for a turn that is being stopped', async () => {
    const { start, stub, outside } = await real({ version });
    const [thread, { step, started, isRunning }] = [await start({ mode: FULL }), writer(outside, 'timeout')];
    stub.push(step(), pause());
    const turn = await thread.startTurn('go');
    await started();
    void turn.interrupt();
    await thread.setMode(READ_ONLY);
    expect([thread.mode, isRunning()]).toEqual([READ_ONLY, false]);
  });

  test('a change from approve-for-me to Ask keeps the commands', async () => {
    const { start, run, cwd } = await real({ version });
    const [thread, { step, started, isRunning }] = [await start({ mode: AUTO }), writer(cwd)];
    await run(thread, step());
    await started();
    await thread.setMode(ASK);
    await run(thread);
    expect(isRunning()).toBe(true);
  });

  test('after a change from approve-for-me to Ask, a terminal that the reviewer allowed takes no input unasked', async () => {
    const { start, run, modelSaw, outside } = await real({ version });
    const thread = await start({ mode: AUTO, onApproval: () => 'decline' });
    await run(thread, execEscalated('bash --norc', { tty: true, yield_time_ms: 250 }), review('allow'));
    const session_id = Number(modelSaw().match(/session ID (\d+)/)[1]);
    await thread.setMode(ASK);
    await run(thread, call('write_stdin', { session_id, chars: `touch ${outside}/typed\n`, yield_time_ms: 500 }));
    expect(readdirSync(outside)).toEqual([]);
  });

  test.each(UNLOADINGS)(
    'an untraceable orphan ends with %s of the only thread that could have started it',
    async (how) => {
      const { start, run, outside } = await real({ version });
      const [thread, ...idle] = [await start({ mode: FULL }), await start({ mode: FULL }), await start({ mode: FULL })];
      for (const other of idle) await run(other);
      const { step, isRunning } = writer(outside, 'orphan');
      await run(thread, step());
      await ENDINGS[how](idle[0]);
      expect(isRunning()).toBe(true);
      await ENDINGS[how](thread);
      expect(isRunning()).toBe(false);
    },
  );

  test.each(['first', 'last'])(
    'an orphan that two threads could have started ends with both, its own going %s',
    async (order) => {
      const { start, run, outside } = await real({ version });
      const [own, other] = [await start({ mode: FULL }), await start({ mode: FULL })];
      const [busy, orphan] = [writer(outside), writer(outside, 'orphan')];
      await run(other, busy.step());
      await busy.started();
      await run(own, orphan.step());
      if (order === 'last') await other.release();
      expect(orphan.isRunning()).toBe(true);
      await own.setMode(READ_ONLY);
      if (order === 'first') await other.release();
      expect(orphan.isRunning()).toBe(false);
    },
  );
});
