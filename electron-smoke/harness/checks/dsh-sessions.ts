import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, execEscalated, pause, review, text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { CODEX, dshWorld } from '../dsh/world.js';
import { expectGone, isRunning } from '../profile.js';
import { until } from '../run.js';

const [ASK, AUTO, FULL] = ['ask-for-approval', 'approve-for-me', 'danger-full-access'];

export const dshSessionChecks: Checks = {
  async 'DSH: a blank session switches preset both ways, and is never widened'(context) {
    const { boot, codexModel, codexSaw } = await dshWorld(context);
    const client = await boot();
    async function select(sessionId: string, agentPreset: string) {
      await client.call('agentPresets/select', { agentId: sessionId, agentPreset });
      await client.untilProvider(sessionId, agentPreset === CODEX ? 'codex' : 'deepseek');
      return client.mode(sessionId);
    }
    const [plain, full, readOnly] = [await client.create(), await client.create(), await client.create()];
    assert.equal(await select(plain, CODEX), ASK);
    assert.equal(await select(plain, 'standard'), 'workspace-write');
    assert.deepEqual(await client.stockPresets(), ['read-only', 'workspace-write', FULL]);
    assert.equal((await client.turn(plain)).text, 'stock answer');

    await client.command(full, `/permission ${FULL}`);
    await client.command(full, '/plan');
    assert.equal((await client.projections(full)).plan.active, true);
    assert.equal(await select(full, CODEX), FULL);
    await client.say(full, 'wide');
    assert.doesNotMatch(codexSaw(), /approval policy changed|switched this session/);
    assert.equal((await client.projections(full)).plan.active, false);
    codexModel.requests.length = 0;
    await client.command(readOnly, '/permission read-only');
    assert.equal(await select(readOnly, CODEX), 'custom');
    assert.equal((await client.turn(readOnly)).ending, 'CODEX_PERMISSION');
    assert.equal((await client.command(readOnly, '/permission strict-review')).kind, 'error');
    assert.equal(codexModel.requests.length, 0);
    await client.command(readOnly, '/permission workspace-write');
    assert.equal(await client.mode(readOnly), ASK);
    assert.equal((await client.say(readOnly, 'now')).text, 'heard now');
  },

  async 'DSH: a default of Full access is not inherited, and modes can be hidden'(context) {
    const patch = [{ id: 'permission', config: { defaultPreset: FULL } }];
    const { boot, trial } = await dshWorld(context, { patch, codex: { modes: [FULL] } });
    const client = await boot();
    assert.equal(await client.mode(await client.create()), FULL);
    const sessionId = await client.create(CODEX);
    assert.equal(await client.mode(sessionId), ASK);
    assert.deepEqual((await client.route('status', { sessionId })).status.modes, [ASK, FULL]);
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
      await turn.reach('approval/request');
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
      const { timesAsked, ending } = await client.say(sessionId, mode, step, ...(escalates ? [review('allow')] : []));
      assert.deepEqual([ending, timesAsked, reach()], ['completed', 0, expected]);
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
      await turn.reach('chunk');
      return turn;
    }
    const turn = await hangIn(cancelled, 'cherries');
    await client.rpc('session/cancel', { sessionId: cancelled });
    assert.equal((await turn.end()).ending, 'aborted');
    await hangIn(killed, 'kiwis');
    const pids = await client.treePids();
    await client.stop('SIGKILL');
    await expectGone(pids);

    client = await boot();
    const fruitsIn = async (id: string) => {
      assert.equal((await client.say(id, 'more')).text, 'heard more');
      return [await client.mode(id), ...new Set(codexSaw().match(/apples|\bpears|cherries|kiwis|plums/g))];
    };
    assert.deepEqual(await fruitsIn(cancelled), [ASK, 'cherries']);
    assert.deepEqual(await fruitsIn(killed), [ASK, 'kiwis']);
    const fork = async (atSeq?: number) => (await client.rpc('session/fork', { sessionId, atSeq })).sessionId;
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

  async 'DSH: nothing goes on with wider rights than DSH shows, whoever narrows the session'(context) {
    const { boot, cwd, codexModel } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    const shown = async () => (await client.projections(sessionId)).permissions.currentValue;
    async function serve(): Promise<number> {
      await client.command(sessionId, `/permission ${FULL}`);
      await client.say(sessionId, 'serve', exec('echo $$ > pid; exec sleep 40', { yield_time_ms: 500 }));
      return Number(readFileSync(join(cwd, 'pid'), 'utf8'));
    }

    for (const preset of ['workspace-write', 'read-only']) {
      const pid = await serve();
      const narrowing = client.command(sessionId, `/permission ${preset}`);
      while ((await shown()) !== preset)
        assert.equal(await Promise.race([narrowing.then(({ kind }) => kind), 'success']), 'success');
      assert.deepEqual([isRunning(pid), (await narrowing).kind], [false, 'success']);
    }
    assert.equal((await client.turn(sessionId)).ending, 'CODEX_PERMISSION');

    const pid = await serve();
    codexModel.push([text('thinking'), pause()]);
    const turn = await client.begin(sessionId);
    await turn.reach('chunk');
    await client.command(sessionId, '/make-read-only');
    assert.equal((await turn.end()).ending, 'CODEX_PERMISSION');
    await until("the earlier turn's command has ended", () => !isRunning(pid));
    assert.deepEqual([await client.mode(sessionId), await shown()], ['custom', 'read-only']);
  },

  async 'DSH: a message sent during a narrowing runs in the narrower mode'(context) {
    const { boot, trial, codexModel } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    await client.command(sessionId, `/permission ${FULL}`);
    await client.say(sessionId, 'serve', exec("trap '' TERM HUP; sleep 40", { yield_time_ms: 250 }));
    const narrowing = client.command(sessionId, `/permission ${ASK}`);
    await until('the narrowing has begun', async () => (await client.mode(sessionId)) !== FULL);
    const { step, reach } = trial();
    codexModel.push(step, text('done'));
    assert.deepEqual(
      [(await client.turn(sessionId)).ending, reach(), (await narrowing).kind],
      ['completed', 'workspace', 'success'],
    );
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
