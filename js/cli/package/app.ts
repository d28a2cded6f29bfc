// Finds a packaged Electron app's parts. It may be for another system than this one.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { invalid, messageOf } from '../../errors.js';
import { packedIn, targetsOf } from './binaries.js';

export interface ElectronApp {
  program: string;
  resources: string;
  /** Such as 'linux-x64'. A universal macOS app has two. */
  targets: string[];
}

/** Paths are below `resources` or inside an archive, with forward slashes. */
export interface Contents {
  resources: string;
  onDisk: string[];
  packed: Map<string, () => Buffer>;
}

export function findApp(given: string): ElectronApp | undefined {
  const inside = (folder: string) =>
    existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const layouts = [given, ...inside(given).filter((path) => path.endsWith('.app'))].flatMap((app) => [
    { resources: join(app, 'resources'), programs: app },
    { resources: join(app, 'Contents/Resources'), programs: join(app, 'Contents/MacOS') },
  ]);
  for (const { resources, programs } of layouts.filter((layout) => existsSync(layout.resources))) {
    // Electron itself is the largest binary there, and helpers may be built for another processor.
    const files = inside(programs).filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
    const bySize = files.toSorted((one, other) => statSync(other).size - statSync(one).size);
    const program = bySize.find((file) => targetsOf(file).length > 0);
    if (program) return { program, resources, targets: targetsOf(program) };
  }
  return undefined;
}

export function readContents(resources: string): Contents {
  const onDisk = readdirSync(resources, { recursive: true, encoding: 'utf8' }).map(
    (path) => `/${path.replaceAll(sep, '/')}`,
  );
  const archives = onDisk.filter((path) => /^\/app[^/]*\.asar$/.test(path));
  try {
    return { resources, onDisk, packed: new Map(archives.flatMap((archive) => packedIn(join(resources, archive)))) };
  } catch (error) {
    throw invalid(`The asar archive in ${resources} is damaged (${messageOf(error)}). Package the app again.`);
  }
}
