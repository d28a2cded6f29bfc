import { join } from 'node:path';
import { targetDir } from './native.mjs';
import { node, run, step } from './run.mjs';

export function testPortable() {
  step('portable tests', () => {
    run('cargo', ['build', '--locked', '--quiet', '--example', 'misbehaving_tree']);
    const tree = join(targetDir, 'debug/examples', `misbehaving_tree${process.platform === 'win32' ? '.exe' : ''}`);
    node(['--test-reporter=dot', 'tests/platform/portable.cjs'], { env: { ...process.env, MISBEHAVING_TREE: tree } });
  });
}
