import assert from 'node:assert/strict';
import { execEscalated, pause, review, text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import type { Json } from '../dsh/server.js';
import { CODEX, dshWorld, untilProvider } from '../dsh/world.js';
import { expectGone } from '../profile.js';

const [ASK, AUTO, FULL] = ['ask-for-approval', 'approve-for-me', 'danger-full-access'];
const STOCK_TABLE = ['read-only', 'workspace-write', FULL];

export const dshSessionChecks: Checks = {
  async 'DSH: a blank session switches preset both ways, and is never widened'(context) {
    const { boot, codexModel } = await dshWorld(context);
    const client = await boot();
    async function select(sessionId: string, agentPreset: string) {
      await client.rpc('agentPreset.select', { sessionId, agentPreset });
      await untilProvider(client, sessionId, agentPreset === CODEX ? 'codex' : 'deepseek');
      return client.permissions(sessionId);
    }
    const [plain, full, readOnly] = [await client.create(), await client.create(), await client.create()];
    assert.deepEqual(await select(plain, CODEX), [ASK, ASK, AUTO, FULL]);
    assert.deepEqual(await select(plain, 'standard'), ['workspace-write', ...STOCK_TABLE]);
    assert.equal((await client.turn(plain)).text, 'stock answer');

    await client.command(full, `/permission ${FULL}`);
    assert.equal((await select(full, CODEX))[0], FULL);
    await client.command(readOnly, '/permission read-only');
    assert.equal((await select(readOnly, CODEX))[0], 'custom');
    assert.equal((await client.turn(readOnly)).ending, 'CODEX_PERMISSION');
    assert.equal((await client.command(readOnly, '/permission workspace-write')).kind, 'error');
    assert.equal(codexModel.requests.length, 0);
    await client.command(readOnly, `/permission ${ASK}`);
    assert.equal((await client.say(readOnly, 'now')).text, 'heard now');
  },

  async 'DSH: a default of Full access is not inherited, modes can be hidden, and labels follow the language'(context) {
    const settings = { permission: { defaultPreset: FULL }, locale: { preference: 'zh' } };
    const { boot, trial } = await dshWorld(context, { settings, codex: { modes: [FULL] } });
    const client = await boot();
    assert.equal((await client.permissions(await client.create()))[0], FULL);
    const sessionId = await client.create(CODEX);
    assert.deepEqual(await client.permissions(sessionId, 'name'), [ASK, '请批准', '完全权限']);
    assert.equal((await client.command(sessionId, `/permission ${AUTO}`)).kind, 'error');
    const { step, reach } = trial();
    await client.say(sessionId, 'try', step);
    assert.equal(reach(), 'workspace');
  },

  async 'DSH: a turn in each mode has exactly its effects, and a switch is refused during one'(context) {
    const { boot, codexModel, trial } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    for (const [outcome, expected] of [
      ['rejected', 'nowhere'],
      ['allowed-once', 'outside'],
    ] as const) {
      const { step, reach } = trial(execEscalated);
      codexModel.push(step, text('done'));
      const turn = await client.begin(sessionId);
      await turn.reach('approval/requested');
      assert.match((await client.command(sessionId, `/permission ${FULL}`)).text, /Wait/);
      assert.match((await turn.approve(outcome)).reason, /touch/);
      assert.equal(/Declined/.test((await turn.end()).results.join()), outcome === 'rejected');
      assert.equal(reach(), expected);
    }
    for (const [mode, escalates, expected] of [
      [AUTO, false, 'workspace'],
      [AUTO, true, 'outside'],
      [FULL, false, 'outside'],
      [ASK, false, 'workspace'],
    ] as const) {
      await client.command(sessionId, `/permission ${mode}`);
      const { step, reach } = trial(escalates ? execEscalated : undefined);
      const { wasAsked, ending } = await client.say(sessionId, mode, step, ...(escalates ? [review('allow')] : []));
      assert.deepEqual([ending, wasAsked, reach()], ['completed', false, expected]);
    }
  },

  async 'DSH: cancel, SIGKILL, restart and fork keep the thread and the exact mode, and leave no survivor'(context) {
    const { boot, codexModel, codexSaw } = await dshWorld(context);
    let client = await boot();
    const [sessionId, cancelled, killed] = [
      await client.create(CODEX),
      await client.create(CODEX),
      await client.create(CODEX),
    ];
    const first = await client.say(sessionId, 'apples');
    await client.say(sessionId, 'pears');
    await client.command(sessionId, `/permission ${AUTO}`);
    await client.say(sessionId, 'more');
    async function hangIn(id: string, words: string) {
      codexModel.push([text('thinking'), pause()]);
      const turn = await client.begin(id, words);
      await turn.reach('assistant/chunk');
      return turn;
    }
    const turn = await hangIn(cancelled, 'cherries');
    await client.rpc('session.cancel', { sessionId: cancelled });
    assert.equal((await turn.end()).ending, 'aborted');
    await hangIn(killed, 'kiwis');
    const pids = await client.treePids();
    await client.stop('SIGKILL');
    await expectGone(pids);

    client = await boot();
    const fruitsIn = async (id: string) => {
      assert.equal((await client.say(id, 'more')).text, 'heard more');
      return [(await client.permissions(id))[0], ...new Set(codexSaw().match(/apples|\bpears|cherries|kiwis|plums/g))];
    };
    assert.deepEqual(await fruitsIn(cancelled), [ASK, 'cherries']);
    assert.deepEqual(await fruitsIn(killed), [ASK, 'kiwis']);
    const fork = async (atSeq?: number) => (await client.rpc('session.fork', { sessionId, atSeq })).sessionId;
    const [atTip, atFirst] = [await fork(), await fork(first.seq)];
    await client.say(sessionId, 'plums');
    assert.deepEqual(await fruitsIn(sessionId), [AUTO, 'apples', 'pears', 'plums']);
    assert.deepEqual(await fruitsIn(atTip), [AUTO, 'apples', 'pears']);
    assert.deepEqual(await fruitsIn(atFirst), [ASK, 'apples']);

    await client.command(sessionId, '/damage-binding');
    await client.stop();
    const requests = codexModel.requests.length;
    assert.equal((await (await boot()).turn(sessionId)).ending, 'CODEX_BINDING_INVALID');
    assert.equal(codexModel.requests.length, requests);
  },

  async "DSH: Codex's models and efforts work in its sessions only, and never become the default"(context) {
    const { boot, codexModel } = await dshWorld(context);
    const client = await boot();
    const { models } = (await client.rpc('llm.models')).groups.find(({ id }: Json) => id === 'codex');
    const other = models.find(({ id }: Json) => !['default', 'gpt-5.5'].includes(id));
    assert.ok(other.reasoning.efforts.some(({ id }: Json) => id === 'high'));
    const sessionId = await client.create(CODEX);
    async function modelAfter(selection: object) {
      await client.rpc('session.selectModel', { sessionId, ...selection });
      await client.say(sessionId, 'hi');
      return codexModel.requests.at(-1)?.body as Json;
    }
    assert.equal((await modelAfter({ provider: 'deepseek-official', model: 'deepseek-v4-flash' })).model, 'gpt-5.5');
    const picked = await modelAfter({ provider: 'codex', model: other.id, reasoningEffort: 'high' });
    assert.deepEqual([picked.model, picked.reasoning.effort], [other.id, 'high']);
    assert.equal((await modelAfter({ provider: 'codex', model: 'default' })).model, 'gpt-5.5');

    const stock = await client.create();
    assert.equal((await client.turn(stock)).text, 'stock answer');
    await client.rpc('session.selectModel', { sessionId: stock, provider: 'codex', model: 'default' });
    assert.equal((await client.turn(stock)).ending, 'CODEX_RUNTIME_ONLY');
  },

  async 'DSH: a missing login, or a wrong option, fails the turn with its remedy'(context) {
    for (const [codex, ending, words] of [
      [{ requireLogin: undefined }, 'CODEX_LOGIN_REQUIRED', /codex login/],
      [{ graceMs: 'soon' }, 'CODEX_INVALID_ARGUMENT', /graceMs/],
    ] as const) {
      const client = await (await dshWorld(context, { codex })).boot();
      const turn = await client.turn(await client.create(CODEX));
      assert.equal(turn.ending, ending);
      assert.match(turn.message, words);
      await client.stop();
    }
  },
};
