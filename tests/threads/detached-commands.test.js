import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { childEnded, withAgents } from '../support/agents.js';
import { next } from '../support/events.js';
import { FULL, VERSIONS, real } from '../support/real.js';
import { writer } from '../support/writers.js';

const rowsOf = async (thread, { name }) => (await thread.commands()).filter(({ command }) => command.includes(name));

describe.each(VERSIONS)('Codex %s', (version) => {
  test('commands() lists a daemon as detached, and stopCommand() ends just the command that it names', async () => {
    const { start, run, outside } = await real({ version });
    const writers = [writer(outside, 'daemon'), writer(outside, 'timeout'), writer(outside, 'daemon')];
    const [thread, other] = [await start({ mode: FULL }), await start({ mode: FULL })];
    await run(thread, ...writers.map(({ step }) => step()));
    await writers[1].started();
    const rows = (await Promise.all(writers.map((each) => rowsOf(thread, each)))).flat();
    expect(rows).toMatchObject([true, false, true].map((detached) => ({ detached, threadId: thread.id })));
    expect(await other.commands()).toEqual([]);
    await other.stopCommand(rows[2].processId).catch(() => {});

    const running = () => writers.map(({ isRunning }) => isRunning());
    await thread.stopCommand(rows[0].processId);
    await expect.poll(running, { timeout: 3000 }).toEqual([false, true, true]);
    await thread.stopCommand(rows[1].processId);
    await expect.poll(running, { timeout: 3000 }).toEqual([false, false, true]);
    await thread.stopCommand(rows[0].processId);
    expect(await thread.commands()).toMatchObject([{ processId: rows[2].processId }]);
  });

  test("a sub-agent's daemon is listed under the sub-agent's id, and can be stopped", async () => {
    const { start, spawn, turn, outside } = await withAgents('v2', { version });
    const [thread, daemon] = [await start({ mode: FULL }), writer(outside, 'daemon')];
    const ended = next(thread, 'notification', childEnded(thread));
    await turn(thread, spawn(), [daemon.step()]);
    const { threadId } = (await ended).params;
    const rows = await rowsOf(thread, daemon);
    expect(rows).toMatchObject([{ threadId, detached: true }]);
    await thread.stopCommand(rows[0].processId);
    await expect.poll(daemon.isRunning, { timeout: 3000 }).toBe(false);
  });

  test('a daemon holds off the idle stop until it ends', async () => {
    const { host, start, run, outside } = await real({ version, idleMs: 200, graceMs: 200 });
    const { step, file } = writer(outside, 'daemon', 3000);
    await run(await start({ mode: FULL }), step());
    expect((await next(host, 'exit')).reason).toBe('idle');
    const times = readFileSync(file, 'utf8')
      .match(/\d+$/gm)
      .map((microseconds) => microseconds / 1000);
    expect(times.at(-1) - times[0]).toBeGreaterThan(2700);
  });
});
