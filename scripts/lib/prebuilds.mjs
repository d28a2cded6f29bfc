// What a binary must be like in order to load on users' machines, read from the binary itself.
import { readFileSync } from 'node:fs';

/** Those that Codex ships for. */
export const TARGETS = ['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64', 'win32-arm64', 'win32-x64'];
/** docs/platforms.md states it, and the workflow links against it. */
export const GLIBC_FLOOR = '2.34';
const LC_SYMTAB = 2;

/** @param {string} target */
export function filesOf(target) {
  return ['codex-host.node', target.startsWith('win32') ? 'codex-guardian.exe' : 'codex-guardian'];
}

/** @param {string} file @param {string} target @returns {string | undefined} */
export function problemWith(file, target) {
  const bytes = readFileSync(file);
  const text = bytes.toString('latin1');
  if (target.startsWith('win32')) {
    const runtime = /(vcruntime|msvcp)\d+\w*\.dll/i.exec(text)?.[0];
    return runtime && `${file} needs ${runtime}, which not every Windows has. Link it with +crt-static.`;
  }
  if (target.startsWith('linux')) {
    const versions = Array.from(text.matchAll(/\0GLIBC_(\d+\.\d+)/g), ([, version = '']) => version);
    const newer = versions.find((version) => version.localeCompare(GLIBC_FLOOR, 'en', { numeric: true }) > 0);
    return newer && `${file} needs glibc ${newer}. Link it against ${GLIBC_FLOOR}, as the workflow does.`;
  }
  for (let at = 32, left = bytes.readUInt32LE(16); left > 0; at += bytes.readUInt32LE(at + 4), left--) {
    if (bytes.readUInt32LE(at) === LC_SYMTAB && bytes.readUInt32LE(at + 16) % 8 !== 0) {
      return `${file} has a string table that is not aligned, so macOS 27 refuses it. Do not strip it.`;
    }
  }
  return undefined;
}
