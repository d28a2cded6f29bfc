// What is to be checked: the command, and the folder that its Codex has to come from.
import { existsSync, readFileSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { check, invalid } from '../../errors.js';
import { addon, callNative } from '../../native.js';
import { isElectron } from '../electron-crashes.js';
import { type ElectronApp, findApp } from '../package/app.js';

const RUNS_OTHERS = /^(node|electron|env|sh|bash|dash|zsh|xvfb-run)(\.exe|\.cmd)?$/i;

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

export function subjectOf(
  [name, ...args]: string[],
  chosenFolder: string | undefined,
  isSaidToBeElectron: boolean,
): Subject {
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
  // An interpreter, such as `node` or `/bin/sh`, is no part of the app that it runs.
  const isInterpreter = basename(name) === name || RUNS_OTHERS.test(basename(name));
  const own = paths.find((path, index) => (index > 0 ? !RUNS_OTHERS.test(basename(path)) : !isInterpreter));
  const folder = realpathSync.native(chosenFolder ?? holders.find(packagedIn) ?? projectOf(own ?? resolve(), isFolder));
  const packaged = packagedIn(folder);
  const words = [name, ...args].map((word) => basename(word, extname(word)).toLowerCase());
  const seemsElectron =
    paths.some(isElectron) || words.includes('electron') || (!words.includes('node') && dependsOnElectron(folder));
  return { program, args, folder, packaged, isElectron: isSaidToBeElectron || packaged !== undefined || seemsElectron };
}

/** The command's arguments, with Electron's switches where they reach it. */
export function argsWith({ program, args }: Subject, switches: string[]): string[] {
  if (switches.length === 0) return args;
  if (/^npm(\.cmd)?$/i.test(basename(program))) return [...args, ...(args.includes('--') ? [] : ['--']), ...switches];
  // Chromium reads no switch after a `--`. A launcher passes on only those.
  return args.toSpliced(isElectron(program) && args.includes('--') ? args.indexOf('--') : args.length, 0, ...switches);
}

function dependsOnElectron(folder: string): boolean {
  const file = join(folder, 'package.json');
  return existsSync(file) && /"electron"\s*:\s*"(\W?\d|latest|catalog:)/.test(readFileSync(file, 'utf8'));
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
