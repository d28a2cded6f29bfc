import assert from 'node:assert/strict';
import { existsSync, globSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { openDsh } from '../dsh/window.js';
import { dshWorld } from '../dsh/world.js';
import { electron, linkCopy } from '../profile.js';
import { openWorkbench } from '../workbench-window.js';
import { photograph } from './workbench.js';

/** Replaces the Codex below `folder`, which is a copy made of links. */
function makeCodexAnswerAsOnWindows(folder: string): void {
  const [found = ''] = globSync('node_modules/@openai/codex-*/vendor/*/bin/codex', { cwd: folder });
  const codex = join(folder, found);
  renameSync(codex, `${codex}-real`);
  const script = `#!/bin/sh\nexec '${process.execPath}' '${join(__dirname, '../as-on-windows.js')}' '${codex}-real' "$@"\n`;
  writeFileSync(codex, script, { mode: 0o755 });
}

export const windowsSandboxChecks: Checks = {
  async 'the workbench offers to set up the Windows sandbox, and then has every mode'(context) {
    const app = linkCopy(await context.installed(), join(context.base, 'as on windows'));
    makeCodexAnswerAsOnWindows(app);
    const profile = await context.newProfile();
    const window = await openWorkbench([electron, app], profile);
    await window.button('Set up the sandbox').waitFor();
    await window.send('Go.');
    await window.see(/needs Codex's Windows sandbox/, 'main');
    await photograph(context, window, 'sandbox');
    await window.click('Set up the sandbox');
    await window.button('Set up the sandbox').waitFor({ state: 'hidden' });
    assert.equal(await window.page.locator('#mode option').count(), 4);
    await window.send('Go.');
    await window.click('Allow once');
    await window.button('Stop').waitFor({ state: 'hidden' });
    assert.ok(existsSync(join(profile.userData, 'demo/project/approved.txt')));
    await window.quit();
  },

  async 'DSH page: the Windows sandbox is offered, also without an administrator, and then a turn runs'(context) {
    const world = await dshWorld(context);
    makeCodexAnswerAsOnWindows(join(world.home, 'profiles/web'));
    const window = await openDsh(context, world);
    await window.pickCodex();
    await window.send('Too early.');
    await window.see(/Set it up above the message box/);
    await window.click('Set up the sandbox');
    await window.button('Without an administrator').waitFor();
    await window.photograph('sandbox');
    await window.click('Without an administrator');
    await window.page.locator('.codex-offer').waitFor({ state: 'detached' });
    const { step, reach } = world.trial();
    world.codexModel.push(step, text('Confined.'));
    await window.send('Write.');
    await window.see('Confined.');
    assert.equal(reach(), 'workspace');
  },
};
