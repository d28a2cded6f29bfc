import { install } from './lib/install.mjs';
import { prettier } from './lib/lint.mjs';
import { node, run } from './lib/run.mjs';

install();
run('cargo', ['fmt']);
node([prettier, '--write', '--log-level', 'warn', '.']);
