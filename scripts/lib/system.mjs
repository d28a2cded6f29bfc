import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fail, run, step } from './run.mjs';

/** Large downloads, shared by every checkout. */
export const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'codex-host');

/** @param {string} program */
export function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

/** Installs Debian packages as root, and otherwise names the command. @param {string} purpose @param {string[]} names */
export function installPackages(purpose, names) {
  const command = `apt-get install --no-install-recommends ${names.join(' ')}`;
  if (process.getuid?.() !== 0 || !isOnPath('apt-get')) {
    fail(`${purpose} needs system packages that are missing. On Debian or Ubuntu, run:\n  sudo ${command}`);
  }
  step(`install ${names.join(', ')}`, () => {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    const quiet = ['-qq', '-o', 'DPkg::Lock::Timeout=300'];
    run('apt-get', [...quiet, 'update'], { env });
    run('apt-get', [...quiet, 'install', '-y', '--no-install-recommends', ...names], { env, stdio: [0, 'ignore', 2] });
  });
}

/** @param {string} binary */
export function lacksLibraries(binary) {
  return spawnSync('ldd', [binary], { encoding: 'utf8' }).stdout?.includes('not found') ?? false;
}

/** @param {string} prefix @param {string[]} args */
export function condaInstall(prefix, args) {
  if (!isOnPath('micromamba')) fail('This needs micromamba on PATH, to fetch packages from conda-forge.');
  const env = { ...process.env, MAMBA_ROOT_PREFIX: join(cache, 'mamba') };
  run('micromamba', ['create', '--quiet', '--yes', '--prefix', prefix, '--channel', 'conda-forge', ...args], { env });
}
