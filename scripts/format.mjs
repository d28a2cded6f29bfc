import { install } from './lib/install.mjs';
import { prettier } from './lib/lint.mjs';
import { node, run } from './lib/run.mjs';

install();
run('cargo', ['fmt']);
// These tests generate js/core.ts and the tables in docs/methods.md, and otherwise only compare them.
run('cargo', ['test', '--quiet', '--lib', 'is_up_to_date'], {
  env: { ...process.env, WRITE_GENERATED: '1' },
});
node([prettier, '--write', '--log-level', 'warn', '.']);
