// What is to be checked: the command, and the folder that its Codex has to come from.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { check, invalid } from '../../errors.js';
import { addon, callNative } from '../../native.js';
import { type ElectronApp, findApp } from '../package/app.js';

export interface Subject {
  program: string;
  args: string[];
  /** A real path. */
  folder: string;
  /** If the folder is a packaged Electron app. */
  packaged: ElectronApp | undefined;
  /** It takes Electron's switches. Another program might refuse them. */
  isElectron: boolean;
}

export function subjectOf([name, ...args]: string[], chosenFolder: string | undefined): Subject {
  check(name !== undefined, 'command', 'the app to run, after --');
  if (/\.AppImage$/i.test(name)) {
    throw invalid(`${name} is an archive. Unpack it with --appimage-extract, and name the program in squashfs-root.`);
  }
  const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  check(chosenFolder === undefined || isFolder(chosenFolder), '--package', 'a folder that exists');
  const program = callNative(() => addon().findProgram(name));
  // A wrapper, such as `env` or `xvfb-run`, names the app among its arguments.
  const paths = [program, ...args.filter((word) => existsSync(word))].map((path) => realpathSync.native(path));
  const holders = paths
    .filter((path) => !isFolder(path))
    .map((file) => dirname(file).replace(/\/Contents\/MacOS$/, ''));
  const isOnPath = basename(name) === name || /^(node|electron)(\.exe)?$/i.test(basename(name));
  const folder = realpathSync.native(
    chosenFolder ?? holders.find(packagedIn) ?? projectOf(paths[isOnPath ? 1 : 0] ?? resolve(), isFolder),
  );
  const packaged = packagedIn(folder);
  const isElectron =
    packaged !== undefined || [name, ...args].some((word) => /^electron(\.exe|\.cmd)?$/i.test(basename(word)));
  return { program, args, folder, packaged, isElectron: isElectron || holders.some(packagedIn) };
}

/** Electron's own download has the same layout, and no app. */
function packagedIn(folder: string): ElectronApp | undefined {
  const app = findApp(folder);
  return app && readdirSync(app.resources).some((name) => /^app(.*\.asar)?$/.test(name)) ? app : undefined;
}

/** The nearest folder with a package.json, or else the one that holds the file. */
function projectOf(path: string, isFolder: (path: string) => boolean): string {
  const start = isFolder(path) ? path : dirname(path);
  for (let folder = start; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'package.json')) && !folder.split(sep).includes('node_modules')) return folder;
  }
  return start;
}

export function isInside(folder: string, path: string | null): boolean {
  const way = relative(folder, path ?? folder);
  return way !== '' && way.split(sep)[0] !== '..' && !isAbsolute(way);
}
