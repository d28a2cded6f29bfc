// Codex sets off a goal's next turn as soon as the last has ended, and announces it only later.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exec, execEscalated, review, text } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { loadedThreads } from '../support/endings.js';
import { deferred } from '../support/events.js';
import { metadataOf, runFirstTurnOfGoal, unlessTurnActive } from '../support/goals.js';
import { ASK, AUTO, FULL, READ_ONLY, VERSIONS, real } from '../support/real.js';

const GOAL_ENDINGS = {
  cleared: (thread) => thread.request('thread/goal/clear'),
  paused: (thread) => thread.request('thread/goal/set', { status: 'paused' }),
};

/** If the goal's next turn has won the race, the user presses Stop and tries again. */
const narrow = (thread) =>
  vi.waitFor(
    () =>
      thread.setMode(READ_ONLY).catch(async (error) => (await thread.activeTurn?.interrupt(), Promise.reject(error))),
    { timeout: 15_000 },
  );

/** A thread's first turn ends at once. A later one waits for `nextStep`, takes it, and ends. */
function goalModel() {
  const [firstTurns, nextSteps] = [new Map(), new Map()];
  const nextStep = (threadId) => nextSteps.get(threadId) ?? nextSteps.set(threadId, deferred()).get(threadId);
  async function fallback(request) {
    if (request.headers['x-openai-subagent'] === 'guardian') return review('allow');
    const { thread_id: threadId, turn_id: turnId } = metadataOf(request);
    if (!firstTurns.has(threadId)) firstTurns.set(threadId, turnId);
    if (firstTurns.get(threadId) === turnId || request.body.input.at(-1).type === 'function_call_output')
      return text('done');
    return nextStep(threadId).promise;
  }
  return { fallback, nextStep };
}

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each([
    ['cleared', 'narrowed'],
    ['cleared', 'released'],
    ['paused', 'narrowed'],
    ['paused', 'released'],
  ])('once a goal is %s and its thread %s, its next turn runs nothing', async (ending, how) => {
    const { fallback, nextStep } = goalModel();
    const { host, start, outside } = await real({ version, fallback });
    const stillLoaded = [];
    for (let attempt = 0; attempt < 3; attempt++) {
      const thread = await start({ mode: FULL });
      await runFirstTurnOfGoal(thread);
      await GOAL_ENDINGS[ending](thread);
      await (how === 'narrowed' ? narrow(thread) : thread.release());
      stillLoaded.push(...(await loadedThreads(host)));

      nextStep(thread.id).resolve(exec(`touch ${outside}/attempt-${attempt}`));
      const status = async () => (await host.request('thread/read', { threadId: thread.id })).thread.status.type;
      await expect.poll(status).not.toBe('active');
    }
    expect(readdirSync(outside)).toEqual([]);
    expect(stillLoaded).toEqual([]);
  });

  test('after approve-for-me becomes Ask between two turns, the goal goes on and the app is asked', async () => {
    const { fallback, nextStep } = goalModel();
    const { start, stub, outside } = await real({ version, fallback });
    const changed = [];

    async function changeOnce(delayMs) {
      const onApproval = vi.fn(() => 'decline');
      const thread = await start({ mode: AUTO, onApproval });
      await runFirstTurnOfGoal(thread);
      // The gap is a few milliseconds long, and each part of it has a race of its own.
      if (delayMs > 0) await sleep(delayMs);
      if (await thread.setMode(ASK).then(() => true, unlessTurnActive)) {
        changed.push(thread.id);
        const file = join(outside, thread.id);
        nextStep(thread.id).resolve(execEscalated(`touch ${file}`));
        await expect.poll(() => onApproval.mock.calls.length > 0 || existsSync(file)).toBe(true);
        expect(existsSync(file)).toBe(false);
        expect((await thread.request('thread/goal/get')).goal.status).toBe('active');
      }
      await thread.release();
    }

    for (let round = 0; round < 12 && changed.length < 12; round++) await Promise.all([0, 0, 2, 5].map(changeOnce));
    expect(changed.length).toBeGreaterThan(0);
    expect(stub.requests.filter(({ headers }) => headers['x-openai-subagent'] === 'guardian')).toHaveLength(0);
  });
});
