// Usage: soak [OPTION]…
//   --short        for CI; the storm on the real Codex takes about 45 s
//   --seed NUMBER  picks the calls and the faults
//   --calls NUMBER how many public calls that storm makes without --short; default 200000
//   --real-only    runs that storm and nothing else
//   --oldest       runs it on the oldest supported Codex
//   --keep-going   does not end it at its first failure
import { build } from './lib/build.mjs';
import { install } from './lib/install.mjs';
import { node, run, step } from './lib/run.mjs';

const args = process.argv.slice(2);

install();
build();
step('soak', () => node(['--expose-gc', 'tests/soak/soak.js', ...args]));
if (!args.includes('--real-only')) {
  const isShort = args.includes('--short');
  runProperties('the framer, the envelope decoder and the delta joiner', isShort ? 2000 : 50_000, [
    'wire::',
    'events::tests::',
  ]);
  runProperties("a thread's lifecycle", isShort ? 1000 : 10_000, ['tests::lifecycle::']);
}

/** @param {string} name @param {number} cases @param {string[]} filters */
function runProperties(name, cases, filters) {
  step(`long property run of ${name}`, () => {
    const env = { ...process.env, PROPTEST_CASES: String(cases) };
    run('cargo', ['test', '--locked', '--quiet', '--lib', '--', ...filters], { env });
  });
}
