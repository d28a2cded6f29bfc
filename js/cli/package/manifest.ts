// Says exactly which files have passed a smoke check.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { type ElectronApp, readContents } from './app.js';
import { hasAuthenticode } from './binaries.js';

/** Electron's binary has its user agent. Packagers drop the `version` file that is beside it. */
const ELECTRON_VERSION = /Electron\/(\d+\.\d+\.\d+[\w.-]*)\0/;

/** `codex` is the version that ran. `manifestFile` may be inside the folder, and is left out. */
export async function manifestOf(
  folder: string,
  app: ElectronApp,
  codex: string | null,
  smoke: object,
  manifestFile: string,
) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map((entry) => join(entry.parentPath, entry.name)).toSorted();
  const sha256: Record<string, string> = {};
  let electron: string | null = null;
  for (const file of files.filter((path) => path !== manifestFile)) {
    const hash = createHash('sha256');
    const isElectron = file === app.program || file.endsWith('Electron Framework');
    let before = '';
    for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
      hash.update(chunk);
      if (!isElectron || electron) continue;
      const text = before + chunk.toString('latin1');
      [electron, before] = [ELECTRON_VERSION.exec(text)?.[1] ?? null, text.slice(-64)];
    }
    sha256[relative(folder, file).replaceAll(sep, '/')] = hash.digest('hex');
  }
  return {
    v: 1,
    target: app.targets.join('+'),
    versions: { 'codex-host': ownVersionIn(app), codex, electron },
    signing: isSigned(app) ? 'signed' : 'unsigned',
    smoke,
    sha256,
  };
}

function ownVersionIn({ resources }: ElectronApp): string | null {
  const { onDisk, packed } = readContents(resources);
  const path = [...onDisk, ...packed.keys()].find((name) => name.endsWith('/node_modules/codex-host/package.json'));
  return path ? JSON.parse(String(packed.get(path)?.() ?? readFileSync(join(resources, path)))).version : null;
}

/** That there is a signature. Whether it is valid is for the system's own tools to say. */
function isSigned({ program, resources, targets }: ElectronApp): boolean {
  if (targets[0]?.startsWith('win32')) return hasAuthenticode(program);
  return existsSync(join(resources, '../_CodeSignature/CodeResources'));
}
