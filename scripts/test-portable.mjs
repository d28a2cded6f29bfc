// The tests that run on Windows and macOS too.
import { build } from './lib/build.mjs';
import { install } from './lib/install.mjs';
import { testPortable } from './lib/portable.mjs';
import { run, step } from './lib/run.mjs';

install();
build();
step('Rust tests', () => run('cargo', ['test', '--locked', '--quiet']));
testPortable();
