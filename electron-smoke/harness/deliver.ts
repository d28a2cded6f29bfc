import { createHash } from 'node:crypto';
import {
  cpSync,
  createReadStream,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join, sep } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Context } from './check.js';

/** The very app and tarball that passed. The folder appears whole or not at all. */
export async function deliver(context: Context, destination: string, smoke: object): Promise<void> {
  const staging = `${destination}.partial`;
  rmSync(staging, { recursive: true, force: true });
  cpSync(await context.packaged(), join(staging, 'app'), { recursive: true, verbatimSymlinks: true });
  cpSync(context.tarball, join(staging, basename(context.tarball)));

  const sha256: Record<string, string> = {};
  for (const path of readdirSync(staging, { recursive: true, encoding: 'utf8' }).toSorted()) {
    if (!statSync(join(staging, path)).isFile()) continue;
    const hash = createHash('sha256');
    await pipeline(createReadStream(join(staging, path)), hash);
    sha256[path.replaceAll(sep, '/')] = hash.digest('hex');
  }
  const modules = join(await context.installed(), 'node_modules');
  const versionOf = (name: string) => JSON.parse(readFileSync(join(modules, name, 'package.json'), 'utf8')).version;
  const manifest = {
    target: `${process.platform}-${process.arch}`,
    versions: {
      'codex-host': versionOf('codex-host'),
      codex: versionOf('@openai/codex'),
      electron: require('electron/package.json').version,
    },
    signing: 'unsigned',
    smoke,
    sha256,
  };
  writeFileSync(join(staging, 'manifest.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);
  renameSync(staging, destination);
}
