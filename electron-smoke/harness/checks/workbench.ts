import assert from 'node:assert/strict';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Profile, startAccountService, startModelStub, text, writeCodexConfig } from 'codex-host/testing';
import type { Checks, Context } from '../check.js';
import { npm } from '../install.js';
import { electron, expectGone, linkCopy } from '../profile.js';
import { run } from '../run.js';
import { commandIn } from '../smoke.js';
import type { Window } from '../window.js';
import { openWorkbench } from '../workbench-window.js';

export async function open(context: Context, given?: Profile) {
  const profile = given ?? (await context.newProfile());
  const command = [electron, await context.installed()];
  const approved = join(profile.userData, 'demo/project/approved.txt');
  return { window: await openWorkbench(command, profile), profile, command, hasRun: () => existsSync(approved) };
}

export async function photograph({ artifacts }: Context, { page }: Window, name: string): Promise<void> {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(artifacts, `${name}-${colorScheme}.png`) });
  }
}

export const workbenchChecks: Checks = {
  async 'installs from the tarball, and runs the demo without a display'(context) {
    const { args: flags, env } = await context.newProfile();
    const args = [await context.installed(), ...flags, '--ozone-platform=headless', '--demo'];
    assert.match(
      await run(electron, args, { env: { ...env, DISPLAY: undefined } }),
      /ran outside the sandbox[^]*Stopped/,
    );
  },

  async 'a turn with an approval, a reload in the middle, quit, relaunch, resume and fork'(context) {
    const { window, profile, command, hasRun } = await open(context);
    await window.see('Scripted model');
    await window.send('Show me around the project.');
    await window.button('Allow once').waitFor();
    await window.page.reload();
    await window.button('Allow once').waitFor();
    await window.see('prompt opened', '#timeline');
    await photograph(context, window, 'workbench');
    assert.equal(hasRun(), false);
    await window.click('Allow once');
    await window.turnIsOver('This was message 1 of our conversation.');
    assert.equal(hasRun(), true);
    assert.equal(await window.page.getByText('First a file change and a command, inside the sandbox.').count(), 1);
    const pids = await window.treePids();
    await window.quit();
    await expectGone(pids);

    const again = await openWorkbench(command, profile);
    await again.see('This was message 1');
    await again.click('Fork');
    await again.see('Fork of Show me', 'main header');
    await again.send('Once more.');
    await again.click('Decline');
    await again.turnIsOver('did not run. This was message 2');
    await again.click('Show me around the project.');
    await again.page.getByText('Once more.').waitFor({ state: 'detached' });
    await again.turnIsOver('This was message 1');
  },

  async 'text stays text, and the page has no way out'(context) {
    const { window } = await open(context);
    const markup = '<img src=x onerror="document.title=1"> 你好';
    await window.send(markup);
    await window.button('Allow once').waitFor();
    await window.see(markup, '#chat');
    await window.see('the <b>scripted</b> model', '#chat');
    assert.equal(await window.page.locator('img, b').count(), 0);
    assert.deepEqual(
      await window.page.evaluate('[typeof require, typeof process, typeof ipcRenderer]'),
      Array(3).fill('undefined'),
    );
    await assert.rejects(window.page.evaluate("document.body.innerHTML = '<p>'"), /TrustedHTML/);
  },

  async 'Stop withdraws a prompt, and Full access asks first'(context) {
    const { window, hasRun } = await open(context);
    const mode = window.page.getByLabel('Mode', { exact: true });
    await window.send('Go.');
    await window.button('Allow once').waitFor();
    assert.equal(await mode.isDisabled(), true);
    await window.click('Stop');
    await window.button('Allow once').waitFor({ state: 'detached' });
    assert.equal(hasRun(), false);

    await window.answerDialogs('Cancel');
    await mode.selectOption('Full access');
    await window.see('did not allow', '#problem');
    assert.equal(await mode.inputValue(), 'ask-for-approval');
    const asked = await window.answerDialogs('Allow');
    await mode.selectOption('Full access');
    await window.see('danger-full-access', '#timeline');
    await mode.selectOption('Approve for me');
    await window.see('approve-for-me', '#timeline');
    await window.send('Again.');
    await window.turnIsOver('ran outside the sandbox');
    assert.deepEqual(await asked(), ['Allow full access?']);
  },

  async 'a rule answers for the user, and its card names it'(context) {
    const { window, hasRun } = await open(context);
    for (const [deny, ending, card] of [
      ['tee', 'did not run', 'Rule: tee'],
      ['', 'ran outside', 'Rule: echo, tee approved.txt'],
    ] as const) {
      await window.click('Approval rules');
      await window.page.getByLabel('Approve').fill('echo\n\ntee approved.txt\n');
      await window.page.getByLabel('Deny').fill(deny);
      await window.click('Save');
      await window.send('Go.');
      await window.turnIsOver(ending);
      await window.see(card, '#approvals');
      assert.equal(hasRun(), deny === '');
    }
    await window.page.screenshot({ path: join(context.artifacts, 'workbench-rules.png') });
  },

  async 'a crashed, frozen or stopped server is replaced, and the conversation goes on'(context) {
    const { window } = await open(context);
    for (const [button, problem] of [
      ['Crash', 'SIGKILL'],
      ['Freeze', 'frozen'],
      ['Stop server', 'stop()'],
    ] as const) {
      await window.send(`Before ${button}.`);
      await window.button('Allow once').waitFor();
      const pids = await window.treePids();
      await window.click(button);
      if (button === 'Freeze') await window.see('frozen', '#state');
      await window.button('Allow once').waitFor({ state: 'detached' });
      await window.button('Send').waitFor();
      if (button !== 'Stop server') await window.see(problem, '#chat .ending');
      await window.page.locator('#chat').getByText('in progress').waitFor({ state: 'detached' });
      await expectGone(pids);
    }
    await window.see('tree gone', '#timeline');
    await window.send('Still there?');
    await window.click('Allow once');
    await window.turnIsOver('This was message 4');
  },

  async "the user's own Codex is used when it needs no sign-in, with the model that they pick"(context) {
    const profile = await context.newProfile();
    await using model = await startModelStub([text('From the real configuration.')]);
    writeFileSync(join(profile.codexHome, 'config.toml'), '[model_providers.stub]');
    writeCodexConfig(profile.codexHome, model.url);
    const { window } = await open(context, profile);
    await window.app.evaluate(({ dialog }, folder) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [folder] });
    }, profile.env.HOME ?? '');
    await window.page.getByLabel('Model').locator('option').nth(1).waitFor({ state: 'attached' });
    const [picked] = await window.page.getByLabel('Model').selectOption({ index: 1 });
    await window.button('New conversation').nth(1).waitFor();
    await window.send('Hello.');
    await window.turnIsOver('From the real configuration.');
    assert.equal(model.requests[0]?.body.model, picked);
    assert.equal(await window.page.getByText('Scripted model').isVisible(), false);
  },

  async 'signing in can be cancelled, and once done replaces the scripted model, also offline'(context) {
    const profile = await context.newProfile();
    const service = await startAccountService(profile.codexHome);
    context.afterCheck(service.close);
    Object.assign(profile.env, service.env);
    const { window, command } = await open(context, profile);
    const beginSignIn = () => window.clickForBrowser('Sign in with ChatGPT');

    await beginSignIn();
    await window.click('Cancel sign-in');
    const demoPids = await window.treePids();
    await service.consent(await beginSignIn());
    await window.page.getByText('Scripted model').waitFor({ state: 'hidden' });
    await expectGone(demoPids);
    assert.equal(await window.page.locator('#problem').isVisible(), false);
    await window.quit();

    await service.close();
    const again = await openWorkbench(command, profile);
    await again.button('New conversation').waitFor();
    assert.equal(await again.page.locator('#problem').isVisible(), false);
    assert.equal(await again.page.getByText('Scripted model').isVisible(), false);
  },

  async 'removal leaves nothing behind'(context) {
    const profile = await context.newProfile();
    const app = linkCopy(join(await context.installed(), 'node_modules'), join(profile.folder, 'app/node_modules'));
    const folder = join(app, '..');
    writeFileSync(
      join(folder, 'package.json'),
      JSON.stringify({ dependencies: { 'codex-host': `file:${context.tarball}` } }),
    );
    writeFileSync(
      join(folder, 'start.cjs'),
      "new (require('codex-host').CodexHost)({ clientInfo: { name: 'a', version: '1' } }).start()",
    );
    await run(
      process.execPath,
      [await commandIn(context), 'leaks', '--', process.execPath, join(folder, 'start.cjs')],
      {
        env: profile.env,
      },
    );
    await npm(folder, 'uninstall', 'codex-host');

    const filesIn = (path = '') =>
      readdirSync(path, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
    const left = [app, profile.env.HOME, profile.env.TMPDIR].flatMap(filesIn).map(({ name }) => name);
    assert.deepEqual(
      left.filter((name) => name !== '.package-lock.json'),
      [],
    );
  },
};
