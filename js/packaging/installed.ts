// Finds what is to be packaged, and fails before an app is built that could not start Codex.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { invalid } from '../errors.js';
import { packageDir } from '../package-dir.js';
import { installRemedy } from './parts.js';

/** That of `@openai/codex`, which has no binaries itself. */
export function codexFolder(): string {
  return folderOf('@openai/codex', packageDir, "Reinstall the app's dependencies.");
}

/** That of Codex's binaries. Ours have to be there too. */
export function codexFolderFor(target: string): string {
  if (!existsSync(join(packageDir, 'prebuilds', target))) {
    throw invalid(`This codex-host has no binaries for ${target}. Install one that was built for it.`);
  }
  return folderOf(`@openai/codex-${target}`, codexFolder(), installRemedy(target));
}

function folderOf(name: string, dependent: string, remedy: string): string {
  try {
    return dirname(createRequire(join(dependent, 'package.json')).resolve(`${name}/package.json`));
  } catch {
    throw invalid(`${name} is not installed, so the app would have no Codex. ${remedy}`);
  }
}
