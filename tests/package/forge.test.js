// The smoke harness runs the real Forge for Linux. These call the plugin's hooks as Forge would for the other systems.
import { cpSync, globSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, matchesGlob } from 'node:path';
import { expect, test } from 'vitest';
import { root, scratch } from '../support/scratch.js';

const INSTALLED = ['darwin-arm64', 'darwin-x64', 'linux-x64', 'win32-x64'];

function project() {
  const { base, build } = scratch('build');
  const modules = join(base, 'node_modules');
  for (const part of ['lib', 'package.json', 'LICENSE']) {
    cpSync(join(root, part), join(modules, 'codex-host', part), { recursive: true });
  }
  const codexFiles = ['codex/package.json', 'codex/bin/codex.js', 'codex-sdk/package.json'];
  const files = [
    ...[...codexFiles, ...INSTALLED.map((target) => `codex-${target}/package.json`)].map((file) => `@openai/${file}`),
    ...[...INSTALLED, 'win32-arm64'].map((target) => `codex-host/prebuilds/${target}/codex-host.node`),
  ];
  for (const file of files) {
    mkdirSync(dirname(join(modules, file)), { recursive: true });
    writeFileSync(join(modules, file), '{}');
  }
  const Plugin = createRequire(join(base, 'forge.config.js'))('codex-host/forge');
  const hooks = new Plugin({}).getHooks();
  async function pack(platform, arch) {
    await hooks.prePackage({}, platform, arch);
    await hooks.packageAfterCopy({}, build, '41.1.0', platform, arch === 'universal' ? 'x64' : arch);
    const folders = globSync('node_modules/{codex-host/prebuilds,@openai}/*', { cwd: build });
    return folders.map((folder) => basename(folder)).toSorted();
  }
  return { modules, build, hooks, pack };
}

test.each([
  ['win32', 'x64', ['codex', 'codex-win32-x64', 'win32-x64']],
  ['mas', 'arm64', ['codex', 'codex-darwin-arm64', 'darwin-arm64']],
  ['darwin', 'universal', ['codex', 'codex-darwin-arm64', 'codex-darwin-x64', 'darwin-arm64', 'darwin-x64']],
])('for %s on %s, a bundled app gets its binaries and any other app loses the rest', async (platform, arch, kept) => {
  expect(await project().pack(platform, arch)).toEqual(kept);
  const { modules, build, pack } = project();
  cpSync(modules, join(build, 'node_modules'), { recursive: true });
  expect(await pack(platform, arch)).toEqual([...kept, 'codex-sdk'].toSorted());
});

test('packaging fails for a target whose binaries are not installed', async () => {
  await expect(project().pack('win32', 'arm64')).rejects.toThrow('@npm:@openai/codex@0.177.4-win32-arm64');
  await expect(project().pack('linux', 'armv7l')).rejects.toThrow('no binaries for linux-armv7l');
});

test("Codex is signed with its entitlements, and the app's own settings stay", async () => {
  const own = { entitlements: 'own.plist', hardenedRuntime: true };
  const { packagerConfig } = await project().hooks.resolveForgeConfig({
    packagerConfig: {
      asar: { unpack: '*.bin', unpackDir: 'tools' },
      osxSign: { identity: 'me', optionsForFile: () => own },
      osxUniversal: { x64ArchFiles: 'helper' },
    },
  });
  const { asar, osxSign, osxUniversal } = packagerConfig;
  const bin = 'Contents/Resources/app.asar.unpacked/node_modules/@openai/codex-darwin-x64/vendor/triple/bin';
  expect([osxSign.identity, osxSign.optionsForFile('/My.app'), asar.unpack]).toEqual(['me', own, '*.bin']);
  expect(osxSign.optionsForFile(`${bin}/codex-code-mode-host`, { platform: 'darwin' })).toEqual({
    hardenedRuntime: true,
    entitlements: ['com.apple.security.cs.allow-jit', 'com.apple.security.cs.allow-unsigned-executable-memory'],
  });
  const matches = (pattern, paths) => paths.map((path) => matchesGlob(path, pattern));
  expect(matches(asar.unpackDir, ['tools', 'node_modules/@openai', 'src'])).toEqual([true, true, false]);
  expect(matches(osxUniversal.x64ArchFiles, [`${bin}/codex`, 'Contents/helper', 'other'])).toEqual([true, true, false]);
});
