import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

/** @typedef {import('node:child_process').SpawnSyncOptions} Options */

/**
 * Ends the script with a message and no stack trace.
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Output goes to stderr, because `npm pack --json` runs the build and owns stdout.
 * @param {string} program @param {string[]} args @param {Options} [options]
 */
export function run(program, args, options) {
  // On Windows these two are batch files.
  const shell = process.platform === 'win32' && ['npm', 'npx'].includes(program);
  const words = shell ? args.map((word) => `"${word}"`) : args;
  const { status, error, stdout } = spawnSync(program, words, { cwd: root, stdio: [0, 2, 2], shell, ...options });
  if (error) fail(`Could not run ${program}: ${error.message}. The README lists what has to be installed.`);
  if (status !== 0) fail(`Failed: ${program} ${args.join(' ')}`);
  return String(stdout ?? '').trim();
}

/** @param {string} program @param {string[]} args @param {Options} [options] */
export function capture(program, args, options) {
  return run(program, args, { stdio: ['ignore', 'pipe', 2], ...options });
}

/** @param {string[]} args @param {Options} [options] */
export function node(args, options) {
  return run(process.execPath, args, options);
}

/**
 * Shows a step and its time.
 * @template T @param {string} name @param {() => T} work
 */
export function step(name, work) {
  const start = performance.now();
  const result = work();
  console.error(`✓ ${name} (${((performance.now() - start) / 1000).toFixed(1)} s)`);
  return result;
}

/**
 * A step that is skipped while its inputs are unchanged and its outputs exist.
 * @param {string} name @param {{ inputs: string[], outputs: string[], variant?: string }} paths @param {() => void} work
 */
export function cachedStep(name, { inputs, outputs, variant = '' }, work) {
  const stamp = join(root, 'node_modules/.cache/codex-host', name.replaceAll(' ', '-'));
  const hash = hashOf(inputs) + variant;
  const isThere = outputs.every((output) => existsSync(join(root, output)));
  if (isThere && existsSync(stamp) && readFileSync(stamp, 'utf8') === hash) {
    return console.error(`· ${name} (up to date)`);
  }
  rmSync(stamp, { force: true });
  step(name, work);
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, hash);
}

/** @param {string[]} paths Files and folders, relative to the root. */
export function hashOf(paths) {
  const hash = createHash('sha256');
  /** @param {string} path */
  const add = (path) => {
    if (!statSync(join(root, path)).isDirectory()) return void hash.update(path).update(readFileSync(join(root, path)));
    for (const name of readdirSync(join(root, path)).toSorted()) if (name !== 'node_modules') add(`${path}/${name}`);
  };
  paths.forEach(add);
  return hash.digest('hex');
}
