// For `"extends": "codex-host/electron-builder"`.
import { PER_TARGET, PROGRAM_FOLDERS, SYSTEMS } from './parts.js';

/**
 * It all stands under the system's own key, where it is applied after the app's `files` and cannot be replaced by the app's
 * `asarUnpack`.
 */
function settingsFor(system: string) {
  const others = SYSTEMS.filter((other) => other !== system).map((other) => `${other}-*`);
  // A universal macOS app is merged from two that have the same files, and no pattern can tell that it is being built.
  if (system !== 'darwin') others.push(`${system}-!(\${arch})`);
  const filter = PER_TARGET.flatMap((folder) => others.map((other) => `!**/node_modules/${folder}${other}{,/**/*}`));
  // Given as plain strings, exclusions would make electron-builder package every other file of the project.
  return { asarUnpack: [`${PROGRAM_FOLDERS}/**`], files: [{ from: '.', filter }] };
}

export = {
  linux: settingsFor('linux'),
  win: settingsFor('win32'),
  mac: { ...settingsFor('darwin'), x64ArchFiles: `${PROGRAM_FOLDERS}/**` },
};
