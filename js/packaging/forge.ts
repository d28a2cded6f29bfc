// For `plugins: [{ name: 'codex-host/forge', config: {} }]`.
import { cp, glob, rm } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { packageDir } from '../package-dir.js';
import { codexFolder, codexFolderFor } from './installed.js';
import { ENTITLEMENTS, PER_TARGET, PROGRAM_FOLDERS, targetIn } from './parts.js';

type OptionsForFile = (file: string, context?: { platform?: string }) => object | null;

/** The parts of Forge's configuration that are used here. The package does not depend on Forge's types. */
interface ForgeConfig {
  packagerConfig?: {
    asar?: boolean | { unpack?: string; unpackDir?: string };
    osxUniversal?: { x64ArchFiles?: string };
    osxSign?: true | { optionsForFile?: OptionsForFile };
  };
}

class CodexHostPlugin {
  readonly name = 'codex-host';
  #isUniversal = false;

  init(): void {}

  getHooks() {
    return {
      resolveForgeConfig: async (config: ForgeConfig) => withSettings(config),
      prePackage: async (_config: unknown, _platform: string, arch: string) => {
        // Later hooks see only the two halves, which need the same files.
        this.#isUniversal = /universal|all/.test(arch);
      },
      packageAfterCopy: async (_config: unknown, app: string, _electron: string, platform: string, arch: string) => {
        const system = platform === 'mas' ? 'darwin' : platform;
        const cpus = this.#isUniversal && system === 'darwin' ? ['x64', 'arm64'] : [arch];
        await provideBinaries(
          app,
          cpus.map((cpu) => `${system}-${cpu}`),
        );
      },
    };
  }
}

function withSettings(config: ForgeConfig): ForgeConfig {
  const packager = (config.packagerConfig ??= {});
  const { asar, osxUniversal, osxSign } = packager;
  if (asar) {
    // With `true`, the packager unpacks native modules. With an object, it does only as it is told.
    const theirs = asar === true ? { unpack: '**/{.**,**}/**/*.node' } : asar;
    packager.asar = { ...theirs, unpackDir: either(PROGRAM_FOLDERS, theirs.unpackDir) };
  }
  const sameInBoth = osxUniversal?.x64ArchFiles?.replace(/^[^/]+$/, '**/$&');
  packager.osxUniversal = { ...osxUniversal, x64ArchFiles: either(`${PROGRAM_FOLDERS}/**`, sameInBoth) };
  if (osxSign) {
    const theirs = osxSign === true ? {} : osxSign;
    packager.osxSign = { ...theirs, optionsForFile: withEntitlements(theirs.optionsForFile) };
  }
  return config;
}

function either(ours: string, theirs: string | undefined): string {
  return theirs ? `{${ours},${theirs}}` : ours;
}

/** The Mac App Store has no hardened runtime, and wants the app's own entitlements on every program. */
function withEntitlements(theirs: OptionsForFile | undefined): OptionsForFile {
  return (file, context) => {
    const isCodex = file.includes('/@openai/') && context?.platform !== 'mas';
    const entitlements = isCodex ? ENTITLEMENTS[basename(file)] : undefined;
    return { ...theirs?.(file, context), ...(entitlements && { entitlements }) };
  };
}

/** Forge's Vite and webpack plugins leave node_modules out. Without them, every installed target's binaries are in. */
async function provideBinaries(app: string, targets: string[]): Promise<void> {
  const inApp = (path: string) => Array.fromAsync(glob(`**/node_modules/${path}`, { cwd: app }));
  async function copyUnlessThere(name: string, from: string, parts = ['.']): Promise<void> {
    if ((await inApp(`${name}/package.json`)).length > 0) return;
    for (const part of parts) {
      await cp(join(from, part), join(app, 'node_modules', name, part), { recursive: true, dereference: true });
    }
  }

  await copyUnlessThere('codex-host', packageDir, ['package.json', 'LICENSE', 'lib', 'prebuilds']);
  await copyUnlessThere('@openai/codex', codexFolder(), ['package.json', 'bin']);
  for (const target of targets) await copyUnlessThere(`@openai/codex-${target}`, codexFolderFor(target));
  for (const path of await inApp(`{${PER_TARGET.join()}}*`)) {
    const target = targetIn(`/${path.replaceAll(sep, '/')}`);
    if (target && !targets.includes(target)) await rm(join(app, path), { recursive: true });
  }
}

export = CodexHostPlugin;
