// A throwaway profile whose scripted model runs one of doctor's programs, through the shell that Codex chooses.
import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Profile, createProfile } from '../../testing/profile.js';
import { type ExecOptions, type Step, type exec, text } from '../../testing/steps.js';
import type { HostOptions } from '../../types/host.js';
import { PATIENCE_MS, type Setting, clientInfo } from './examination.js';

const IS_WINDOWS = process.platform === 'win32';

export interface Ward extends Profile {
  hostOptions: HostOptions;
  /** The step, such as `exec`, that runs the program. `args` are plain words. */
  run(step: typeof exec, args: string[], options?: ExecOptions): Step;
  /** What the model was last told of a command. */
  lastOutput(): string;
}

/** `program` is a file of this folder. */
export async function openWard(setting: Setting, program: string): Promise<Ward> {
  const profile = await createProfile({ parent: placeOutsideSandbox(), script: [], fallback: text('done') });
  // No shell reads another's quotes, so the command names only files in its own folder.
  writeFileSync(join(profile.cwd, 'run.cjs'), readFileSync(join(__dirname, program)));
  const script = IS_WINDOWS ? '@"%DOCTOR_NODE%" run.cjs %*\r\n' : 'exec "$DOCTOR_NODE" run.cjs "$@"\n';
  const asNode = IS_WINDOWS ? '@set ELECTRON_RUN_AS_NODE=1\r\n' : 'export ELECTRON_RUN_AS_NODE=1\n';
  writeFileSync(join(profile.cwd, IS_WINDOWS ? 'run.cmd' : 'run.sh'), asNode + script);

  const dropped = Object.keys(process.env).map((name) => [name, undefined]);
  const env = { ...Object.fromEntries(dropped), ...profile.env, DOCTOR_NODE: process.execPath };
  const start = IS_WINDOWS ? '.\\run.cmd' : '/bin/sh run.sh';
  return Object.assign(profile, {
    hostOptions: {
      clientInfo,
      launch: setting.launch,
      env,
      codexHome: profile.codexHome,
      graceMs: 1000,
      startTimeoutMs: PATIENCE_MS,
    },
    run: (step: typeof exec, args: string[], options?: ExecOptions) =>
      step([start, ...args].join(' '), { shell: setting.shell, yield_time_ms: 30_000, ...options }),
    lastOutput: () => String(profile.model.requests.at(-1)?.body.input.at(-1)?.output ?? ''),
  });
}

/** The workspace modes may write in /tmp, and in the temporary folder that the profile names. */
function placeOutsideSandbox(): string {
  if (IS_WINDOWS) return tmpdir();
  try {
    accessSync('/var/tmp', constants.W_OK);
    return '/var/tmp';
  } catch {
    return homedir();
  }
}
