import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Context } from './check.js';
import { programIn } from './packaging.js';
import { WORKBENCH_DRIVE, smoke } from './smoke.js';

/** The very app and tarball that passed. The folder appears whole or not at all. */
export async function deliver(context: Context, destination: string, checks: object[]): Promise<void> {
  const staging = `${destination}.partial`;
  const [app, tarball, file] = [join(staging, 'app'), basename(context.tarball), join(staging, 'manifest.json')];
  rmSync(staging, { recursive: true, force: true });
  cpSync(await context.packaged(), app, { recursive: true, verbatimSymlinks: true });
  cpSync(context.tarball, join(staging, tarball));
  assert.deepEqual(await smoke(context, ['--drive', WORKBENCH_DRIVE, '--manifest', file], [programIn(app)]), {});

  // The command's manifest is of the app alone.
  const manifest = JSON.parse(readFileSync(file, 'utf8'));
  manifest.smoke.checks.push(...checks);
  manifest.sha256 = Object.fromEntries([
    ...Object.entries(manifest.sha256).map(([path, hash]) => [`app/${path}`, hash]),
    [tarball, createHash('sha256').update(readFileSync(context.tarball)).digest('hex')],
  ]);
  writeFileSync(file, `${JSON.stringify(manifest, undefined, 2)}\n`);
  renameSync(staging, destination);
}
