import { globSync } from 'node:fs';
import { join } from 'node:path';
import { targetDir } from './native.mjs';
import { node, root, run, step } from './run.mjs';

/** The JavaScript tests that need neither /proc, LD_PRELOAD, a Unix shell nor the Linux sandbox. */
const SUITES = [
  'approvals/broker',
  'approvals/own-tools',
  'package/forge',
  'package/prebuilds',
  'permissions/echo',
  'permissions/unconfirmed',
  'permissions/windows-sandbox',
].map((name) => `${name}.test.js`);

export const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=dot'];

export function testRust() {
  step('Rust tests', () => run('cargo', ['test', '--locked', '--quiet']));
}

export function testSystem() {
  step('tests of this system', () => {
    run('cargo', ['build', '--locked', '--quiet', '--example', 'misbehaving_tree']);
    const tree = join(targetDir, 'debug/examples', `misbehaving_tree${process.platform === 'win32' ? '.exe' : ''}`);
    node(['--test-reporter=dot', 'tests/platform/portable.cjs'], { env: { ...process.env, MISBEHAVING_TREE: tree } });
  });
}

/** All that applies on every system. It ends by saying what it has left out. */
export function testPortable() {
  const cwd = join(root, 'tests');
  testRust();
  step('portable JavaScript tests', () => node([...vitest, ...SUITES], { cwd }));
  testSystem();
  const all = globSync('*/*.test.js', { cwd }).map((file) => file.replace('\\', '/'));
  const rest = all.filter((file) => !SUITES.includes(file)).toSorted();
  console.error(
    `Not run, since they need Linux: the smoke harness, and these ${rest.length} of ${all.length} files in tests/:\n` +
      rest.join(' '),
  );
}
