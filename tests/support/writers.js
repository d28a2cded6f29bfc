// Commands that keep writing to a file, in each shape that Codex has trouble ending.
import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from 'codex-host/testing';
import { expect, onTestFinished } from 'vitest';
import { killIfRunning, readProc, runningWith } from './processes.js';
import { fixture } from './scratch.js';

const QUIET = '</dev/null >/dev/null 2>&1';
// Codex ends a command's process group when the shell exits, so the shell waits until its daemon has left that group.
const untilWritten = (file) => `for i in $(seq 500); do [ -s ${file} ] && break; sleep 0.02; done`;

const SHAPES = {
  plain: (job) => job,
  /** `timeout` makes a process group of its own. */
  timeout: (job) => `timeout 55 ${job} 2>&1 | tail -5`,
  daemon: (job, file) => `setsid -f ${job} ${QUIET}; ${untilWritten(file)}`,
  /** Neither its parent, its session nor its environment says whose it is. */
  orphan: (job, file) => `env -i setsid -f ${job} ${QUIET}; ${untilWritten(file)}`,
};

export function writer(folder, shape = 'plain', durationMs = 50_000) {
  const name = `writer-${randomUUID()}`;
  const file = join(folder, name);
  const command = SHAPES[shape](`bash '${fixture('keeps-writing.sh')}' ${name} ${durationMs} ${file}`, file);
  const hasWritten = () => statSync(file, { throwIfNoEntry: false })?.size > 0;
  const isScript = (pid) => readProc(pid, 'cmdline').startsWith(`bash\0${fixture('keeps-writing.sh')}`);
  // It ignores SIGTERM, so the host's close() would take its whole grace.
  onTestFinished(() => runningWith(name).forEach(killIfRunning));
  return {
    name,
    file,
    command,
    hasWritten,
    /** The model's step. Codex waits for a daemon's shell, and lets any other command go on in the background. */
    step: (run = exec) => run(command, { yield_time_ms: ['daemon', 'orphan'].includes(shape) ? 15_000 : 250 }),
    started: () => expect.poll(hasWritten).toBe(true),
    /** Its shell and its sandbox count too. */
    isRunning: () => runningWith(name).length > 0,
    /** The script's own. A child that it has just forked looks the same, but is younger. */
    pid: () => runningWith(name).filter(isScript).toSorted(byAge)[0],
  };
}

const startOf = (pid) => Number(readProc(pid, 'stat').split(') ').at(-1).split(' ')[19] ?? Infinity);
const byAge = (one, other) => startOf(one) - startOf(other);
