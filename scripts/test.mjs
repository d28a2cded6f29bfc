// With arguments, runs only the JavaScript tests that they name.
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { nodeWithDisplay, provideElectron } from './lib/electron.mjs';
import { install } from './lib/install.mjs';
import { lint } from './lib/lint.mjs';
import { smoke } from './lib/workbench.mjs';
import { testPortable } from './lib/portable.mjs';
import { root, run, step } from './lib/run.mjs';

const filters = process.argv.slice(2);

install();
build();
provideElectron({ virtualDisplay: true });
if (filters.length === 0) {
  lint();
  step('Rust tests', () => run('cargo', ['test', '--locked', '--quiet']));
}
step('JavaScript tests', () => {
  nodeWithDisplay(['node_modules/vitest/vitest.mjs', 'run', '--reporter=dot', ...filters], {
    cwd: join(root, 'tests'),
  });
});
if (filters.length === 0) {
  testPortable();
  smoke();
}
