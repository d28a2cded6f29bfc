import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';

export function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export const stateOf = (pid) => readProc(pid, 'stat').split(') ').at(-1)[0];
export const isRunning = (pid) => ![undefined, 'Z', 'X'].includes(stateOf(pid));
export const pidsOf = (inspection) => inspection.processes.map(({ pid }) => pid);

export function killIfRunning(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** Finds processes without asking the code under test. */
export function runningWith(text) {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map(Number).filter((pid) => readProc(pid, 'cmdline').includes(text) && isRunning(pid));
}

export async function expectGone(pids) {
  expect(pids.length).toBeGreaterThan(0);
  await expect.poll(() => pids.filter(isRunning), { timeout: 8000 }).toEqual([]);
}

/** Runs a fixture app, which speaks in lines of JSON. */
export function startApp(program, args, options) {
  const child = spawn(program, args, { stdio: 'pipe', ...options });
  onTestFinished(() => void child.kill('SIGKILL'));
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  child.stdin.on('error', () => {});
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return {
    child,
    exited: once(child, 'exit').then(([code, signal]) => signal ?? code),
    tell: (line) => child.stdin.write(`${line}\n`),
    async hear() {
      const { value, done } = await lines.next();
      if (done) throw new Error(`The app ended without a word:\n${stderr}`);
      return JSON.parse(value);
    },
  };
}
