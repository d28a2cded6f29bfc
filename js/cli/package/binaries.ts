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

export function readBytes(file: string, start: number, length: number): Buffer {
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

/** Whether a Windows program has a certificate table. */
export function hasAuthenticode(file: string): boolean {
  const optionalHeader = readBytes(file, 0x3c, 4).readUInt32LE(0) + 24;
  return readBytes(file, optionalHeader + 148, 4).readUInt32LE(0) > 0;
}

interface AsarEntry {
  files?: Record<string, AsarEntry>;
  unpacked?: boolean;
  offset?: string;
  size?: number;
}

/** The files whose contents are inside an asar archive, from its JSON header. Each path has the way to read its file. */
export function packedIn(archive: string): [path: string, read: () => Buffer][] {
  const sizes = readBytes(archive, 0, 16);
  const walk = (entry: AsarEntry, path: string): [string, () => Buffer][] => {
    if (entry.files) return Object.entries(entry.files).flatMap(([name, child]) => walk(child, `${path}/${name}`));
    const read = () => readBytes(archive, 8 + sizes.readUInt32LE(4) + Number(entry.offset), entry.size ?? 0);
    return entry.unpacked ? [] : [[path, read]];
  };
  return walk(JSON.parse(readBytes(archive, 16, Math.min(sizes.readUInt32LE(12), 256 * 2 ** 20)).toString()), '');
}
