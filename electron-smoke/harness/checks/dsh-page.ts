import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch, exec, execEscalated, pause, reasoning, startAccountService, text } from 'codex-host/testing';
import type { Locator } from 'playwright-core';
import type { Checks } from '../check.js';
import { decisionsIn } from '../dsh/client.js';
import { restoreReleasedSessions } from '../dsh/released-sessions.js';
import { gate, pushWithSubAgent, spawnAgent } from '../dsh/scripts.js';
import { REVIEWER } from '../dsh/stock-model.js';
import { openDsh } from '../dsh/window.js';
import { dshWorld } from '../dsh/world.js';
import { until } from '../run.js';

/** Shown as it is, this would put an image into the page. */
const MARKUP = '<img src=x class=injected>';
const verdict = (outcome: string, risk_level: string, rationale: string) =>
  JSON.stringify({ outcome, risk_level, rationale });
/** A shell loop that ends once the file exists, or after 40 seconds. */
const waitFor = (file: string) => `for i in $(seq 800); do [ -e ${file} ] && break; sleep 0.05; done`;

export const dshPageChecks: Checks = {
  async "DSH page: a Codex session has its own permission picker and models, and a stock session has DSH's"(context) {
    const world = await dshWorld(context);
    const window = await openDsh(context, world);
    const { page } = window;
    const stockPicker = window.button(/^Access mode/);
    async function listedModels(): Promise<string> {
      await page.locator('[data-slot="conversation.input.model"] button').first().click();
      await page.getByRole('menuitem', { name: /^Model/ }).click();
      await page.getByRole('menuitemradio').first().waitFor();
      return (await page.getByRole('menuitemradio').allInnerTexts()).join();
    }
    async function expectStock(): Promise<void> {
      await stockPicker.waitFor();
      assert.match(await listedModels(), /^(?!.*(GPT|Codex)).*DeepSeek/is);
      await page.mouse.click(640, 60);
      assert.equal(await page.locator('[class*="codex-"]').count(), 0);
    }
    await expectStock();

    await window.pickCodex();
    assert.equal(await stockPicker.count(), 0);
    assert.match(await listedModels(), /^(?!.*DeepSeek).*Codex default.*GPT/is);
    await window.photograph('models');
    const picked = page.getByRole('menuitemradio', { name: /^GPT-6/ }).first();
    const pickedName = (await picked.innerText()).toLowerCase();
    await picked.click();

    await window.click('Codex permissions: Ask for approval');
    assert.deepEqual(await page.getByRole('menuitem').allInnerTexts(), [
      'Ask for approval',
      'Approve for me',
      'Full access',
    ]);
    const shields = await page
      .getByRole('menuitem')
      .evaluateAll((items) => items.map((item) => item.querySelector('svg')?.innerHTML));
    assert.equal(new Set(shields.filter(Boolean)).size, 3);
    await page.getByText('Approve for me').hover();
    await window.see(/Codex's own reviewer answers/);
    await window.photograph('modes');
    await page.getByRole('menuitem', { name: 'Full access' }).click();
    assert.ok(await window.button('Enable Full access').isDisabled());
    await window.photograph('full-access');
    await window.click('Cancel');

    await window.click('Codex permissions: Ask for approval');
    await page.getByRole('menuitem', { name: 'Full access' }).click();
    await page.getByRole('checkbox').check();
    await window.click('Enable Full access');
    await window.button('Codex permissions: Full access').waitFor();
    const [wide, narrow, held] = [world.trial(), world.trial(), gate()];
    world.codexModel.push(
      wide.step,
      [pause(held.opened), text('Wide turn over.')],
      narrow.step,
      text('Narrow turn over.'),
    );
    await window.send('One.');
    await until('the command has run', () => wide.reach() === 'outside');
    assert.equal(world.codexModel.requests[0]?.body.model.replaceAll('-', ' '), pickedName.replaceAll('-', ' '));
    await window.click('Codex permissions: Full access');
    assert.ok(await page.getByRole('menuitem', { name: 'Ask for approval' }).isDisabled());
    held.open();
    await page.getByRole('menuitem', { name: 'Ask for approval' }).click();
    await window.button('Codex permissions: Ask for approval').waitFor();
    const file = { name: 'prices.csv', mimeType: 'text/csv', buffer: Buffer.from('kumquat,3') };
    await page.locator('input[type=file]').setInputFiles(file);
    await window.see('prices.csv');
    await page.getByRole('textbox').last().fill('Two.');
    await window.click(/^Send/);
    await window.see('Narrow turn over.');
    assert.equal(narrow.reach(), 'workspace');
    await window.see('Usage 30 tok');
    const [, attached = ''] = /prices\.csv\\": \\"(.*?)\\"/.exec(world.codexSaw()) ?? [];
    assert.equal(readFileSync(attached, 'utf8'), 'kumquat,3');

    await page
      .getByRole('button', { name: /^New session/i })
      .last()
      .click();
    await expectStock();
  },

  async "DSH page: the approval card shows the command or the diff, and each of Codex's decisions has its effect"(
    context,
  ) {
    const world = await dshWorld(context);
    const { codexModel, codexHome, outside, trial } = world;
    const window = await openDsh(context, world);
    const { page } = window;
    const card = page.getByRole('group', { name: 'Approval', exact: true });
    async function decide(subject: string, choice: string): Promise<void> {
      await card.getByText(subject).first().waitFor();
      await card.getByRole('button', { name: choice, exact: true }).click();
    }
    await window.pickCodex();

    const notes = join(outside, 'notes.md');
    writeFileSync(notes, 'one\ntwo\nthree\n');
    const patch = applyPatch(`*** Begin Patch\n*** Update File: ${notes}\n@@\n one\n-two\n+${MARKUP}\n*** End Patch\n`);
    const [once, session, declined, stopped] = [trial(), trial(), trial(), trial()];
    const rule = { prefix_rule: ['mkdir', '-p'] };
    codexModel.push(
      [reasoning('A file first.'), execEscalated(`${once.command} # ${MARKUP} \u202e`, { justification: MARKUP })],
      patch,
      execEscalated(session.command),
      execEscalated(session.command),
      execEscalated(`mkdir -p '${outside}/first'`, rule),
      execEscalated(`mkdir -p '${outside}/second'`, rule),
      execEscalated(declined.command),
      execEscalated(stopped.command),
    );
    await window.send('Make some files.');
    await card.locator('pre').getByText(`${MARKUP} \\u{202e}`).waitFor();
    // The prompt is the Host's, so a page that is loaded again has it too.
    await page.reload();
    await card.waitFor();
    assert.equal(once.reach(), 'nowhere');
    await decide('mark-1', 'Allow once');
    await card.locator('[data-diff]').getByText(MARKUP).waitFor();
    await window.photograph('diff');
    await decide('two', 'Allow once');
    await decide('mark-2', 'Allow for this session');
    await card.getByText(/begin with “mkdir -p”/).waitFor();
    await window.photograph('approval');
    await decide('first', 'Always allow');
    await decide('mark-3', 'Decline');
    await decide('mark-4', 'Decline and stop');
    await until('the turn is over', async () => (await window.log()).some(({ type }) => type === 'turn/end'));

    assert.deepEqual(
      [once, session, declined, stopped].map(({ reach }) => reach()),
      ['outside', 'outside', 'nowhere', 'nowhere'],
    );
    assert.equal(readFileSync(notes, 'utf8'), `one\n${MARKUP}\nthree\n`);
    assert.ok(existsSync(join(outside, 'second')));
    assert.match(readFileSync(join(codexHome, 'rules/default.rules'), 'utf8'), /"mkdir", "-p"/);
    assert.equal(codexModel.requests.length, 8);
    const log = await window.log();
    const decisions = ['accept', 'accept', 'acceptForSession', 'acceptWithExecpolicyAmendment', 'decline', 'cancel'];
    assert.deepEqual(
      decisionsIn(log),
      decisions.map((decision) => `codex/approval ${decision}`),
    );
    assert.deepEqual(
      log.flatMap(({ type, data }) => (type === 'approval/decided' ? [data.outcome] : [])),
      [...Array(4).fill('allowed-once'), 'rejected', 'rejected'],
    );
    assert.equal(log.find(({ type }) => type === 'turn/end').data.reason.kind, 'aborted');
    await window.click(/^(Ran|Edited|Called)/);
    await window.see('Declined and stopped');
    await window.photograph('decisions');
    assert.equal(await page.locator('.injected').count(), 0);
  },

  async "DSH page: a strip under the call shows a review and then its verdict, of our reviewer and of Codex's"(
    context,
  ) {
    const config = { rules: { deny: ['git push'] }, reviewer: REVIEWER };
    const world = await dshWorld(context, { patch: [{ id: 'codex-review', config }] });
    const { codexModel, stockModel, trial } = world;
    const window = await openDsh(context, world);
    const { page } = window;
    const rows = page.locator('[data-chat-flow-kind="tool-call"]');
    const stripUnder = (row: Locator) => row.locator('xpath=following-sibling::*[1]').getByRole('status');
    /** A declined call's row loses its words, so the row is then found by its key. */
    async function expectReview(words: string, finish: () => void, shown: RegExp): Promise<void> {
      const key = await rows.filter({ hasText: words }).getAttribute('data-chat-node-key');
      const strip = stripUnder(page.locator(`[data-chat-node-key=${JSON.stringify(key)}]`));
      await strip.getByText('Reviewing…').first().waitFor();
      finish();
      await strip.filter({ hasText: shown }).waitFor();
    }

    await window.click(/^Access mode/);
    await page.getByRole('menuitem', { name: 'Strict review' }).click();
    await window.button(/current: Strict review/).waitFor();
    const [first, second, last] = [gate<string>(), gate<string>(), gate<string>()];
    stockModel.calls.push(
      [
        { command: 'true', description: 'Harmless' },
        { command: 'false', description: 'Harmful' },
      ],
      { command: 'true' },
    );
    stockModel.verdicts.push(first.opened, second.opened, last.opened);
    await window.send('Stock calls.');
    await expectReview(
      'Harmless',
      () => first.open(verdict('allow', 'low', 'It does nothing.')),
      /Allowed.*Low risk.*It does nothing/,
    );
    await expectReview('Harmful', () => second.open(verdict('deny', 'high', MARKUP)), /Declined.*High risk.*<img/);
    await stripUnder(rows.nth(2)).waitFor();
    await window.photograph('stock-review');
    await window.click(/^Stop/);
    // DSH folds the calls of a turn that is over.
    await window.click(/^Ran/);
    await stripUnder(rows.nth(2)).getByText('No verdict').waitFor();

    await page
      .getByRole('button', { name: /^New session/i })
      .last()
      .click();
    await window.pickCodex();
    const [ours, codexs, seen, held] = [gate<string>(), gate<string>(), gate(), gate()];
    const [allowed, denied] = [trial(), trial()];
    stockModel.verdicts.push(ours.opened);
    codexModel.push(execEscalated('git push'), execEscalated(allowed.command), [
      pause(seen.opened),
      text('First turn over.'),
    ]);
    await window.send('Codex calls.');
    await stripUnder(rows.first())
      .filter({ hasText: /Rules.*Declined.*git push/ })
      .waitFor();
    await expectReview(
      'mark-1',
      () => ours.open(verdict('allow', 'medium', 'You asked for it.')),
      /Allowed.*Medium risk.*You asked/,
    );
    seen.open();
    await window.see('First turn over.');

    await window.click(/^Codex permissions/);
    await page.getByRole('menuitem', { name: 'Approve for me' }).click();
    await window.button('Codex permissions: Approve for me').waitFor();
    codexModel.push(execEscalated(denied.command), async () => text(await codexs.opened), [
      pause(held.opened),
      text('Over.'),
    ]);
    await window.send('Again.');
    await expectReview(
      'mark-2',
      () => codexs.open(verdict('deny', 'critical', 'Nobody asked for it.')),
      /Codex's review.*Declined.*Critical risk.*Nobody asked/,
    );
    await window.photograph('codex-review');
    held.open();
    assert.deepEqual(
      [allowed.reach(), denied.reach(), await page.locator('.injected').count()],
      ['outside', 'nowhere', 0],
    );
  },

  async "DSH page: a command's output and a sub-agent's work are shown while they run"(context) {
    const world = await dshWorld(context);
    const window = await openDsh(context, world);
    const { page } = window;
    const proceed = (file: string) => writeFileSync(join(world.cwd, file), '');
    const output = (words: string) => page.locator('.codex-output').getByText(words, { exact: true });
    await window.pickCodex();

    const held = gate();
    writeFileSync(
      join(world.cwd, 'build.sh'),
      `${waitFor('begun')}; echo '${MARKUP}'; ${waitFor('one')}; echo linking; ${waitFor('two')}; exit 3`,
    );
    writeFileSync(
      join(world.cwd, 'serve.sh'),
      `${waitFor('served')}; echo listening; ${waitFor('three')}; echo goodbye`,
    );
    pushWithSubAgent(
      world.codexModel,
      [
        spawnAgent('Check the licences'),
        exec('sh build.sh', { yield_time_ms: 30_000 }),
        exec('sh serve.sh', { yield_time_ms: 250 }),
        [text('It serves.', { phase: 'commentary' }), pause(held.opened)],
      ],
      [exec(`grep -rs MIT .; ${waitFor('two')}`, { yield_time_ms: 30_000 }), text(`All fine. ${MARKUP}`)],
    );
    await window.send('Build it, and serve it.');
    await window.see('sh build.sh');
    proceed('begun');
    await output(MARKUP).waitFor();
    proceed('one');
    await output('linking').waitFor();
    await window.see('Sub-agents: 1 of 1 working');
    await page
      .getByRole('listitem')
      .filter({ hasText: /Check the licences.*Runs .*grep -rs MIT/ })
      .waitFor();
    await window.photograph('live');

    proceed('two');
    await window.see('exit code 3');
    await page
      .getByRole('listitem')
      .filter({ hasText: /All fine.*Done/ })
      .waitFor();
    await window.see('It serves.');
    proceed('served');
    await output('listening').waitFor();
    proceed('three');
    await output('goodbye').waitFor();
    await window.photograph('background');
    assert.deepEqual([await output('linking').count(), await page.locator('.injected').count()], [0, 0]);
    held.open();
  },

  async 'DSH page: a session of release 0.1.0 shows its mode, its diff and its verdicts'(context) {
    const world = await dshWorld(context);
    const { tools, reviewed } = restoreReleasedSessions(world.profile.folder, world.home, world.codexHome);
    assert.ok(tools && reviewed);
    const window = await openDsh(context, world);
    async function unfold(sessionId: string, title: string): Promise<void> {
      await window.client.history(sessionId);
      await window.client.rpc('session/rename', { sessionId, title });
      await window.page.getByRole('treeitem').getByText(title).click();
      await window.button('Codex permissions: Ask for approval').waitFor();
      await window
        .button(/^Completed/)
        .first()
        .click();
      await window.button(/^Ran/).first().click();
    }
    await window.click(/^Show \d+ more/);
    await unfold(tools.sessionId, 'With tools');
    await window.see('Hello', '[data-diff]');
    await window.photograph('released');
    await unfold(reviewed.sessionId, 'With verdicts');
    await window.page
      .getByRole('status')
      .filter({ hasText: /Automatic review.*Declined.*risk/ })
      .waitFor();
  },

  async 'DSH page: in Chinese, a user without a login signs in, and then answers a prompt'(context) {
    const world = await dshWorld(context, { codex: { requireLogin: undefined } });
    const service = await startAccountService(world.codexHome);
    context.afterCheck(service.close);
    world.configure({ codex: { requireLogin: undefined, env: service.env } });
    const window = await openDsh(context, world, 'zh-CN');
    const { page } = window;
    const beginSignIn = () => window.clickForBrowser('使用 ChatGPT 登录');
    await window.pickCodex();
    await window.button('使用 ChatGPT 登录').waitFor();
    await window.photograph('sign-in-zh');
    await beginSignIn();
    await window.click('取消登录');
    const signInPage = await beginSignIn();
    // A message that fails meanwhile must not end the sign-in.
    await window.send('太早了');
    await window.see(/has no ChatGPT login/);
    await service.consent(signInPage);
    await page.locator('.codex-offer').waitFor({ state: 'detached' });

    await window.click('Codex 权限：请批准');
    assert.deepEqual(await page.getByRole('menuitem').allInnerTexts(), ['请批准', '帮我批准', '完全权限']);
    await page.keyboard.press('Escape');
    const { step, reach } = world.trial(execEscalated);
    world.codexModel.push(step, text('好了。'));
    await window.send('创建文件');
    await window.button('本会话内允许').waitFor();
    await window.photograph('approval-zh');
    await window.click('允许一次');
    await window.see('好了。');
    assert.equal(reach(), 'outside');
  },
};
