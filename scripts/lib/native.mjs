import { copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { root, run } from './run.mjs';

export const targetDir = resolve(root, process.env.CARGO_TARGET_DIR ?? 'target');
export const prebuilds = `prebuilds/${process.platform}-${process.arch}`;

/** @param {'release' | 'debug'} profile */
export function buildNative(profile) {
  run('cargo', ['fetch', '--locked']);
  const env = { ...process.env, ...cargoSettings(process.platform, profile) };
  run('cargo', ['build', '--locked', ...(profile === 'release' ? ['--release'] : [])], { env });

  const libraries = { win32: 'codex_host_addon.dll', darwin: 'libcodex_host_addon.dylib' };
  const library = Reflect.get(libraries, process.platform) ?? 'libcodex_host_addon.so';
  const guardian = process.platform === 'win32' ? 'codex-guardian.exe' : 'codex-guardian';
  const built = join(targetDir, profile);
  // Removed first: overwriting a library that a process has loaded would crash that process.
  rmSync(join(root, prebuilds), { recursive: true, force: true });
  mkdirSync(join(root, prebuilds), { recursive: true });
  copyFileSync(join(built, library), join(root, prebuilds, 'codex-host.node'));
  copyFileSync(join(built, guardian), join(root, prebuilds, guardian));
}

/** @param {NodeJS.Platform} platform @param {'release' | 'debug'} profile */
export function cargoSettings(platform, profile) {
  const flags = [
    ...(process.env.RUSTFLAGS?.split(' ').filter(Boolean) ?? []),
    // Users then need no Visual C++ Redistributable.
    ...(platform === 'win32' ? ['-Ctarget-feature=+crt-static'] : []),
    ...(profile === 'release' ? withoutLocalPaths() : []),
  ];
  return {
    ...(flags.length > 0 && { CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') }),
    ...(platform !== 'darwin' && { CARGO_PROFILE_RELEASE_STRIP: 'symbols' }),
  };
}

/** Panic messages hold source paths, which would name the builder's home folder and registry. */
function withoutLocalPaths() {
  const sources = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src');
  const remaps = [`${homedir()}=~`, ...readdirSync(sources).map((registry) => `${join(sources, registry)}=crates`)];
  return remaps.map((remap) => `--remap-path-prefix=${remap}`);
}
