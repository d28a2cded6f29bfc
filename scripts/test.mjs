// With arguments, runs only the JavaScript tests that they name.
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { nodeWithDisplay, provideElectron } from './lib/electron.mjs';
import { install } from './lib/install.mjs';
import { lint } from './lib/lint.mjs';
import { smoke } from './lib/workbench.mjs';
import { testPortable, testRust, testSystem, vitest } from './lib/portable.mjs';
import { root, step } from './lib/run.mjs';

const filters = process.argv.slice(2);

install();
build();
if (filters.length > 0) {
  testJavaScript();
} else if (process.platform === 'linux') {
  lint();
  testRust();
  testJavaScript();
  testSystem();
  smoke();
} else {
  lint();
  testPortable();
}

function testJavaScript() {
  provideElectron({ virtualDisplay: true });
  step('JavaScript tests', () => nodeWithDisplay([...vitest, ...filters], { cwd: join(root, 'tests') }));
}
