import { install } from './lib/install.mjs';
import { prettier } from './lib/lint.mjs';
import { node, run } from './lib/run.mjs';

install();
run('cargo', ['fmt']);
// This test generates js/core.ts, and otherwise only compares it.
run('cargo', ['test', '--quiet', '--lib', 'the_typescript_is_up_to_date'], {
  env: { ...process.env, WRITE_TYPESCRIPT: '1' },
});
node([prettier, '--write', '--log-level', 'warn', '.']);
