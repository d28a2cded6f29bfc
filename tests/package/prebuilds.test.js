import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cargoSettings } from '../../scripts/lib/native.mjs';
import { problemWith } from '../../scripts/lib/prebuilds.mjs';
import { machO } from '../support/mach-o.js';
import { scratch } from '../support/scratch.js';

test.each([
  ['linux-x64', '\0GLIBC_2.4\0GLIBC_2.34\0', '\0GLIBC_2.34\0GLIBC_2.39\0', 'glibc 2.39'],
  ['win32-arm64', '\0KERNEL32.dll\0', '\0VCRUNTIME140.dll\0', 'VCRUNTIME140.dll'],
  ['darwin-arm64', machO('arm64', { stringTable: 4096 }), machO('arm64', { stringTable: 4100 }), 'not aligned'],
])('a binary for %s that would not load for every user is refused', (target, sound, unsound, said) => {
  const file = join(scratch().base, 'binary');
  const problemOf = (content) => (writeFileSync(file, content), problemWith(file, target));
  expect([problemOf(sound), problemOf(unsound)]).toEqual([undefined, expect.stringContaining(said)]);
});

test.each(['debug', 'release'])(
  'a %s build links the C runtime on Windows, and is not stripped on macOS',
  (profile) => {
    expect(cargoSettings('win32', profile).CARGO_ENCODED_RUSTFLAGS).toContain('+crt-static');
    expect(cargoSettings('darwin', profile)).not.toHaveProperty('CARGO_PROFILE_RELEASE_STRIP');
  },
);
