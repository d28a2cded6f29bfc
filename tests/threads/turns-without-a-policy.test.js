// A review, a compaction and a goal carry no policy, and Codex decides when they begin.
import { setTimeout as sleep } from 'node:timers/promises';
import { exec, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { bystander } from '../support/bystander.js';
import { deferred } from '../support/events.js';
import { runFirstTurnOfGoal, setGoal, unlessTurnActive } from '../support/goals.js';
import { NO_WRITES, READ_ONLY, VERSIONS, real } from '../support/real.js';

const target = { type: 'custom', instructions: 'Look it over.' };

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(['review', 'compaction', 'goal'])(
    'a %s runs in a thread that became read-only before its first turn',
    async (kind) => {
      const { start, stub, trial } = await real({ version, requestTimeoutMs: 5000 });
      const [thread, { command, effects }, reached] = [await start(), await trial(), deferred()];
      await thread.setMode(READ_ONLY);
      if (kind !== 'compaction') stub.push(exec(command));
      stub.push(() => (reached.resolve(), pause()));
      await { review: () => thread.review(target), compaction: () => thread.compact(), goal: () => setGoal(thread) }[
        kind
      ]();
      await reached.promise;
      expect(effects()).toEqual({ ...NO_WRITES, ran: kind !== 'compaction' });
    },
  );

  test("review() as a goal's turn is about to begin gives a review or TURN_ACTIVE, and harms no one", async () => {
    const fallback = ({ headers }) => [pause(100), text(headers['x-openai-subagent'] ? 'reviewed' : 'done')];
    const world = await real({ version, fallback });
    const other = await bystander(world);
    for (const delayMs of [0, 1, 2, 4]) {
      for (const reachGap of [setGoal, runFirstTurnOfGoal]) {
        const thread = await world.start();
        await world.run(thread);
        await reachGap(thread);
        // The gap is a few milliseconds long, and each part of it has a race of its own.
        if (delayMs > 0) await sleep(delayMs);
        const review = await thread.review(target).catch(unlessTurnActive);
        if (review)
          expect(await review.result).toMatchObject({ status: 'completed', text: expect.stringContaining('reviewed') });
        await thread.request('thread/goal/clear');
        await expect.poll(() => thread.activeTurn, { timeout: 5000 }).toBeUndefined();
        await thread.release();
      }
    }
    await other.expectUnharmed();
  });
});
