import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { provideElectron, runElectron } from './lib/electron.mjs';
import { cachedStep, hashOf, node, root } from './lib/run.mjs';
import { compileWorkbench, pack } from './lib/workbench.mjs';

const tarball = pack();
compileWorkbench();
provideElectron();

// The code is named by its content, so none that is stale can be reused. The conversations outlast it.
const profile = '.profiles/workbench';
const inputs = [tarball, 'electron-smoke/build/app'];
const app = `${profile}/app-${hashOf(inputs).slice(0, 12)}`;
cachedStep('install into the profile', { inputs, outputs: [app] }, () => {
  const earlier = existsSync(join(root, profile)) ? readdirSync(join(root, profile)) : [];
  for (const name of earlier) if (name.startsWith('app-')) rmSync(join(root, profile, name), { recursive: true });
  node(['electron-smoke/build/harness/install.js', join(root, app), join(root, tarball)]);
});

runElectron(app, join(root, profile, 'user-data'), { withoutDisplay: ['--demo'] });
