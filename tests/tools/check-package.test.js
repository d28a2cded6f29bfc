// The smoke harness checks real packages. These are headers only, for the systems that it cannot build for.
import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { command, failed } from '../support/command.js';
import { machO, universal } from '../support/mach-o.js';
import { scratch } from '../support/scratch.js';

const [JIT, MEMORY] = ['allow-jit', 'allow-unsigned-executable-memory'].map((key) => `com.apple.security.cs.${key}`);
const WINDOWS = {
  target: 'win32-x64',
  header: Buffer.from(`MZ${'\0'.repeat(58)}\x40\0\0\0PE\0\0\x64\x86`, 'latin1'),
  program: 'My App.exe',
  resources: 'resources',
  exe: '.exe',
  helpers: ['codex-resources/codex-command-runner', 'codex-resources/codex-windows-sandbox-setup'],
};
const MAC = {
  target: 'darwin-arm64',
  header: machO('arm64'),
  program: 'My.app/Contents/MacOS/My',
  resources: 'My.app/Contents/Resources',
  exe: '',
  helpers: [],
};

function packaged({ target, header, program, resources, exe, helpers }) {
  const { base } = scratch();
  const put = (path, content = header) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: 0o755 });
    return path;
  };
  const modules = join(base, resources, 'app.asar.unpacked/node_modules');
  const vendor = join(modules, `@openai/codex-${target}/vendor/triple`);
  put(join(base, program));
  put(join(vendor, 'codex-package.json'), '{}');
  for (const name of ['bin/codex', 'bin/codex-code-mode-host', 'codex-path/rg', ...helpers])
    put(join(vendor, name + exe));
  const addon = put(join(modules, `codex-host/prebuilds/${target}/codex-host.node`));
  const guardian = put(join(modules, `codex-host/prebuilds/${target}/codex-guardian${exe}`));
  const check = () => command('check-package', base, '--json');
  const notes = async () =>
    Object.fromEntries((await check()).json().checks.flatMap((it) => (it.note ? [[it.name, it.detail]] : [])));
  return { base, put, modules, vendor, addon, guardian, check, notes };
}

test.each([WINDOWS, MAC])('check-package reads a $target app', async (system) => {
  const { base, put, addon, guardian, check } = packaged(system);
  expect((await check()).status).toBe(0);
  put(addon, machO('x64'));
  chmodSync(guardian, 0o644);
  expect(failed(await check())).toEqual({
    addon: expect.stringContaining(`built for darwin-x64, and the app for ${system.target}`),
    ...(system === MAC && { guardian: expect.stringContaining('chmod') }),
  });
  expect((await command('check-package', join(base, system.resources))).status).toBe(2);
});

test("it misses the Windows sandbox's helpers and a part of the voice helper, and notes other systems", async () => {
  const { put, vendor, modules, check, notes } = packaged(WINDOWS);
  put(join(modules, 'codex-host/prebuilds/linux-x64/codex-host.node'));
  expect(await notes()).toEqual({
    voice: expect.stringContaining('left out'),
    'other systems': expect.stringContaining('linux-x64'),
  });
  for (const name of ['codex-resources', 'codex-package.json']) rmSync(join(vendor, name), { recursive: true });
  put(join(vendor, 'codex-resources/voice/bin/codex-voice-host.exe'));
  const sha256 = { 'bin/codex.exe': '', 'codex-resources/voice/bin/opus.dll': '' };
  put(join(vendor, 'codex-resources/voice/manifest.json'), JSON.stringify({ sha256 }));
  const missing = expect.stringContaining('It is missing');
  expect(failed(await check())).toEqual({
    layout: missing,
    sandbox: missing,
    'sandbox setup': missing,
    voice: expect.stringMatching(/disk: codex-resources\/voice\/bin\/opus.dll\. /),
  });
});

test('it reads the entitlements that a hardened Codex was signed with', async () => {
  const { put, vendor, check, notes } = packaged(MAC);
  const signed = (entitlements, isHardened = true) => machO('arm64', { entitlements, isHardened });
  const failuresWith = async (binary) => (put(join(vendor, 'bin/codex'), binary), failed(await check()));
  const lacksMemory = { codex: expect.stringContaining(`without ${MEMORY},`) };
  expect(await failuresWith(signed({ [JIT]: true, [MEMORY]: true }))).toEqual({});
  expect(await failuresWith(signed({}, false))).toEqual({});
  expect(await failuresWith(signed({ [JIT]: true, [MEMORY]: false }))).toEqual(lacksMemory);
  expect(await failuresWith(universal([machO('x64'), signed({ [JIT]: true })]))).toEqual(lacksMemory);

  put(join(vendor, 'codex-resources/voice/bin/codex-voice-host'), signed({ [JIT]: true }));
  expect(await notes()).toEqual({ voice: expect.stringContaining('microphone') });
});
