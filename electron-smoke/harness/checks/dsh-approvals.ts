import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch, execEscalated, pause, requestPermissions, text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { type Client, decisionsIn } from '../dsh/client.js';
import type { Json } from '../dsh/connection.js';
import { gate, pushWithSubAgent, spawnAgent } from '../dsh/scripts.js';
import { REVIEWER } from '../dsh/stock-model.js';
import { CODEX, dshWorld } from '../dsh/world.js';
import { until } from '../run.js';

/** Answers as the card does, and returns what the card shows. */
async function decide(client: Client, sessionId: string, { request }: Json, decision: string): Promise<Json> {
  const prompt = await client.route('prompt', { sessionId, callId: request.callId });
  assert.ok(await client.route('decide', { id: prompt.id, choice: prompt.decisions.indexOf(decision) }));
  return prompt;
}

export const dshApprovalChecks: Checks = {
  async 'DSH: Decline and stop stops the turn, also when a notice or a steer is waiting'(context) {
    const config = { reviewer: { ...REVIEWER, fallback: 'ask' }, reviewNotify: true };
    const { boot, codexModel, trial } = await dshWorld(context, { patch: [{ id: 'codex-review', config }] });
    const client = await boot();
    for (const steers of [false, false, true, true]) {
      const sessionId = await client.create(CODEX);
      const { step, reach } = trial(execEscalated);
      codexModel.requests.length = 0;
      codexModel.push(step);
      const turn = await client.begin(sessionId);
      const asked = await turn.reach('approval/request');
      if (steers) await client.prompt(sessionId, 'and more', 'steer');
      await decide(client, sessionId, asked, 'cancel');
      const { ending, results } = await turn.end();
      assert.deepEqual([ending, reach(), codexModel.requests.length], ['aborted', 'nowhere', 1]);
      assert.match(results.join(), /Declined/);
    }
  },

  async 'DSH: a prompt lists every file and every right that a yes would give'(context) {
    const { boot, outside, codexModel } = await dshWorld(context, { features: { request_permissions_tool: true } });
    const client = await boot();
    const [old, moved, gone] = ['old', 'moved', 'gone'].map((name) => join(outside, name)) as [string, string, string];
    writeFileSync(old, 'one\n-- two\n');
    writeFileSync(gone, 'bye\n');
    const shownFor = async (step: Parameters<typeof codexModel.push>[0]) => {
      const sessionId = await client.create(CODEX);
      codexModel.push(step, text('done'));
      const turn = await client.begin(sessionId);
      const prompt = await decide(client, sessionId, await turn.reach('approval/request'), 'decline');
      await turn.end();
      return { ...prompt, effects: prompt.effects.map(({ verb, text }: Json) => `${verb} ${text}`).toSorted() };
    };

    const edits = `*** Update File: ${old}\n*** Move to: ${moved}\n@@\n one\n--- two\n+++ three\n*** Delete File: ${gone}`;
    const patch = await shownFor(applyPatch(`*** Begin Patch\n${edits}\n*** End Patch\n`));
    assert.deepEqual(patch.effects, [`delete ${gone}`, `move ${old} → ${moved}`]);
    assert.deepEqual(patch.diffs, [
      { path: gone, oldText: 'bye\n', newText: '' },
      { path: moved, oldText: 'one\n-- two\n', newText: 'one\n++ three\n' },
    ]);
    const rights = await shownFor(
      requestPermissions({ network: { enabled: true }, file_system: { write: [outside] } }),
    );
    assert.deepEqual(
      [rights.effects, rights.decisions],
      [
        ['network ', `write ${outside}`],
        ['accept', 'decline', 'cancel'],
      ],
    );
  },

  async "DSH: a turn waits for its sub-agent's prompt, and what is decided between turns is logged in the next"(
    context,
  ) {
    const patch = [{ id: 'codex-review', config: { rules: { approve: ['touch'] } } }];
    const { boot, codexModel, trial } = await dshWorld(context, { patch });
    const client = await boot();
    const sessionId = await client.create(CODEX);
    const [asked, ruled, refused] = [trial(), trial(), trial()];
    const [isAsked, turnIsOver, childIsDone] = [gate(), gate(), gate()];
    pushWithSubAgent(
      codexModel,
      [spawnAgent('helper'), [pause(isAsked.opened), text('parent is done')], text('again')],
      [
        execEscalated(`true; ${asked.command}`),
        [pause(turnIsOver.opened), execEscalated(ruled.command)],
        execEscalated(`true; ${refused.command}`),
        () => (childIsDone.open(), text('child is done')),
      ],
    );
    const turn = await client.begin(sessionId);
    const request = await turn.reach('approval/request');
    isAsked.open();
    await until('the parent has answered', () =>
      JSON.stringify(turn.events('assistant/message')).includes('parent is done'),
    );
    assert.equal((await decide(client, sessionId, request, 'accept')).subAgent, 'helper');
    assert.equal((await turn.end()).ending, 'completed');
    turnIsOver.open();
    await childIsDone.opened;
    assert.deepEqual(
      [asked, ruled, refused].map(({ reach }) => reach()),
      ['outside', 'outside', 'nowhere'],
    );
    assert.deepEqual(decisionsIn((await client.turn(sessionId)).events()), [
      'codex/rules accept',
      'codex/approval decline',
    ]);
  },

  async 'DSH: other plugins can claim prompts and use the broker through ctx.codexApproval'(context) {
    const { boot, codexModel, trial } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    const { command, reach } = trial();
    assert.equal((await client.say(sessionId, 'go', execEscalated(`${command} # CLAIM`))).timesAsked, 0);
    assert.equal(reach(), 'outside');

    const shown = trial(execEscalated);
    codexModel.push(shown.step, shown.step, text('done'));
    const asking = await client.begin(sessionId);
    await asking.reach('approval/request');
    await client.command(sessionId, '/allow-for-session');
    const { events, timesAsked } = await asking.end();
    assert.deepEqual(
      [shown.reach(), timesAsked, events('approval/decided')[0].data.outcome, decisionsIn(events())],
      ['outside', 1, 'allowed-once', ['codex/approval acceptForSession']],
    );

    const { results, backends } = JSON.parse((await client.command(sessionId, '/own-tool')).text);
    assert.deepEqual(
      results.map(({ decision, source }: Json) => `${decision} ${source}`),
      ['decline answerer', 'acceptForSession answerer', 'acceptForSession cache'],
    );
    assert.deepEqual(Object.values(backends[0].capabilities), Array(5).fill(false));
  },
};
