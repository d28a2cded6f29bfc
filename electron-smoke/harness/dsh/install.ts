// Usage: DSH_HOME=FOLDER install.js TARBALL
import { createHash } from 'node:crypto';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { run } from '../run.js';
import { DSH, DSH_NODE } from './server.js';

/** The `dsh` command. It needs pnpm on PATH, and pnpm needs the user's own settings. */
export function dsh(home: string, args: string[], script = DSH): Promise<string> {
  const PATH = [join(__dirname, '../../../node_modules/.bin'), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1' };
  return run(DSH_NODE, [script, ...args], { env });
}

/** Under a name of its content: pnpm keeps the old code of a tarball that changed in place. */
export async function installBundle(home: string, tarball: string, script = DSH): Promise<void> {
  const copy = join(
    home,
    `codex-host-${createHash('sha256').update(readFileSync(tarball)).digest('hex').slice(0, 12)}.tgz`,
  );
  mkdirSync(home, { recursive: true });
  copyFileSync(tarball, copy);
  await dsh(home, ['plugin', '--profile', 'web', 'add', copy], script);
}

if (require.main === module) void installBundle(process.env.DSH_HOME ?? '', process.argv[2] ?? '');
