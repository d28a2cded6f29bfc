import { join } from 'node:path';
import { tsc } from './build.mjs';
import { node, root, run, step } from './run.mjs';

export const prettier = join(root, 'tests/node_modules/prettier/bin/prettier.cjs');
const oxlint = join(root, 'tests/node_modules/oxlint/bin/oxlint');
/** The rest is checked as it is compiled. */
const PROJECTS = ['scripts', 'profiles/dsh/page', 'electron-smoke', 'electron-smoke/app/renderer'];

export function lint() {
  step('rustfmt', () => run('cargo', ['fmt', '--check']));
  step('clippy', () => run('cargo', ['clippy', '--locked', '--all-targets', '--', '--deny', 'warnings']));
  step('prettier', () => node([prettier, '--check', '--log-level', 'warn', '.']));
  step('oxlint', () => node([oxlint, '--deny-warnings']));
  step('tsc', () => PROJECTS.forEach((project) => node([tsc, '--project', project, '--noEmit'])));
}
