import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CodexHost } from 'codex-host';
import { startModelStub, text, writeCodexConfig } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { expectGone } from '../profile.js';
import { asWorkbench } from '../workbench-window.js';
import { open, photograph } from './workbench.js';

const MARKDOWN = `# Heading
<script>document.title = 1</script><img src=x onerror="document.title = 1">

[safe](https://example.test/) [unsafe](javascript:document.title=1) ![pixel](http://127.0.0.1:9/pixel.png)

| a | b |
|---|---|
| 1 | \`<i>2</i>\` |`;

export const windowChecks: Checks = {
  async 'a second window joins a turn, and both follow a queue, an undo and a plan'(context) {
    const { window, hasRun } = await open(context);
    await window.send('Show me around.');
    await window.button('Allow once').waitFor();
    const other = await asWorkbench(await window.another(() => window.click('New window')));
    for (const words of ['Never mind.', 'And then this.']) {
      await window.page.getByLabel('Message').fill(words);
      await window.click('Queue');
      await other.see(`Queued: ${words}`);
    }
    await other.button('Remove').first().click();
    await window.page.getByText('Never mind.').waitFor({ state: 'detached' });
    await other.page.getByText('This turn changed 1 file').click();
    await other.see('+++ b/note-1.md');
    await photograph(context, other, 'workbench-queue');

    await other.click('Allow once');
    await window.see('note-2.md', '#chat');
    await window.click('Decline');
    for (const each of [window, other]) await each.turnIsOver('did not run. This was message 2');
    assert.equal(hasRun(), true);
    assert.equal(await window.page.locator('#chat').textContent(), await other.page.locator('#chat').textContent());

    await window.click('Undo');
    await other.page.locator('#chat').getByText('And then this.').waitFor({ state: 'detached' });
    await window.page.waitForFunction("document.getElementById('message').value === 'And then this.'");
    await window.page.getByLabel('Plan').click();
    await other.page.locator('#plan:checked').waitFor();
    await window.send('Plan a note.');
    await other.page.getByLabel('Long', { exact: true }).check();
    await photograph(context, other, 'workbench-question');
    await other.click('Answer');
    await window.page.getByRole('heading', { name: 'Write a long note' }).waitFor();
    await photograph(context, window, 'workbench-plan');
  },

  async 'when the utility process is killed, its tree ends and both windows recover'(context) {
    const { window } = await open(context);
    await window.send('Before.');
    await window.button('Allow once').waitFor();
    const other = await asWorkbench(await window.another(() => window.click('New window')));
    await other.button('Allow once').waitFor();
    const pids = await window.treePids();
    await window.click('Kill host');
    await expectGone(pids);
    for (const each of [window, other]) await each.see(/^(Stopped|Lost)/, '#chat .ending');
    assert.equal(await other.page.getByText(/^(in progress|Allow once)$/).count(), 0);
    await other.send('After.');
    await window.click('Allow once');
    await other.turnIsOver('This was message 2');
  },

  async "release 0.1.0's conversations open, Markdown is sanitised, and a foreign page gets no port"(context) {
    const profile = await context.newProfile();
    const [{ codexHome, userData, folder }, cwd] = [profile, profile.env.HOME ?? ''];
    await using model = await startModelStub([text(MARKDOWN), text('Still here.')]);
    writeFileSync(join(codexHome, 'config.toml'), '[model_providers.stub]');
    writeCodexConfig(codexHome, model.url);
    const host = new CodexHost({ clientInfo: { name: 'smoke', version: '1' }, codexHome, env: { HOME: cwd } });
    const { binding } = await (
      await (await host.startThread({ cwd })).startTurn('Long ago.')
    ).result.finally(() => host.close());
    const stored = [{ id: 'old', title: 'An old one', cwd, mode: 'approve-for-me', model: '', binding }];
    writeFileSync(join(userData, 'conversations.json'), JSON.stringify(stored, undefined, 2));

    const { window } = await open(context, profile);
    const chat = window.page.locator('#chat');
    await chat.getByRole('heading', { name: 'Heading' }).waitFor();
    await window.see('<script>document.title = 1</script>', '#chat');
    await window.see('<i>2</i>', '#chat td');
    assert.equal(await chat.locator('script, img, i').count(), 0);
    const links = await chat.locator('[href]').evaluateAll((all) => all.map((link) => link.getAttribute('href')));
    assert.deepEqual(links, ['https://example.test/']);
    assert.equal(await window.page.getByLabel('Mode', { exact: true }).inputValue(), 'approve-for-me');
    await window.send('And today.');
    await window.turnIsOver('Still here.');
    assert.match(JSON.stringify(model.requests.at(-1)?.body), /Long ago.*And today/);
    assert.equal(JSON.parse(readFileSync(join(userData, 'conversations.json'), 'utf8')).v, 1);

    // The answer to the second request comes behind any to the first.
    const getsPort = `new Promise(async (resolve) => {
      addEventListener('message', ({ ports }) => ports.length > 0 && resolve(true));
      addEventListener('message', async () => (await workbench('inspect'), setTimeout(resolve, 200, false)), { once: true });
      postMessage('codex-host:port-wanted 1', '*');
    })`;
    assert.equal(await window.page.evaluate(getsPort), true);
    writeFileSync(join(folder, 'foreign.html'), '<p>Dropped on the window</p>');
    await window.page.goto(pathToFileURL(join(folder, 'foreign.html')).href);
    assert.equal(await window.page.evaluate(getsPort), false);
  },
};
