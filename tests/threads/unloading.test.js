import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpError, pause } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { childEnded, withAgents } from '../support/agents.js';
import { ENDINGS, UNLOADINGS, loadedThreads } from '../support/endings.js';
import { deferred, next, record } from '../support/events.js';
import { setGoal } from '../support/goals.js';
import { mcpCall, mcpConfig } from '../support/mcp.js';
import { isRunning } from '../support/processes.js';
import { ASK, FULL, NO_WRITES, READ_ONLY, VERSIONS, real } from '../support/real.js';
import { writer } from '../support/writers.js';

/** A full-access thread with an MCP server of its own. */
async function withMcpServer({ start, run, base }, name, ...flags) {
  const mark = join(base, `${name}.pid`);
  const thread = await start({ mode: FULL, config: mcpConfig('--mark', mark, ...flags) });
  await run(thread);
  return { thread, mcpPid: () => Number(readFileSync(mark, 'utf8')) };
}

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(UNLOADINGS)("%s frees the thread's lock and ends its MCP server at once", async (how) => {
    const world = await real({ version });
    const { thread, mcpPid } = await withMcpServer(world, 'own', '--stubborn');
    const [pid, otherApp, exits] = [mcpPid(), world.newHost({ graceMs: 1 }), record(world.host, 'exit')];
    await otherApp.start();
    expect(isRunning(pid)).toBe(true);

    await ENDINGS[how](thread);
    const [isMcpRunning, loaded] = [isRunning(pid), await loadedThreads(world.host)];
    const resumed = await otherApp.resumeThread(thread.binding, { mode: ASK }).then(
      () => 'resumed',
      ({ code }) => code,
    );
    expect([isMcpRunning, loaded, resumed, exits]).toEqual([false, [], 'resumed', []]);
  });

  test.each(UNLOADINGS)('%s unloads the sub-agents too, idle or working', async (how) => {
    const { host, start, spawn, turn, outside } = await withAgents('v2', { version });
    const [thread, { step, started }] = [await start({ mode: FULL }), writer(outside)];
    const ended = next(thread, 'notification', childEnded(thread));
    await Promise.all([(await turn(thread, spawn())).result, ended]);
    await Promise.all([(await turn(thread, spawn(), [step(), pause()])).result, started()]);
    expect(await loadedThreads(host)).toHaveLength(3);
    await ENDINGS[how](thread);
    expect(await loadedThreads(host)).toEqual([]);
  });

  test('no sub-agent is left in the archive, also one that an earlier narrowing unloaded', async () => {
    const { start, run, spawn, turn, home } = await withAgents('v2', { version });
    const thread = await start({ mode: FULL });
    const ended = next(thread, 'notification', childEnded(thread));
    await Promise.all([(await turn(thread, spawn())).result, ended]);
    await thread.setMode(ASK);
    await run(thread);
    await thread.setMode(READ_ONLY);
    const files = readdirSync(home, { recursive: true });
    const logsIn = (folder) => files.filter((file) => file.startsWith(`${folder}/`) && file.endsWith('.jsonl')).length;
    expect([logsIn('sessions'), logsIn('archived_sessions')]).toEqual([2, 0]);
  });

  test.each(['v1', 'v2'])(
    'release() in the middle of a %s spawn unloads all and keeps the server',
    async (generation) => {
      const { host, start, spawn, stub } = await withAgents(generation, { version, fallback: pause() });
      const exits = record(host, 'exit');
      // No event marks the moment between the sub-agent's creation and its first turn.
      for (let delayMs = 0; delayMs < 60; delayMs += 3) {
        const [thread, asked] = [await start({ mode: FULL }), deferred()];
        stub.push(() => (asked.resolve(), spawn()));
        await Promise.all([thread.startTurn('go'), asked.promise]);
        await sleep(delayMs);
        await thread.release();
      }
      expect([await loadedThreads(host), exits]).toEqual([[], []]);
    },
  );

  test("no ending touches another thread's commands, daemons or MCP server", async () => {
    const world = await real({ version });
    const { start, run, outside } = world;
    const other = await withMcpServer(world, 'other');
    const [theirs, pid] = [['plain', 'timeout', 'daemon'].map((shape) => writer(outside, shape)), other.mcpPid()];
    await run(other.thread, ...theirs.map(({ step }) => step()));

    const survivors = {};
    for (const [how, end] of Object.entries(ENDINGS)) {
      const [thread, own] = [await start({ mode: FULL, config: mcpConfig() }), writer(outside, 'daemon')];
      const begun = next(thread, 'turn');
      await run(thread, own.step());
      await end(thread, await begun);
      survivors[how] = own.isRunning();
      expect([isRunning(pid), ...theirs.map((each) => each.isRunning())]).toEqual([true, true, true, true]);
    }
    await run(other.thread, mcpCall('touch', { path: join(outside, 'by-mcp') }));
    expect([existsSync(join(outside, 'by-mcp')), other.mcpPid()]).toEqual([true, pid]);
    expect(survivors).toEqual({ 'interrupt()': false, 'a narrowing': false, 'release()': false });
  });
});

test.each(UNLOADINGS)('after %s, a resume waits until Codex has finished unloading the thread', async (how) => {
  // An MCP server that will not leave makes the unload take seconds.
  const world = await real({ config: { top: 'thread_unload_delay_secs = 0' } });
  const { thread } = await withMcpServer(world, 'own', '--stubborn');
  const exits = record(world.host, 'exit');
  const ended = ENDINGS[how](thread);
  // No event marks the beginning of the unload.
  await sleep(300);
  if (how === 'release()') await ended;
  const resumed = how === 'release()' ? await world.host.resumeThread(thread.binding, { mode: READ_ONLY }) : thread;
  await Promise.all([resumed.request('thread/goal/get'), ended]);
  expect([await world.rights(resumed), exits]).toEqual([NO_WRITES, []]);
});

test('the pinned Codex unloads a thread with a sub-agent, a goal or a failed turn without archiving it', async () => {
  const { host, start, run, stub, spawn, turn, home } = await withAgents('v2');
  const [parent, failed, withGoal] = [await start({ mode: FULL }), await start({ mode: FULL }), await start()];
  const ended = next(parent, 'notification', childEnded(parent));
  await Promise.all([(await turn(parent, spawn())).result, ended]);
  await parent.release();

  stub.push(httpError(400));
  expect((await (await failed.startTurn('go')).result).status).toBe('failed');
  await failed.setMode(READ_ONLY);
  await run(failed);

  stub.push(pause());
  await Promise.all([next(withGoal, 'turn'), setGoal(withGoal)]);
  await withGoal.release();

  // Codex makes this folder when it first archives a thread, and leaves it there.
  const hasArchived = () => existsSync(join(home, 'archived_sessions'));
  expect(hasArchived()).toBe(false);
  await host.request('thread/archive', { threadId: parent.id });
  expect(hasArchived()).toBe(true);
});
