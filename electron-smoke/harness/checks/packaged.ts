import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FuseV1Options, FuseVersion, flipFuses } from '@electron/fuses';
import type { Checks, Context } from '../check.js';
import { ASAR_UNPACK, packageApp, programIn, resourcesIn } from '../packaging.js';
import { expectGone, linkCopy } from '../profile.js';
import { attempt } from '../run.js';
import type { Window } from '../window.js';
import { openWorkbench } from '../workbench-window.js';

/** What `check-package` and a real run each find wrong with a packaged app. */
async function examine(context: Context, app: string, ...args: string[]) {
  const { flags, env, folder } = context.newProfile();
  const trace = join(folder, 'trace.jsonl');
  const cli = join(await context.installed(), 'node_modules/codex-host/lib/cli/main.js');
  const looked = await attempt(process.execPath, [cli, 'check-package', app]);
  const ran = await attempt(programIn(app), [...flags, '--demo', ...args], {
    env: { ...env, CODEX_HOST_TRACE: trace },
    timeout: 60_000,
  });
  const isSound = ran.status === 0 && /ran outside the sandbox[^]*Stopped/.test(ran.stdout);
  return {
    lookFound: looked.status === 0 ? '' : looked.stdout + looked.stderr,
    runFound: isSound ? '' : `${ran.status}: ${ran.stderr}`,
    trace,
  };
}

async function expectSound(context: Context, app: string, ...args: string[]): Promise<void> {
  const { lookFound, runFound } = await examine(context, app, ...args);
  assert.equal(lookFound + runFound, '');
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
  async 'a packaged app works from its asar, moved, with no node on PATH, in both launch modes'(context) {
    const app = await context.packaged();
    assert.ok(readdirSync(resourcesIn(app)).includes('app.asar'));
    await expectSound(context, app);
    await expectSound(context, app, '--launch=node-wrapper');
  },

  async 'with the RunAsNode fuse off it works, and node-wrapper fails without starting a second app'(context) {
    const original = await context.packaged();
    const app = linkCopy(original, join(context.base, 'fuse off'));
    rmSync(programIn(app));
    copyFileSync(programIn(original), programIn(app));
    await flipFuses(programIn(app), { version: FuseVersion.V1, [FuseV1Options.RunAsNode]: false });
    await expectSound(context, app);
    const { runFound, trace } = await examine(context, app, '--launch=node-wrapper');
    assert.match(runFound, /RunAsNode fuse.*switched off.*'direct'/);
    assert.match(readFileSync(trace, 'utf8'), /LAUNCH_FAILED/);
    assert.doesNotMatch(readFileSync(trace, 'utf8'), /spawning/);
  },

  async 'the harness reports a package whose guardian is missing'(context) {
    const app = linkCopy(await context.packaged(), join(context.base, 'no guardian'));
    const files = readdirSync(app, { recursive: true, encoding: 'utf8' });
    for (const file of files) if (file.includes('codex-guardian')) rmSync(join(app, file));
    const { lookFound, runFound } = await examine(context, app);
    assert.match(lookFound, /FAILED +guardian +It is missing/);
    assert.match(runFound, /Could not start the guardian/);
  },

  async 'the harness reports a package whose guardian is inside the asar'(context) {
    const unpackAllButGuardian = ['**/*.node', ...ASAR_UNPACK.filter((pattern) => !pattern.includes('codex-host'))];
    const app = await packageApp(
      await context.installed(),
      join(context.base, 'packed guardian'),
      unpackAllButGuardian,
    );
    const { lookFound, runFound } = await examine(context, app);
    assert.match(lookFound, /FAILED +guardian +It is inside the asar/);
    assert.match(runFound, /Could not start the guardian.*asarUnpack/);
  },
};

for (const [name, end] of Object.entries(ENDINGS)) {
  packagedChecks[`no survivor after ${name} in the middle of a turn`] = async (context) => {
    const window = await openWorkbench([programIn(await context.packaged())], context.newProfile());
    await window.send('Go.');
    await window.button('Allow once').waitFor();
    const pids = await window.treePids();
    // A frozen server cannot notice that the app is gone. Only the guardian can end it.
    await window.click('Freeze');
    await end(window).catch(unlessGone);
    await expectGone(pids);
  };
}
