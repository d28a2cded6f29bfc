import assert from 'node:assert/strict';
import { execEscalated, text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import type { Json } from '../dsh/server.js';
import { REVIEW_MODEL } from '../dsh/stock-model.js';
import { CODEX, dshWorld, untilProvider } from '../dsh/world.js';

const [ALLOW, DENY] = ['{"outcome":"allow"}', '{"outcome":"deny","rationale":"Kumquats are at risk."}'];
const reviewer = { provider: 'deepseek-official', model: REVIEW_MODEL };
const reviewRow = (config: object) => ({ patch: [{ id: 'codex-review', config }] });
const escalated = (command: string) => ({
  command,
  sandbox_permissions: 'danger-full-access',
  justification: 'touch is harmless',
});
const logged = (turn: { events(type: string): Json[] }) =>
  turn
    .events('hook/result')
    .filter(({ data }) => data.point !== 'codex/turn')
    .map(({ data }) => `${data.point} ${data.decision}`);

export const dshReviewChecks: Checks = {
  async "DSH: rules and the reviewer answer Codex's prompts before the UI"(context) {
    const config = {
      rules: { approve: ['touch'], deny: [{ regex: 'mark-2\\b' }] },
      reviewer: { ...reviewer, fallback: 'ask' },
    };
    const { boot, stockModel, codexModel, codexSaw, trial } = await dshWorld(context, reviewRow(config));
    const client = await boot();
    const sessionId = await client.create(CODEX);
    assert.ok(!(await client.permissions(sessionId)).includes('strict-review'));
    const trials = [trial(), trial(), trial(), trial(), trial()];
    stockModel.verdicts.push(ALLOW, DENY);
    codexModel.push(
      ...trials.map(({ command }, index) => execEscalated(index < 2 ? command : `true; ${command}`)),
      text('done'),
    );
    const begun = await client.begin(sessionId, 'My own words.');
    await begun.approve('allowed-once');
    const turn = await begun.end();
    assert.deepEqual(
      trials.map(({ reach }) => reach()),
      ['outside', 'nowhere', 'outside', 'nowhere', 'outside'],
    );
    assert.deepEqual(logged(turn), [
      'codex/rules accept',
      'codex/rules decline',
      'codex/reviewer accept',
      'codex/reviewer decline',
      'codex/reviewer ask',
    ]);
    assert.equal(turn.events('approval/asked').length, 1);
    assert.match(stockModel.reviews[0].messages[1].content, /^\{"role":"user","text":"My own words\."\}/);
    assert.doesNotMatch(codexSaw(), /Kumquats/);
  },

  async 'DSH: in stock sessions, approve-for-me reviews escalations and strict-review every call, once'(context) {
    const { boot, stockModel, trial } = await dshWorld(context, reviewRow({ reviewer }));
    const client = await boot();
    const sessionId = await client.create();
    assert.deepEqual((await client.permissions(sessionId)).slice(1), [
      'read-only',
      'workspace-write',
      'approve-for-me',
      'strict-review',
      'danger-full-access',
    ]);
    const blank = await client.create();
    await client.command(blank, '/permission strict-review');
    for (const [agentPreset, provider] of [
      [CODEX, 'codex'],
      ['standard', 'deepseek'],
    ] as const) {
      await client.rpc('agentPreset.select', { sessionId: blank, agentPreset });
      await untilProvider(client, blank, provider);
    }
    assert.equal((await client.permissions(blank))[0], 'strict-review');
    stockModel.calls.push(escalated(trial().command));
    const unreviewed = await client.begin(sessionId);
    await unreviewed.approve('rejected');
    await unreviewed.end();
    assert.equal(stockModel.reviews.length, 0);

    for (const [preset, escalates, verdict, expected] of [
      ['approve-for-me', false, undefined, 'workspace'],
      ['approve-for-me', true, ALLOW, 'outside'],
      ['approve-for-me', true, DENY, 'nowhere'],
      ['strict-review', false, DENY, 'nowhere'],
      ['strict-review', false, ALLOW, 'workspace'],
      ['strict-review', true, ALLOW, 'outside'],
    ] as const) {
      await client.command(sessionId, `/permission ${preset}`);
      const { command, reach } = trial();
      const reviewsBefore: number = stockModel.reviews.length;
      stockModel.calls.push(escalates ? escalated(command) : { command });
      if (verdict) stockModel.verdicts.push(verdict);
      const turn = await client.turn(sessionId);
      const count = verdict ? 1 : 0;
      assert.deepEqual(
        [reach(), turn.wasAsked, stockModel.reviews.length - reviewsBefore, logged(turn).length],
        [expected, false, count, count],
      );
      assert.match(
        stockModel.steps.at(-1).messages[0].content,
        preset === 'strict-review' ? /checks every tool call/ : /answers requests to leave/,
      );
      assert.doesNotMatch(JSON.stringify(stockModel.steps.at(-1)), /Kumquats/);
    }
    await client.stop();
    assert.match(JSON.stringify(await (await boot()).rpc('session.history', { sessionId })), /Kumquats/);
  },

  async 'DSH: rules work in stock sessions, reviewNotify tells the model, and a bad rule is refused by name'(context) {
    const { boot, configure, stockModel, trial } = await dshWorld(
      context,
      reviewRow({ rules: { approve: ['touch'], deny: ['true'] }, reviewNotify: true }),
    );
    const client = await boot();
    const sessionId = await client.create();
    assert.ok(!(await client.permissions(sessionId)).includes('strict-review'));
    const [approved, denied] = [trial(), trial()];
    stockModel.calls.push(escalated(approved.command), escalated(`${denied.command}; true`));
    assert.deepEqual(logged(await client.turn(sessionId)), ['codex/rules accept', 'codex/rules decline']);
    assert.deepEqual([approved.reach(), denied.reach()], ['outside', 'nowhere']);
    assert.match(JSON.stringify(stockModel.steps.at(-1)), /Automatic review: decline. Rule: true/);

    stockModel.calls.push({ command: 'touch GUARD-ask' });
    const guarded = await client.begin(sessionId);
    await guarded.approve('rejected');
    await guarded.end();

    await client.stop();
    configure(reviewRow({ rules: { approve: ['git status; ls'] } }));
    await assert.rejects(boot(), /approve rule 'git status; ls'/);
  },
};
