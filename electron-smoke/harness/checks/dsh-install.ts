import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execEscalated, reasoning, text, addFile } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { dsh, installBundle } from '../dsh/install.js';
import { DSH_HOST, type Json, rpc } from '../dsh/server.js';
import { CODEX, dshWorld } from '../dsh/world.js';
import { electron, expectGone, linkCopy } from '../profile.js';
import { until } from '../run.js';
import { Window } from '../window.js';

export const dshInstallChecks: Checks = {
  async 'DSH: install composes each row once; after removal the configuration is stock and old history opens'(context) {
    const { home, boot, configure } = await dshWorld(context);
    rmSync(home, { recursive: true });
    const dump = () => dsh(home, '--profile', 'web', '--dump-config');
    const stock = await dump();
    const patchFile = join(home, 'profiles/web/cordis.patch.yml');
    const stockPatch = readFileSync(patchFile);
    await installBundle(home, context.tarball);
    const composed = await dump();
    assert.deepEqual(composed.match(/name: codex-host\S*/g), [
      'name: codex-host/dsh/stock-rows',
      'name: codex-host/dsh',
      'name: codex-host/dsh/review',
    ]);
    assert.equal(composed.split('disabled: true').length, stock.split('disabled: true').length + 3);

    configure({});
    const before = await boot();
    const sessionId = await before.create(CODEX);
    await before.say(sessionId, 'apples');
    const pids = await before.treePids();
    await before.stop();
    await expectGone(pids);
    await dsh(home, 'plugin', '--profile', 'web', 'remove', 'codex-host');
    writeFileSync(patchFile, stockPatch);
    assert.equal(await dump(), stock);
    const after = await boot();
    assert.match(JSON.stringify(await after.rpc('session.history', { sessionId })), /heard apples/);
    assert.equal((await after.turn(await after.create())).text, 'stock answer');
  },

  async 'DSH: another version, or a missing or doubled row, is named and leaves stock sessions working'(context) {
    const otherHost = linkCopy(DSH_HOST, join(context.base, 'other dsh'));
    const manifest = join(otherHost, 'node_modules/@deepseek-ai/dsh-agent-presets/package.json');
    const changed = readFileSync(manifest, 'utf8').replace('"version": "0.1.0-rc.8"', '"version": "0.1.5"');
    rmSync(manifest);
    writeFileSync(manifest, changed);
    for (const [patch, host, words] of [
      [[], otherHost, /runs on DSH 0.1.0-rc.8 only, and this DSH is 0.1.5/],
      [[{ id: 'codex', disabled: true }], undefined, /row codex-host\/dsh is missing/],
      [[{ id: 'codex-stock-rows', disabled: true }], undefined, /row codex-host\/dsh\/stock-rows is missing/],
      [[{ insert: [{ id: 'twin', name: 'codex-host/dsh' }] }], undefined, /codex-host\/dsh is there 2 times/],
      [[{ id: 'permission', disabled: false }], undefined, /stock row permission is enabled/],
    ] as const) {
      const client = await (await dshWorld(context, { patch: [...patch] })).boot(host);
      const sessionId = await client.create();
      assert.equal((await client.turn(sessionId)).text, 'stock answer');
      assert.equal((await client.command(sessionId, '/permission read-only')).kind, 'success');
      assert.match(client.output(), words);
      const { presets } = await client.rpc('agentPreset.list');
      if (presets.some(({ id }: Json) => id === CODEX)) {
        const blank = await client.create();
        await client.rpc('agentPreset.select', { sessionId: blank, agentPreset: CODEX });
        assert.match((await client.turn(blank)).message, words);
      }
      await client.stop();
    }
  },

  async 'DSH: unloading the plugin withdraws its prompt and stops the tree'(context) {
    const { boot, configure, codexModel, trial } = await dshWorld(context);
    const client = await boot();
    const { step, reach } = trial(execEscalated);
    codexModel.push(step);
    const turn = await client.begin(await client.create(CODEX));
    await turn.reach('approval/requested');
    const pids = await client.treePids();
    configure({ patch: [{ id: 'codex', disabled: true }] });
    await expectGone(pids);
    assert.equal((await turn.end()).events('approval/decided')[0].data.outcome, 'cancelled');
    assert.equal(reach(), 'nowhere');
    assert.equal((await client.turn(await client.create())).text, 'stock answer');
  },

  async 'DSH: in the real window, the preset is picked and an approval is answered by a click'(context) {
    const { profile, env, cwd, codexModel, trial } = await dshWorld(context);
    const window = await Window.open([electron, join(__dirname, '../dsh/app.js')], {
      ...profile,
      flags: profile.flags,
      env,
    });
    const { page } = window;
    const photograph = (name: string) =>
      page.screenshot({ path: join(context.artifacts, `dsh-${name}.png`), animations: 'disabled' });
    await window.click('Continue');
    await rpc(new URL(page.url()).origin, 'workspace.create', { path: cwd });
    await page.reload();
    await window.click(/^Standard/);
    await page.getByText('Runs this session on OpenAI Codex').click();
    await page.getByText('Ask for approval').click();
    await window.see('Approve for me');
    await photograph('modes');
    await page.getByText('Full access').click();
    await page.getByRole('checkbox').waitFor();
    await photograph('full-access');
    await window.click('Cancel');

    const { step, reach } = trial(execEscalated);
    codexModel.push([reasoning('A note first.'), addFile('note.md', 'Hello')], step, text('Both files are there.'));
    await page.locator('textarea').fill('Make two files.');
    await page.keyboard.press('Enter');
    await window.button(/^Allow/).waitFor();
    await photograph('approval');
    assert.equal(reach(), 'nowhere');
    await window.click(/^Allow/);
    await window.see('Both files are there.');
    await until('the command has run', () => reach() === 'outside');
    await photograph('chat');
  },
};
