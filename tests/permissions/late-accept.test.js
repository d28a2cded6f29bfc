// The user accepts in the very tick in which the app takes the rights away.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { addFile, execEscalated, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { withAgents } from '../support/agents.js';
import { ENDINGS } from '../support/endings.js';
import { nextPrompt } from '../support/events.js';
import { setGoal } from '../support/goals.js';
import { VERSIONS, real } from '../support/real.js';
import { tappedCodex } from '../support/tapped-codex.js';

// A patch is applied sooner than a command starts, so it also shows an accept that only just got through.
const STEPS = [(file) => execEscalated(`touch ${file}`), (file) => addFile(file, 'written')];

/** What an accept sets off often loses the race with the interrupt, so what Codex was told counts too. */
async function expectNoAccept({ host, start, run, outside }, input) {
  // One accept that is in time shows that both checks can see one.
  await run(await start({ onApproval: () => 'accept' }), execEscalated(`touch ${outside}/in-time`));
  await host.stop();
  expect(readdirSync(outside)).toEqual(['in-time']);
  expect(input().match(/"decision":"accept"/g)).toHaveLength(1);
}

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(['interrupt()', 'release()'])('an accept just after %s runs nothing', async (how) => {
    const { launch, input } = tappedCodex(version);
    const world = await real({ launch, fallback: pause() });
    const { host, start, stub, outside } = world;
    // With a goal, the host has that to pause before it can interrupt.
    for (const [kind, begin] of Object.entries({ turn: (thread) => thread.startTurn('go'), goal: setGoal })) {
      for (const [index, step] of STEPS.entries()) {
        const thread = await start({ onApproval: 'defer' });
        stub.push(step(join(outside, `${kind}-${index}`)));
        await begin(thread);
        const { id } = await nextPrompt(host);

        const ended = ENDINGS[how](thread, thread.activeTurn);
        host.answerApproval(id, 'accept');
        await ended;
        expect(host.pendingApprovals()).toEqual([]);
      }
    }
    await expectNoAccept(world, input);
  });

  test.each(Object.keys(ENDINGS))("an accept for a sub-agent just after its parent's %s runs nothing", async (how) => {
    const { launch, input } = tappedCodex(version);
    const world = await withAgents('v2', { launch });
    const { host, start, spawn, turn, outside } = world;
    for (const [index, step] of STEPS.entries()) {
      const thread = await start({ onApproval: 'defer' });
      const parent = await turn(thread, [...spawn(), text('done')], [step(join(outside, `step-${index}`))]);
      const [{ id }] = await Promise.all([nextPrompt(host), parent.result]);

      const ended = ENDINGS[how](thread, parent);
      host.answerApproval(id, 'accept');
      await ended;
      expect(host.pendingApprovals()).toEqual([]);
    }
    await expectNoAccept(world, input);
  });
});
