import { join } from 'node:path';
import { cachedStep, root, run } from './run.mjs';

export const PNPM = 'pnpm@10.34.10';

export function install() {
  installIn('.', 'install dependencies', 'tests/node_modules');
}

export function installDsh() {
  installIn('profiles/dsh/host', 'install DSH', 'node_modules/@deepseek-ai/dsh');
}

/**
 * Through npx, so that the pinned pnpm is used whether or not one is installed.
 * @param {string} folder @param {string} name @param {string} output
 */
function installIn(folder, name, output) {
  const inputs = [`${folder}/pnpm-lock.yaml`, `${folder}/pnpm-workspace.yaml`];
  cachedStep(name, { inputs, outputs: [`${folder}/${output}`] }, () => {
    const flags = ['--frozen-lockfile', '--ignore-scripts', '--config.confirm-modules-purge=false'];
    run('npx', ['--yes', PNPM, 'install', ...flags], { cwd: join(root, folder) });
  });
}
