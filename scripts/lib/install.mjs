import { cachedStep, run } from './run.mjs';

export const PNPM = 'pnpm@12.31.0';

/** Through npx, so that the pinned pnpm is used whether or not one is installed. */
export function install() {
  const paths = { inputs: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'], outputs: ['tests/node_modules'] };
  cachedStep('install dependencies', paths, () => {
    const flags = ['--frozen-lockfile', '--ignore-scripts', '--config.confirm-modules-purge=false'];
    run('npx', ['--yes', PNPM, 'install', ...flags]);
  });
}
