import { cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, bundle, tsc } from './build.mjs';
import { provideDsh, provideOlderDsh } from './dsh.mjs';
import { nodeWithDisplay, provideElectron } from './electron.mjs';
import { install } from './install.mjs';
import { cachedStep, node, root, run } from './run.mjs';
import { installPackages, isOnPath } from './system.mjs';

const PACKED = 'dist/pack';

/** Returns the tarball's path, relative to the root. */
export function pack() {
  install();
  build();
  const inputs = [
    'lib',
    'prebuilds',
    'profiles/dsh/cordis.patch.yml',
    'profiles/dsh/locale',
    'docs',
    'package.json',
    'README.md',
    'CHANGELOG.md',
  ];
  cachedStep('pack the package', { inputs, outputs: [PACKED] }, () => {
    rmSync(join(root, PACKED), { recursive: true, force: true });
    mkdirSync(join(root, PACKED), { recursive: true });
    run('npm', ['pack', '--pack-destination', PACKED], { stdio: 'ignore' });
  });
  return `${PACKED}/${readdirSync(join(root, PACKED))[0]}`;
}

export function compileWorkbench() {
  const inputs = [
    'electron-smoke/app',
    'electron-smoke/harness',
    'electron-smoke/tsconfig.json',
    'lib',
    'pnpm-lock.yaml',
  ];
  cachedStep('compile the workbench', { inputs, outputs: ['electron-smoke/build'] }, () => {
    rmSync(join(root, 'electron-smoke/build'), { recursive: true, force: true });
    for (const project of ['electron-smoke', 'electron-smoke/app/renderer']) node([tsc, '--project', project]);
    const [from, to] = ['electron-smoke/app', 'electron-smoke/build/app'];
    bundle({ entryPoints: [`${from}/renderer/index.ts`], outfile: `${to}/renderer/index.js`, format: 'esm' });
    bundle({ entryPoints: [`${from}/preload.ts`], outfile: `${to}/preload.js`, format: 'cjs', external: ['electron'] });
    const filter = (/** @type {string} */ path) => !/\.(ts|json)$/.test(path);
    cpSync(join(root, 'electron-smoke/app'), join(root, 'electron-smoke/build/app'), { recursive: true, filter });
  });
}

/** @param {string[]} args For the harness. */
export function smoke(...args) {
  const tarball = pack();
  compileWorkbench();
  provideDsh();
  provideOlderDsh();
  provideElectron({ virtualDisplay: true });
  const missing = process.platform === 'linux' ? ['strace', 'zip'].filter((tool) => !isOnPath(tool)) : [];
  if (missing.length > 0) installPackages('The smoke harness', missing);
  nodeWithDisplay(['electron-smoke/build/harness/main.js', '--tarball', join(root, tarball), ...args], {
    stdio: 'inherit',
  });
}
