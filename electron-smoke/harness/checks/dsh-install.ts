import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execEscalated } from 'codex-host/testing';
import type { Checks } from '../check.js';
import type { Client } from '../dsh/client.js';
import type { Json } from '../dsh/connection.js';
import { dsh, installBundle } from '../dsh/install.js';
import { restoreReleasedSessions } from '../dsh/released-sessions.js';
import { OLDER_DSH } from '../dsh/server.js';
import { REVIEWER } from '../dsh/stock-model.js';
import { CODEX, dshWorld } from '../dsh/world.js';
import { expectGone } from '../profile.js';

const presetsOf = async (client: Client) => (await client.call('agentPresets/list')).presets.map(({ id }: Json) => id);

export const dshInstallChecks: Checks = {
  async 'DSH: install only adds rows; after removal the configuration is stock and old history opens'(context) {
    const { home, boot, configure } = await dshWorld(context);
    rmSync(home, { recursive: true });
    const dump = () => dsh(home, ['--profile', 'web', '--dump-config']);
    const stock = await dump();
    const patchFile = join(home, 'profiles/web/cordis.patch.yml');
    const stockPatch = readFileSync(patchFile);
    await installBundle(home, context.tarball);
    const composed = await dump();
    assert.deepEqual(composed.match(/name: codex-host\S*/g), [
      'name: codex-host/dsh',
      'name: codex-host/dsh/review',
      'name: codex-host',
    ]);
    assert.ok(composed.startsWith(stock.trimEnd()), 'The Bundle changed a stock row.');

    configure({});
    const before = await boot();
    const sessionId = await before.create(CODEX);
    await before.say(sessionId, 'apples');
    const pids = await before.treePids();
    await before.stop();
    await expectGone(pids);
    await dsh(home, ['plugin', '--profile', 'web', 'remove', 'codex-host']);
    writeFileSync(patchFile, stockPatch);
    assert.equal(await dump(), stock);
    const after = await boot();
    assert.match(JSON.stringify(await after.history(sessionId)), /heard apples/);
    assert.equal((await after.turn(await after.create())).text, 'stock answer');
  },

  async 'DSH: sessions that release 0.1.0 wrote go on with the same thread and the exact mode'(context) {
    const patch = [{ id: 'codex-review', config: { reviewer: REVIEWER } }];
    const { profile, home, codexHome, boot, codexModel, codexSaw, stockModel, trial } = await dshWorld(context, {
      patch,
    });
    const { custom, 'stock-strict': strict, ...others } = restoreReleasedSessions(profile.folder, home, codexHome);
    assert.ok(custom && strict);
    const anyFruit = new RegExp(
      `\\b(${Object.values(others)
        .flatMap(({ fruits }) => fruits)
        .join('|')})\\b`,
      'g',
    );
    const client = await boot();

    for (const [name, { sessionId, threadId, mode, fruits, model = 'gpt-5.5', effort }] of Object.entries(others)) {
      assert.match(JSON.stringify(await client.history(sessionId)), new RegExp(fruits.join('.*')), name);
      const { step, reach } = trial();
      const turn = await client.say(sessionId, 'more', step);
      const { body } = codexModel.requests.at(-1) as Json;
      const bound = JSON.parse(turn.events('hook/invoked')[0]?.data.handlerId ?? '{}');
      assert.deepEqual(
        [name, turn.text, await client.mode(sessionId), reach(), bound.threadId === threadId, body.model],
        [name, 'heard more', mode, mode === 'danger-full-access' ? 'outside' : 'workspace', name !== 'forked', model],
      );
      assert.deepEqual([...new Set(codexSaw().match(anyFruit))], fruits, name);
      if (effort) assert.equal(body.reasoning.effort, effort);
    }
    assert.equal((await client.turn(custom.sessionId)).ending, 'CODEX_PERMISSION');

    const { command, reach } = trial();
    stockModel.calls.push({ command });
    stockModel.verdicts.push('{"outcome":"deny"}');
    await client.turn(strict.sessionId);
    assert.deepEqual(
      [await client.mode(strict.sessionId), stockModel.reviews.length, reach()],
      ['strict-review', 1, 'nowhere'],
    );
  },

  async 'DSH: on an older DSH the Bundle says so, and stock sessions work as usual'(context) {
    const { home, boot, configure } = await dshWorld(context);
    rmSync(home, { recursive: true });
    await installBundle(home, context.tarball, OLDER_DSH);
    // That wheel lacks a package that its row for titles needs.
    configure({
      patch: [
        { id: 'session-title-llm', disabled: true },
        { id: 'codex-review', config: { reviewer: REVIEWER } },
      ],
    });
    const client = await boot(OLDER_DSH);
    assert.match(client.output(), /needs DSH 0\.2\.1 or later, and this DSH is 0\.1\.5/);
    assert.ok(!(await presetsOf(client)).includes(CODEX));
    const sessionId = await client.create();
    await client.rpc('session/selectModel', { sessionId, ...REVIEWER });
    const { text, message } = await client.turn(sessionId);
    assert.equal(text, 'stock answer', message);
    const page = await fetch(client.connection.origin, { headers: { cookie: client.connection.cookie } });
    assert.doesNotMatch(await page.text(), /codex-host/);
  },

  async 'DSH: a disabled or doubled row leaves stock sessions working'(context) {
    for (const [patch, hasCodex, words] of [
      [[{ id: 'codex', disabled: true }], false, /dsh web/],
      [[{ id: 'codex-page', disabled: true }], true, /dsh web/],
      [
        [{ insert: [{ id: 'twin', name: 'codex-host/dsh' }] }],
        true,
        /codex-host\/dsh is there 2 times, so 'twin' is ignored/,
      ],
    ] as const) {
      const client = await (await dshWorld(context, { patch: [...patch] })).boot();
      const sessionId = await client.create();
      assert.equal((await client.turn(sessionId)).text, 'stock answer');
      assert.equal((await client.command(sessionId, '/permission read-only')).kind, 'success');
      assert.match(client.output(), words);
      assert.equal((await presetsOf(client)).includes(CODEX), hasCodex);
      if (hasCodex) assert.equal((await client.say(await client.create(CODEX), 'hi')).text, 'heard hi');
      await client.stop();
    }
  },

  async 'DSH: unloading the plugin withdraws its prompt and stops the tree'(context) {
    const { boot, configure, codexModel, trial } = await dshWorld(context);
    const client = await boot();
    const { step, reach } = trial(execEscalated);
    codexModel.push(step);
    const turn = await client.begin(await client.create(CODEX));
    await turn.reach('approval/request');
    const pids = await client.treePids();
    configure({ patch: [{ id: 'codex', disabled: true }] });
    await expectGone(pids);
    assert.equal((await turn.end()).events('approval/decided')[0].data.outcome, 'cancelled');
    assert.equal(reach(), 'nowhere');
    assert.equal((await client.turn(await client.create())).text, 'stock answer');
  },

  async "DSH: the Bundle's routes answer only the signed-in page, and refuse nonsense"(context) {
    const { boot, codexModel, trial } = await dshWorld(context);
    const client = await boot();
    const { connection } = client;
    const sessionId = await client.create(CODEX);
    const { step, reach } = trial(execEscalated);
    codexModel.push(step);
    const { callId } = (await (await client.begin(sessionId)).reach('approval/request')).request;
    const { id } = await client.route('prompt', { sessionId, callId });

    const payload = { sessionId, callId, id, choice: 0, mode: 'danger-full-access' };
    for (const route of ['status', 'setMode', 'prompt', 'decide', 'signIn', 'cancelSignIn']) {
      const statusWith = async (headers: Record<string, string>) =>
        (await connection.post(`codex-host/${route}`, payload, headers)).status;
      const elsewhere = { cookie: connection.cookie, origin: 'http://127.0.0.1:9' };
      assert.deepEqual([route, await statusWith({}), await statusWith(elsewhere)], [route, 401, 403]);
    }
    for (const choice of [-1, 99, '0', 'length', null])
      await assert.rejects(client.route('decide', { id, choice }), /none of the decisions/);
    await assert.rejects(client.route('status', {}), /sessionId/);
    await assert.rejects(
      client.route('setMode', { sessionId: await client.create(), mode: 'danger-full-access' }),
      /not open/,
    );
    assert.deepEqual([await client.route('decide', { id: 'other', choice: 0 }), reach()], [false, 'nowhere']);
  },
};
