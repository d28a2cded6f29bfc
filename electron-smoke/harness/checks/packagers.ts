import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checks, Context } from '../check.js';
import { npm } from '../install.js';
import { OWN_ENV, addOtherTargets, programIn, resourcesIn } from '../packaging.js';
import { run } from '../run.js';
import { commandIn, smoke } from '../smoke.js';

const TARGET = `${process.platform}-${process.arch}`;

async function expectOwnBinariesOnly(context: Context, app: string): Promise<void> {
  const { checks } = JSON.parse(
    await run(process.execPath, [await commandIn(context), 'check-package', '--json', app]),
  );
  assert.deepEqual(
    checks.filter(({ note }: { note?: true }) => note),
    [],
  );
}

export const packagerChecks: Checks = {
  async "electron-builder's one line unpacks the programs, and packages no other target and no other file"(context) {
    const app = await context.packaged();
    await expectOwnBinariesOnly(context, app);
    const unpacked = join(resourcesIn(app), 'app.asar.unpacked/node_modules');
    assert.deepEqual(readdirSync(join(unpacked, 'codex-host/prebuilds')), [TARGET]);
    assert.doesNotMatch(await run('head', ['-c', '200000', join(resourcesIn(app), 'app.asar')]), /"codex-host\.tgz":/);
  },

  async "Forge's one line packages an app that Vite has bundled, and that app never starts its checkout's Codex"(
    context,
  ) {
    const project = join(context.base, '应用 forge');
    cpSync(join(__dirname, '../../../fixtures/forge-app'), project, { recursive: true });
    // Without Electron's own download.
    await npm(project, 'install', '--ignore-scripts', context.tarball);
    addOtherTargets(project);
    const zip = join(project, `electron-zip/electron-v${require('electron/package.json').version}-${TARGET}.zip`);
    mkdirSync(join(zip, '..'));
    await run('zip', ['-0', '-q', '-r', '-y', zip, '.'], { cwd: process.env.ELECTRON_OVERRIDE_DIST_PATH });
    await run('npm', ['exec', '--', 'electron-forge', 'package'], { cwd: project, env: OWN_ENV });

    const app = join(project, `out/forge-app-${TARGET}`);
    await expectOwnBinariesOnly(context, app);
    assert.deepEqual(await smoke(context, [], [programIn(app, 'forge-app')]), {});

    rmSync(join(resourcesIn(app), 'app.asar.unpacked/node_modules/@openai'), { recursive: true });
    assert.ok(existsSync(join(project, `node_modules/@openai/codex-${TARGET}`)));
    const failures = await smoke(context, [], [programIn(app, 'forge-app')]);
    assert.match(Object.values(failures).join(), /Could not find the Codex binary/);
    rmSync(project, { recursive: true });
  },
};
