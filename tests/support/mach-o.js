// Mach-O files that have only the parts that are read.
const CPUS = { x64: 0x01000007, arm64: 0x0100000c };

const bigEndian = (...words) => Buffer.from(words.map((word) => word.toString(16).padStart(8, '0')).join(''), 'hex');
const littleEndian = (...words) => bigEndian(...words).swap32();

export function machO(cpu, { entitlements, isHardened, stringTable = 0 } = {}) {
  const symbols = littleEndian(2, 24, 0, 0, stringTable, 0);
  const commands = entitlements ? [symbols, littleEndian(0x1d, 16, 72, 0)] : [symbols];
  const header = littleEndian(0xfeedfacf, CPUS[cpu], 0, 2, commands.length, Buffer.concat(commands).length, 0, 0);
  if (!entitlements) return Buffer.concat([header, ...commands]);
  const keys = Object.entries(entitlements).map(([key, value]) => `<key>${key}</key>\n\t<${value}/>`);
  const list = Buffer.from(`<plist><dict>${keys.join('')}</dict></plist>`);
  const index = bigEndian(0xfade0cc0, 0, 2, 0, 28, 5, 44);
  const directory = bigEndian(0xfade0c02, 16, 0x20500, isHardened ? 0x10000 : 2);
  return Buffer.concat([header, ...commands, index, directory, bigEndian(0xfade7171, 8 + list.length), list]);
}

export function universal(slices) {
  const startOf = (index) => 8 + 20 * slices.length + Buffer.concat(slices.slice(0, index)).length;
  const entries = slices.map((slice, index) => bigEndian(slice.readUInt32LE(4), 0, startOf(index), slice.length, 0));
  return Buffer.concat([bigEndian(0xcafebabe, slices.length), ...entries, ...slices]);
}
