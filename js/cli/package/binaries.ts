import { closeSync, openSync, readSync } from 'node:fs';

const ELF_CPUS = new Map([
  [0x3e, 'x64'],
  [0xb7, 'arm64'],
]);
const PE_CPUS = new Map([
  [0x8664, 'x64'],
  [0xaa64, 'arm64'],
]);
const MACH_CPUS = new Map([
  [0x01000007, 'x64'],
  [0x0100000c, 'arm64'],
]);

function readBytes(file: string, start: number, length: number): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const bytes = Buffer.alloc(length);
    readSync(descriptor, bytes, 0, length, start);
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}

/** What a program or library was built for, such as 'linux-x64'. A universal macOS binary has two; other files none. */
export function targetsOf(file: string): string[] {
  const head = readBytes(file, 0, 128);
  const named = (system: string, cpus: Map<number, string>, ...codes: number[]) =>
    codes.map((code) => `${system}-${cpus.get(code) ?? 'other'}`);
  if (head.readUInt32BE(0) === 0x7f454c46) return named('linux', ELF_CPUS, head.readUInt16LE(18));
  if (head.readUInt32LE(0) === 0xfeedfacf) return named('darwin', MACH_CPUS, head.readUInt32LE(4));
  if (head.readUInt32BE(0) === 0xcafebabe) {
    const slices = [0, 1, 2].slice(0, head.readUInt32BE(4));
    return named('darwin', MACH_CPUS, ...slices.map((slice) => head.readUInt32BE(8 + 20 * slice)));
  }
  if (head.toString('latin1', 0, 2) !== 'MZ') return [];
  return named('win32', PE_CPUS, readBytes(file, head.readUInt32LE(0x3c) + 4, 2).readUInt16LE(0));
}

interface AsarEntry {
  files?: Record<string, AsarEntry>;
  unpacked?: boolean;
}

/** The paths whose contents are inside an asar archive, from its JSON header. */
export function packedIn(archive: string): string[] {
  const walk = (entry: AsarEntry, path: string): string[] => {
    if (!entry.files) return entry.unpacked ? [] : [path];
    return Object.entries(entry.files).flatMap(([name, child]) => walk(child, `${path}/${name}`));
  };
  const length = Math.min(readBytes(archive, 12, 4).readUInt32LE(0), 256 * 2 ** 20);
  return walk(JSON.parse(readBytes(archive, 16, length).toString()), '');
}
