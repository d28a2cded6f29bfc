import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { provideDsh } from './lib/dsh.mjs';
import { provideElectron, runElectron } from './lib/electron.mjs';
import { cachedStep, node, root } from './lib/run.mjs';
import { compileWorkbench, pack } from './lib/workbench.mjs';

const tarball = pack();
compileWorkbench();
provideDsh();
provideElectron();

const profile = '.profiles/dsh';
process.env.DSH_HOME = join(root, profile, 'home');
cachedStep(
  'install the Bundle',
  { inputs: [tarball], outputs: [`${profile}/home/profiles/web/node_modules/codex-host`] },
  () => {
    node(['electron-smoke/build/harness/dsh/install.js', join(root, tarball)]);
  },
);

// The wheel lacks this row's package, and DSH would print a stack trace at each start.
writeFileSync(join(process.env.DSH_HOME, 'cordis.patch.yml'), '- { id: office-to-pdf, disabled: true }\n');

runElectron('electron-smoke/build/harness/dsh/app.js', join(root, profile, 'user-data'), {
  withoutDisplay: ['--no-window'],
});
