import { exec, execEscalated, pause, text, usage } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { childEnded, withAgents } from '../support/agents.js';
import { collect, deferred, failure, next, nextPrompt, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import {
  ASK,
  AUTO,
  EVERYTHING,
  FULL,
  NOT_RUN,
  OLDEST,
  PINNED,
  READ_ONLY,
  VERSIONS,
  WORKSPACE,
} from '../support/real.js';

describe.each([
  [PINNED, 'v1'],
  [PINNED, 'v2'],
  [OLDEST, 'v2'],
])('Codex %s with %s sub-agents', (version, generation) => {
  test("a sub-agent's tokens are counted once, apart from the turn's, also on a new server", async () => {
    const { host, start, spawn, wake, turn } = await withAgents(generation, { version });
    const thread = await start();
    const counts = usage({ input: 100, cached: 60, output: 2000 });
    const first = next(thread, 'notification', childEnded(thread));
    const parent = await turn(
      thread,
      [spawn(), [pause(first), text('parent')]],
      [
        [exec('true'), counts],
        [text('child'), counts],
      ],
    );
    const childId = (await first).params.threadId;
    expect((await parent.result).usage.outputTokens).toBeLessThan(2000);
    expect(thread.subAgentUsage).toMatchObject({ uncachedInputTokens: 80, cacheReadTokens: 120, outputTokens: 4000 });

    await host.stop();
    const ended = next(thread, 'notification', childEnded(thread));
    await turn(thread, wake(childId), [[text('again'), counts]]);
    await ended;
    expect(thread.subAgentUsage.outputTokens).toBe(6000);
  });

  test("a sub-agent's turn and approval run inside its parent's", async () => {
    const { host, start, spawn, turn, trial } = await withAgents(generation, { version });
    const [asked, { command, effects }] = [[], await trial()];
    const thread = await start({ onApproval: (request) => (asked.push(request), 'accept') });
    const ended = next(thread, 'notification', childEnded(thread));
    const turns = record(thread, 'turn');
    const parent = await turn(
      thread,
      [...spawn(), [pause(ended), text('parent')], text('parent')],
      [execEscalated(command), text('child')],
    );

    const childId = (await ended).params.threadId;
    expect(await parent.result).toMatchObject({ status: 'completed', text: 'parent' });
    expect(effects()).toEqual(EVERYTHING);
    expect(asked).toMatchObject([{ threadId: childId, rootThreadId: thread.id }]);
    expect(turns).toEqual([parent]);
    expect((await collect(parent)).every(({ params }) => params.threadId === thread.id)).toBe(true);
    expect((await failure(host.resumeThread({ ...thread.binding, threadId: childId }, { mode: ASK }))).code).toBe(
      'THREAD_BOUND',
    );
  });

  test("interrupt() stops this turn's sub-agent and its command, and not an earlier one", async () => {
    const { start, spawn, turn, sleeper } = await withAgents(generation, { version });
    const thread = await start({ mode: FULL });
    const [earlier, later] = [sleeper(), sleeper()];
    await (
      await turn(thread, spawn(), [exec(earlier.command, { yield_time_ms: 30_000 })])
    ).result;
    await expect.poll(earlier.isRunning).toBe(true);
    const second = await turn(thread, [...spawn(), pause()], [exec(later.command, { yield_time_ms: 30_000 })]);
    await expect.poll(later.isRunning).toBe(true);

    const stopped = record(thread, 'notification');
    await second.interrupt();
    await expect.poll(later.isRunning).toBe(false);
    expect(earlier.isRunning()).toBe(true);
    expect(stopped.filter(childEnded(thread))).toMatchObject([{ params: { turn: { status: 'interrupted' } } }]);
    await thread.release();
    await expect.poll(earlier.isRunning).toBe(false);
  });

  test('after approve-for-me, a sub-agent asks the app again, and the app does not hear of its eviction', async () => {
    const { host, start, spawn, wake, turn, trial } = await withAgents(generation, { version });
    const [onApproval, { command, effects }] = [vi.fn(() => 'decline'), await trial()];
    const thread = await start({ mode: AUTO, onApproval });
    const heard = [record(thread, 'notification'), record(host, 'notification')];
    const firstEnded = next(thread, 'notification', childEnded(thread));
    await (
      await turn(thread, spawn())
    ).result;
    const childId = (await firstEnded).params.threadId;
    await thread.setMode(ASK);
    const ended = next(thread, 'notification', childEnded(thread));
    await turn(thread, wake(childId), [execEscalated(command)]);
    await ended;
    expect([onApproval.mock.calls.length, effects()]).toEqual([1, NOT_RUN]);
    expect(heard.flat().filter(({ method }) => method.endsWith('archived'))).toEqual([]);
  });

  test.each(['idle', 'working', 'released'])(
    'a sub-agent that was %s under full access wakes up narrowed',
    async (state) => {
      const { host, start, spawn, wake, turn, trial } = await withAgents(generation, { version });
      let thread = await start({ mode: FULL });
      const [before, after, reached] = [await trial(), await trial(), deferred()];
      const childId = next(thread, 'notification', ({ params }) => params.threadId && params.threadId !== thread.id);
      const firstEnded = next(thread, 'notification', childEnded(thread));
      const last = () => (reached.resolve(), state === 'working' ? pause() : text('idle'));
      await (
        await turn(thread, spawn(), [exec(before.command), last])
      ).result;
      await (state === 'working' ? reached.promise : firstEnded);
      expect(before.effects()).toEqual(EVERYTHING);

      if (state === 'released') {
        await thread.release();
        thread = await host.resumeThread(thread.binding, { mode: ASK });
      } else {
        await thread.setMode(ASK);
      }
      await firstEnded;
      const ended = next(thread, 'notification', childEnded(thread));
      await turn(thread, wake((await childId).params.threadId), [exec(after.command)]);
      await ended;
      expect(after.effects()).toEqual(WORKSPACE);
    },
  );
});

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(['v1', 'v2'])('with %s tools, a read-only thread cannot set a wider one to work', async (generation) => {
    const { host, start, wake, turn, stub } = await withAgents(generation, { version });
    const wide = await start({ mode: FULL });
    const { binding } = await (await turn(wide, [])).result;
    const options = { mode: READ_ONLY, config: { agents: { max_depth: 2 } } };
    const turns = record(wide, 'turn');
    for (const narrow of [await start(options), await host.forkThread(binding, options)]) {
      await (
        await turn(narrow, wake(wide.id))
      ).result;
      expect(stub.requests.at(-1).body.input.at(-1).output).toMatch(/not found|unsupported call/);
    }
    expect(turns).toEqual([]);
  });
});

test('a working sub-agent holds off the idle stop, and can ask after its parent has finished', async () => {
  const { host, start, spawn, turn, trial } = await withAgents('v2', { idleMs: 200 });
  const { command, effects } = await trial();
  const thread = await start({ onApproval: 'defer' });
  const exited = next(host, 'exit');
  await (
    await turn(thread, spawn(), [[pause(1500), execEscalated(command)]])
  ).result;
  host.answerApproval((await nextPrompt(host)).id, 'accept');
  expect((await exited).reason).toBe('idle');
  expect(effects()).toEqual(EVERYTHING);
});

test('a thread that no item names is traced to its parent, and a stranger is refused', async () => {
  const { host, start, inServer, replies } = fake((server) => {
    server.handlers['thread/read'] = ({ threadId }) => {
      const parents = { grandchild: 'child', child: server.turn.threadId };
      return { thread: { id: threadId, parentThreadId: parents[threadId] ?? null } };
    };
  });
  const thread = await start({ onApproval: () => 'accept' });
  await thread.startTurn('hi');
  const unowned = next(host, 'notification');
  await inServer((server) => {
    server.askApproval(1, { threadId: 'grandchild' });
    server.notify('hello', { threadId: 'stranger' });
    server.askApproval(2, { threadId: 'stranger' });
  });
  await expect
    .poll(() => Object.fromEntries(replies().map(({ id, result }) => [id, result.decision])))
    .toEqual({ 1: 'accept', 2: 'decline' });
  expect((await unowned).method).toBe('hello');
});
