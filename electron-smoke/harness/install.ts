// Usage: install.js FOLDER TARBALL
import { copyFileSync, cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './run.js';

/** The workbench, with codex-host installed from the tarball as a user's app would have it. */
export async function installWorkbench(folder: string, tarball: string): Promise<void> {
  cpSync(join(__dirname, '../app'), folder, { recursive: true });
  copyFileSync(tarball, join(folder, 'codex-host.tgz'));
  const manifest = {
    name: 'codex-host-workbench',
    version: '0.1.0',
    description: 'An example of embedding Codex in Electron',
    license: 'MIT',
    private: true,
    main: 'main.js',
    dependencies: { 'codex-host': 'file:codex-host.tgz' },
  };
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest, undefined, 2));
  await npm(folder, 'install');
}

export function npm(folder: string, ...args: string[]): Promise<string> {
  return run('npm', [...args, '--prefix', folder, '--no-audit', '--no-fund', '--prefer-offline'], { cwd: folder });
}

if (require.main === module) {
  const [folder = '', tarball = ''] = process.argv.slice(2);
  void installWorkbench(folder, tarball);
}
