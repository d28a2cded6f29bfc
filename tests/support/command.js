import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { root } from './scratch.js';

/** Starts the `codex-host` command. `printed` grows as it runs. */
export function startCommand(args, options) {
  const child = spawn(process.execPath, [join(root, 'lib/cli/main.js'), ...args], options);
  onTestFinished(() => void child.kill('SIGKILL'));
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (printed[name] += text));
  const ended = once(child, 'close').then(([status]) => ({
    status,
    ...printed,
    json: () => JSON.parse(printed.stdout),
  }));
  return { child, printed, ended };
}

export const command = (...args) => startCommand(args).ended;

/** The detail of each check that has failed, by its name. */
export function failed(result) {
  const checks = result.json().checks.filter(({ ok, skipped }) => !ok && !skipped);
  return Object.fromEntries(checks.map(({ name, detail }) => [name, detail]));
}
