// Usage: soak [--short] [--seed NUMBER]
import { build } from './lib/build.mjs';
import { install } from './lib/install.mjs';
import { node, run, step } from './lib/run.mjs';

const args = process.argv.slice(2);

install();
build();
step('soak', () => node(['--expose-gc', 'tests/soak/soak.js', ...args]));
step('long property run of the framer, the envelope decoder and the delta joiner', () => {
  const env = { ...process.env, PROPTEST_CASES: args.includes('--short') ? '2000' : '50000' };
  run('cargo', ['test', '--locked', '--quiet', '--lib', '--', 'wire::', 'outbox::', 'stderr_tail::'], { env });
});
