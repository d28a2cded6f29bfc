import { call, pause } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { childEnded, withAgents } from '../support/agents.js';
import { bystander } from '../support/bystander.js';
import { loadedThreads } from '../support/endings.js';
import { deferred, next } from '../support/events.js';
import { PINNED, real } from '../support/real.js';
import { tappedCodex } from '../support/tapped-codex.js';

const startMany = ({ start }, length) => Promise.all(Array.from({ length }, () => start()));

test('400 threads are released at once beside a running turn', async () => {
  // Without a login shell for each, they open sooner.
  const world = await real({ config: { features: { shell_snapshot: false } } });
  const threads = await startMany(world, 400);
  const other = await bystander(world);
  await Promise.all(threads.map((thread) => thread.release()));
  const loaded = await loadedThreads(world.host);
  await other.expectUnharmed();
  expect(loaded).toHaveLength(1);
});

test('400 threads open in batches of 50 beside a running turn', { timeout: 40_000 }, async () => {
  const world = await real();
  const other = await bystander(world);
  for (let batch = 0; batch < 8; batch++) await startMany(world, 50);
  await other.expectUnharmed();
});

test('Stop does not ask about sub-agents that were closed', async () => {
  const { launch, input } = tappedCodex(PINNED);
  const { host, start, spawn, turn } = await withAgents('v1', { launch });
  const [thread, closed] = [await start(), []];
  for (let count = 0; count < 4; count++) {
    const ended = next(thread, 'notification', childEnded(thread));
    const close = async () => call('close_agent', { target: (await ended).params.threadId }, 'multi_agent_v1');
    await (
      await turn(thread, [...spawn(), close])
    ).result;
    closed.push((await ended).params.threadId);
  }
  await expect.poll(() => loadedThreads(host)).toEqual([thread.id]);

  const asked = deferred();
  const last = await turn(thread, [() => (asked.resolve(), pause())]);
  await asked.promise;
  const before = input().length;
  await last.interrupt();
  await host.close();
  const sent = input().slice(before);
  expect(sent).toContain('turn/interrupt');
  expect(closed.filter((id) => sent.includes(id))).toEqual([]);
});
