import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './scratch.js';

/** Compiles as a strict consumer would, the package's own declarations included. */
export function compile(files, ...options) {
  const strict = ['--ignoreConfig', '--strict', '--module', 'node16', '--target', 'es2022', '--types', 'node'];
  const args = [join(root, 'node_modules/typescript/bin/tsc'), ...strict, ...options, ...files];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
  return { status, errors: stdout };
}
