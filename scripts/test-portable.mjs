// The tests that run on Windows and macOS too.
import { build } from './lib/build.mjs';
import { install } from './lib/install.mjs';
import { testPortable } from './lib/portable.mjs';

install();
build();
testPortable();
