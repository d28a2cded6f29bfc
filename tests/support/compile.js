// Builds the fixtures that are written in C.
import { execFileSync } from 'node:child_process';
import { fixture } from './scratch.js';

export function compile(source, output, ...flags) {
  execFileSync('cc', ['-Wall', '-Werror', ...flags, '-o', output, fixture(source)]);
}

/** For LD_PRELOAD. */
export const compileLibrary = (source, output) => compile(source, output, '-shared', '-fPIC');
