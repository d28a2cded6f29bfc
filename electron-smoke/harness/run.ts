import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';

const DEADLINE_MS = 10 * 60_000;

/** Everything that programs printed during the current check. It is kept if the check fails. */
export const log: string[] = [];

export async function attempt(program: string, args: string[], options?: SpawnOptions) {
  log.push(`\n$ ${program} ${args.join(' ')}\n`);
  const shell = process.platform === 'win32' && program === 'npm';
  const words = shell ? args.map((word) => `"${word}"`) : args;
  const child = spawn(program, words, {
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: DEADLINE_MS,
    killSignal: 'SIGKILL',
    shell,
    ...options,
  });
  const printed = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (chunk: string) => {
      printed[name] += chunk;
      log.push(chunk);
    });
  }
  const [code, signal] = await once(child, 'close');
  return { status: (code ?? signal) as number | string, ...printed };
}

export async function run(program: string, args: string[], options?: SpawnOptions): Promise<string> {
  const { status, stdout, stderr } = await attempt(program, args, options);
  if (status !== 0) throw new Error(`${program} ended with ${status}: ${(stdout + stderr).trim().slice(-1500)}`);
  return stdout;
}

/** For what gives no event, such as the end of a process that is not our child. */
export async function until(what: string, holds: () => boolean | Promise<boolean>, ms = 15_000): Promise<void> {
  const deadline = Date.now() + ms;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`);
    await sleep(25);
  }
}
