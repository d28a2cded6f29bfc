// Reads a Mach-O file's code signature, on any system. The layouts are those of xnu's loader.h and cs_blobs.h.
import { readBytes, targetsOf } from './binaries.js';

const UNIVERSAL = 0xcafebabe;
const LC_CODE_SIGNATURE = 0x1d;
const CODE_DIRECTORY = 0xfade0c02;
const ENTITLEMENTS = 0xfade7171;
const HARDENED_RUNTIME = 0x10000;
/** Far more than a real file has of load commands, of blobs or of entitlements. */
const MAX_BYTES = 2 ** 20;
const MAX_BLOBS = 64;

export interface Signature {
  isHardened: boolean;
  /** Those that are true. */
  entitlements: string[];
}

/** Of the part that is built for `target`. Nothing if that is not signed. Whether the signature is valid is not checked. */
export function signatureOf(file: string, target: string): Signature | undefined {
  const isUniversal = readBytes(file, 0, 4).readUInt32BE() === UNIVERSAL;
  const slice = isUniversal ? readBytes(file, 16 + 20 * targetsOf(file).indexOf(target), 4).readUInt32BE() : 0;
  const commands = readBytes(file, slice + 32, Math.min(readBytes(file, slice + 20, 4).readUInt32LE(), MAX_BYTES));
  for (let at = 0; at + 16 <= commands.length; at += Math.max(commands.readUInt32LE(at + 4), 8)) {
    if (commands.readUInt32LE(at) === LC_CODE_SIGNATURE) return readBlobs(file, slice + commands.readUInt32LE(at + 8));
  }
  return undefined;
}

function readBlobs(file: string, start: number): Signature {
  const wordAt = (offset: number) => readBytes(file, start + offset, 4).readUInt32BE();
  const blobs = Array.from({ length: Math.min(wordAt(8), MAX_BLOBS) }, (_, index) => wordAt(16 + 8 * index));
  const list = blobs.find((blob) => wordAt(blob) === ENTITLEMENTS);
  const xml = list === undefined ? '' : readBytes(file, start + list, Math.min(wordAt(list + 4), MAX_BYTES)).toString();
  const granted = xml.replace(/<!--[^]*?-->/g, '').matchAll(/<key>([^<]+)<\/key>\s*<true\s*\/?>/g);
  return {
    isHardened: blobs.some((blob) => wordAt(blob) === CODE_DIRECTORY && (wordAt(blob + 12) & HARDENED_RUNTIME) !== 0),
    entitlements: Array.from(granted, ([, key = '']) => key),
  };
}
