// Usage: DSH_HOME=FOLDER install.js TARBALL
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { electron } from '../profile.js';
import { run } from '../run.js';
import { dshScript } from './server.js';

/** The `dsh` command. It needs pnpm on PATH, and pnpm needs the user's own settings. */
export function dsh(home: string, ...args: string[]): Promise<string> {
  const PATH = [join(__dirname, '../../../node_modules/.bin'), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1', ELECTRON_RUN_AS_NODE: '1' };
  return run(electron, ['--expose-internals', dshScript(), ...args], { env });
}

/** Under a name of its content: pnpm keeps the old code of a tarball that changed in place. */
export async function installBundle(home: string, tarball: string): Promise<void> {
  const copy = join(
    home,
    `codex-host-${createHash('sha256').update(readFileSync(tarball)).digest('hex').slice(0, 12)}.tgz`,
  );
  mkdirSync(home, { recursive: true });
  copyFileSync(tarball, copy);
  await dsh(home, 'plugin', '--profile', 'web', 'add', copy);
}

if (require.main === module) void installBundle(process.env.DSH_HOME ?? '', process.argv[2] ?? '');
