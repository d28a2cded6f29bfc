import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readFileSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { FuseV1Options, FuseVersion, flipFuses } from '@electron/fuses';
import type { Checks, Context } from '../check.js';
import { packageApp, programIn, resourcesIn } from '../packaging.js';
import { expectGone, linkCopy } from '../profile.js';
import { WORKBENCH_DRIVE, smoke } from '../smoke.js';
import type { Window } from '../window.js';
import { openWorkbench } from '../workbench-window.js';

/** On the demo, which starts a turn by itself. */
const smokeDemo = (context: Context, app: string, ...args: string[]) =>
  smoke(context, [], [programIn(app), '--demo', ...args]);

function without(app: string, part: string): string {
  for (const file of readdirSync(app, { recursive: true, encoding: 'utf8' })) {
    if (file.includes(part)) rmSync(join(app, file), { recursive: true, force: true });
  }
  return app;
}

/** The app may be gone before it has answered the order to go. */
function unlessGone(error: Error): void {
  if (!error.message.includes('has been closed')) throw error;
}

const ENDINGS: Record<string, (window: Window) => Promise<unknown>> = {
  'app.quit()': ({ app }) => app.evaluate((electron) => void setImmediate(() => electron.app.quit())),
  'app.exit()': ({ app }) => app.evaluate((electron) => void setImmediate(() => electron.app.exit(0))),
  'a crash': ({ app }) => app.evaluate(() => void setImmediate(() => process.crash())),
  SIGKILL: (window) => window.kill(),
};

export const packagedChecks: Checks = {
  async 'a packaged app passes smoke from its asar, moved, with no node on PATH, driven and in both launch modes'(
    context,
  ) {
    const [app, file] = [await context.packaged(), join(context.base, 'manifest.json')];
    assert.deepEqual(await smoke(context, ['--drive', WORKBENCH_DRIVE, '--manifest', file], [programIn(app)]), {});
    assert.deepEqual(await smokeDemo(context, app, '--launch=node-wrapper'), {});

    const { versions, signing, sha256 } = JSON.parse(readFileSync(file, 'utf8'));
    const own = require('codex-host/package.json');
    const electron = require('electron/package.json').version;
    assert.deepEqual(
      [versions, signing],
      [{ 'codex-host': own.version, codex: own.dependencies['@openai/codex'], electron }, 'unsigned'],
    );
    const archive = join(resourcesIn(app), 'app.asar');
    assert.ok(Object.values(sha256).includes(createHash('sha256').update(readFileSync(archive)).digest('hex')));
  },

  async 'with the RunAsNode fuse off it works, and node-wrapper fails without starting a second app'(context) {
    const original = await context.packaged();
    const app = linkCopy(original, join(context.base, 'fuse off'));
    rmSync(programIn(app));
    copyFileSync(programIn(original), programIn(app));
    await flipFuses(programIn(app), { version: FuseVersion.V1, [FuseV1Options.RunAsNode]: false });
    assert.deepEqual(await smokeDemo(context, app), {});
    const { turn } = await smokeDemo(context, app, '--launch=node-wrapper');
    // A server that had been spawned would have its process id there.
    assert.match(turn ?? '', /Server 1 ended .*RunAsNode fuse.*switched off.*'direct'/);
  },

  async 'smoke fails for a package whose guardian is missing'(context) {
    const app = without(linkCopy(await context.packaged(), join(context.base, 'no guardian')), 'codex-guardian');
    const { guardian, turn } = await smokeDemo(context, app);
    assert.match(`${guardian} ${turn}`, /It is missing[^]*Could not start the guardian/);
  },

  async 'smoke fails for a package whose guardian is inside the asar'(context) {
    const unpackAllButGuardian = { asarUnpack: ['**/*.node', '**/node_modules/@openai/**'] };
    const app = await packageApp(
      await context.installed(),
      join(context.base, 'packed guardian'),
      unpackAllButGuardian,
    );
    const { guardian, turn } = await smokeDemo(context, app);
    assert.match(`${guardian} ${turn}`, /It is inside the asar[^]*Could not start the guardian.*asarUnpack/);
  },

  async 'smoke fails for a package whose Codex is a link to the checkout, and writes no manifest'(context) {
    const [app, file] = [
      linkCopy(await context.packaged(), join(context.base, 'linked codex')),
      join(context.base, 'none.json'),
    ];
    const modules = 'node_modules/@openai';
    symlinkSync(
      join(await context.installed(), modules),
      join(resourcesIn(without(app, '@openai')), 'app.asar.unpacked', modules),
    );
    const { turn } = await smoke(context, ['--manifest', file], [programIn(app), '--demo']);
    assert.match(turn ?? '', /Could not find the Codex binary/);
    assert.equal(existsSync(file), false);
  },
};

for (const [name, end] of Object.entries(ENDINGS)) {
  packagedChecks[`no survivor after ${name} in the middle of a turn`] = async (context) => {
    const window = await openWorkbench([programIn(await context.packaged())], await context.newProfile());
    await window.send('Go.');
    await window.button('Allow once').waitFor();
    const pids = await window.treePids();
    // A frozen server cannot notice that the app is gone. Only the guardian can end it.
    await window.click('Freeze');
    await end(window).catch(unlessGone);
    await expectGone(pids);
  };
}
