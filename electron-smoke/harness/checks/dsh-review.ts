import assert from 'node:assert/strict';
import { execEscalated, text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { decisionsIn } from '../dsh/client.js';
import type { Json } from '../dsh/connection.js';
import { gate } from '../dsh/scripts.js';
import { REVIEWER as reviewer } from '../dsh/stock-model.js';
import { CODEX, type Setup, dshWorld } from '../dsh/world.js';
import { until } from '../run.js';

const [ALLOW, DENY] = ['{"outcome":"allow"}', '{"outcome":"deny","rationale":"Kumquats are at risk."}'];
const reviewRow = (config: object) => ({ patch: [{ id: 'codex-review', config }] });
const escalated = (command: string) => ({
  command,
  sandbox_permissions: 'danger-full-access',
  justification: 'touch is harmless',
});
const logged = (turn: { events(): Json[] }) => decisionsIn(turn.events());

export const dshReviewChecks: Checks = {
  async "DSH: rules and the reviewer answer Codex's prompts before the UI"(context) {
    const config = {
      rules: { approve: ['touch'], deny: [{ regex: 'mark-2\\b' }] },
      reviewer: { ...reviewer, fallback: 'ask' },
    };
    const { boot, stockModel, codexModel, codexSaw, trial } = await dshWorld(context, reviewRow(config));
    const client = await boot();
    const sessionId = await client.create(CODEX);
    assert.equal((await client.command(sessionId, '/permission strict-review')).kind, 'error');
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
    assert.match(stockModel.reviews[0].messages[0].content[0].text, /^\{"role":"user","text":"My own words\."\}/);
    assert.doesNotMatch(codexSaw(), /Kumquats/);
  },

  async 'DSH: in stock sessions, approve-for-me reviews escalations and strict-review every call, once'(context) {
    const { boot, stockModel, trial } = await dshWorld(context, reviewRow({ reviewer }));
    const client = await boot();
    const sessionId = await client.create();
    assert.deepEqual(await client.stockPresets(), [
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
      await client.call('agentPresets/select', { agentId: blank, agentPreset });
      await client.untilProvider(blank, provider);
    }
    assert.equal(await client.mode(blank), 'strict-review');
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
        [reach(), turn.timesAsked, stockModel.reviews.length - reviewsBefore, logged(turn).length],
        [expected, 0, count, count],
      );
      assert.match(
        JSON.stringify(stockModel.steps.at(-1)),
        preset === 'strict-review' ? /checks every tool call/ : /answers requests to leave/,
      );
      assert.doesNotMatch(JSON.stringify(stockModel.steps.at(-1).messages), /Kumquats/);
    }
    await client.stop();
    assert.match(JSON.stringify(await (await boot()).history(sessionId)), /Kumquats/);
  },

  async 'DSH: strict review asks the user at most once for a call, and names its escalation'(context) {
    const { boot, stockModel, trial } = await dshWorld(
      context,
      reviewRow({ reviewer: { ...reviewer, fallback: 'ask' } }),
    );
    const client = await boot();
    const sessionId = await client.create();
    await client.command(sessionId, '/permission strict-review');
    for (const [remark, verdict, outcome, expected] of [
      ['', undefined, 'allowed-once', 'outside'],
      ['', undefined, 'rejected', 'nowhere'],
      ['GUARD-ask', undefined, 'allowed-once', 'outside'],
      ['GUARD-ask', ALLOW, 'allowed-once', 'outside'],
      ['GUARD-ask', ALLOW, 'rejected', 'nowhere'],
    ] as const) {
      const { command, reach } = trial();
      stockModel.calls.push(escalated(`${command} # ${remark}`));
      if (verdict) stockModel.verdicts.push(verdict);
      const turn = await client.begin(sessionId);
      assert.match((await turn.approve(outcome)).reason, /danger-full-access/);
      assert.deepEqual([(await turn.end()).timesAsked, reach()], [1, expected]);
    }
  },

  async 'DSH: strict review holds while its row is edited, and when a guard is loaded after it'(context) {
    const row = (policy: string) => reviewRow({ reviewer: { ...reviewer, policy, fallback: 'ask' } });
    const { boot, configure, stockModel, trial } = await dshWorld(context, row('first'));
    const client = await boot();
    const sessionId = await client.create();
    await client.command(sessionId, '/permission strict-review');
    /** Each load of the row writes the session's preset again. */
    async function edit(setup: Setup): Promise<void> {
      const count = async () =>
        (await client.history(sessionId)).filter(({ type }) => type === 'permission/preset').length;
      const before = await count();
      configure(setup);
      await until('DSH has read the edit', async () => (await count()) > before);
    }

    const [reviewed, verdict] = [trial(), gate<string>()];
    stockModel.calls.push(escalated(reviewed.command));
    stockModel.verdicts.push(verdict.opened);
    const reviewing = await client.begin(sessionId);
    await reviewing.reach('hook/invoked');
    await edit(row('second'));
    verdict.open(ALLOW);
    assert.deepEqual([logged(await reviewing.end()), reviewed.reach()], [['codex/reviewer accept'], 'outside']);

    const asked = trial();
    stockModel.calls.push(escalated(asked.command));
    const asking = await client.begin(sessionId);
    await asking.reach('approval/request');
    await edit(row('third'));
    await asking.approve('allowed-once');
    assert.deepEqual([(await asking.end()).timesAsked, asked.reach()], [1, 'outside']);

    await client.command(sessionId, '/add-outer-guard');
    const guarded = trial();
    stockModel.calls.push({ command: guarded.command });
    stockModel.verdicts.push(ALLOW);
    const guarding = await client.begin(sessionId);
    await guarding.approve('rejected');
    assert.deepEqual([(await guarding.end()).timesAsked, guarded.reach()], [1, 'nowhere']);

    await edit({});
    assert.equal(await client.mode(sessionId), 'workspace-write');
  },

  async 'DSH: a review preset can be the default only once the permission row has it'(context) {
    const { boot, configure } = await dshWorld(context, reviewRow({ reviewer }));
    const client = await boot();
    const setDefault = (value: string) =>
      client.call('settings/mutate', { ns: 'permission', ops: [{ op: 'set', path: ['defaultPreset'], value }] });
    await assert.rejects(setDefault('strict-review'), /first add it to the presets/);
    await setDefault('read-only');
    assert.equal(await client.mode(await client.create()), 'read-only');
    await client.stop();

    const sandboxed = { sandbox: 'workspace-write', approval: 'ask' };
    const config = {
      defaultPreset: 'strict-review',
      presets: { 'workspace-write': sandboxed, 'strict-review': sandboxed },
    };
    configure({ patch: [...reviewRow({ reviewer }).patch, { id: 'permission', config }] });
    const again = await boot();
    assert.equal(await again.mode(await again.create()), 'strict-review');
    assert.deepEqual(await again.stockPresets(), ['workspace-write', 'strict-review', 'approve-for-me']);
  },

  async 'DSH: rules work in stock sessions, reviewNotify tells the model, and a bad rule is refused by name'(context) {
    const { boot, configure, stockModel, trial } = await dshWorld(
      context,
      reviewRow({ rules: { approve: ['touch'], deny: ['true'] }, reviewNotify: true }),
    );
    const client = await boot();
    const sessionId = await client.create();
    assert.ok(!(await client.stockPresets()).includes('strict-review'));
    const [approved, denied] = [trial(), trial()];
    stockModel.calls.push(escalated(approved.command), escalated(`${denied.command}; true`));
    assert.deepEqual(logged(await client.turn(sessionId)), ['codex/rules accept', 'codex/rules decline']);
    assert.deepEqual([approved.reach(), denied.reach()], ['outside', 'nowhere']);
    assert.match(JSON.stringify(stockModel.steps.at(-1)), /Automatic review: decline. Rule: true/);

    stockModel.calls.push({ command: 'touch GUARD-ask' });
    const guarded = await client.begin(sessionId);
    await guarded.approve('rejected');
    await guarded.end();

    configure(reviewRow({ rules: { approve: ['git status; ls'] } }));
    await until('DSH has read the edit', () => client.output().includes('every prompt is declined'));
    const unruled = trial();
    stockModel.calls.push(escalated(unruled.command));
    assert.deepEqual([logged(await client.turn(sessionId)), unruled.reach()], [['codex/rules decline'], 'nowhere']);
    await client.stop();
    await assert.rejects(boot(), /approve rule 'git status; ls'/);
  },
};
