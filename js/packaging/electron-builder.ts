// For `"extends": "codex-host/electron-builder"`.
import { codexFolderFor } from './installed.js';
import { PER_TARGET, PROGRAM_FOLDERS, SYSTEMS } from './parts.js';

/** By the numbers of electron-builder's `Arch`. */
const CPUS = ['ia32', 'x64', 'armv7l', 'arm64'];
/** It names no file of the app's own. */
const MARK = 'node_modules/codex-host/package.json';

/** The parts of electron-builder's context that are used here. The package does not depend on its types. */
interface PackContext {
  appOutDir: string;
  arch: number;
  electronPlatformName: string;
  packager: { config: { files?: unknown[] }; platformSpecificBuildOptions: { files?: unknown } };
}

const ownFileSets = new WeakSet<object>();

/** Fixed `files` cannot do this: whether exclusions also take in the rest of the project depends on the app's own. */
function leaveOutOtherTargets({ appOutDir, arch, electronPlatformName, packager }: PackContext): void {
  const system = electronPlatformName === 'mas' ? 'darwin' : electronPlatformName;
  // A universal macOS app is merged from two that have the same files.
  const isHalf = system === 'darwin' && /-(x64|arm64)-temp$/.test(appOutDir);
  for (const cpu of isHalf ? ['x64', 'arm64'] : [CPUS[arch]]) codexFolderFor(`${system}-${cpu}`);

  const others = SYSTEMS.filter((other) => other !== system).map((other) => `${other}-*`);
  if (!isHalf) others.push(`${system}-!(\${arch})`);
  const filter = PER_TARGET.flatMap((folder) => others.map((other) => `!**/node_modules/${folder}${other}{,/**/*}`));
  const options = packager.platformSpecificBuildOptions;
  const theirs = [options.files ?? []].flat().filter((entry) => !ownFileSets.has(entry));
  // A set of exclusions alone means every other file, which is right only for an app that names none.
  const namesFiles = theirs.length > 0 || Boolean(packager.config.files?.length);
  const ours = { filter: namesFiles ? [MARK, ...filter] : filter };
  ownFileSets.add(ours);
  // In place, since a build for the Mac App Store has a shallow copy of these options.
  if (Array.isArray(options.files)) options.files.splice(0, Infinity, ...theirs, ours);
  else options.files = [...theirs, ours];
}

/** New objects each time, since electron-builder merges the app's settings into them. */
export = () => {
  const programs = `${PROGRAM_FOLDERS}/**`;
  // Under each system's key, where the app's own `asarUnpack` cannot replace it.
  return {
    afterExtract: leaveOutOtherTargets,
    linux: { asarUnpack: [programs] },
    win: { asarUnpack: [programs] },
    mac: { asarUnpack: [programs], files: [], x64ArchFiles: programs },
  };
};
