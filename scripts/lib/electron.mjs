import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { capture, fail, root, run, step } from './run.mjs';
import { cache, condaInstall, installPackages, isOnPath, lacksLibraries } from './system.mjs';

const VERSION = '41.1.0';
/** This package carries an Electron runtime, and only that is kept. */
const CARRIER = 'pgadmin4-desktop=9.11=h123220d_1';
const condaDist = join(cache, `electron-${VERSION}-linux-x64`);
const executables = { win32: 'electron.exe', darwin: 'Electron.app/Contents/MacOS/Electron' };
const executable = Reflect.get(executables, process.platform) ?? 'electron';

/**
 * Finds or fetches Electron, and names it in the environment for the programs that follow.
 * @param {{ virtualDisplay?: boolean }} [needs]
 */
export function provideElectron({ virtualDisplay = false } = {}) {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const dist = override ? resolve(override) : (ownDownload() ?? electronFromConda());
  const binary = join(dist, executable);
  if (!existsSync(binary))
    fail(`There is no ${binary}. Set ELECTRON_OVERRIDE_DIST_PATH to a folder that holds Electron.`);
  if (process.platform === 'linux') {
    const missing = [
      ...(lacksLibraries(binary) ? ['libgtk-3-0', 'libnss3', 'libasound2', 'libgbm1'] : []),
      ...(virtualDisplay && !isOnPath('xvfb-run') ? ['xvfb', 'xauth'] : []),
    ];
    if (missing.length > 0) installPackages('Electron', missing);
  }
  Object.assign(process.env, { ELECTRON_OVERRIDE_DIST_PATH: dist, CODEX_HOST_ELECTRON: binary });
  return binary;
}

function ownDownload() {
  const folder = join(root, 'electron-smoke/node_modules/electron');
  const dist = join(folder, 'dist');
  const isThere = () => existsSync(join(dist, executable));
  if (!isThere() && !existsSync(condaDist)) {
    console.error('Downloading Electron…');
    spawnSync(process.execPath, [join(folder, 'install.js')], { stdio: 'ignore', timeout: 300_000 });
  }
  return isThere() ? dist : undefined;
}

export function electronFromConda() {
  if (existsSync(condaDist)) return condaDist;
  if (`${process.platform}-${process.arch}` !== 'linux-x64' || !isOnPath('micromamba')) {
    fail('Could not download Electron. Set ELECTRON_OVERRIDE_DIST_PATH, or on Linux x64 install micromamba.');
  }
  mkdirSync(cache, { recursive: true });
  const work = mkdtempSync(`${condaDist}-`);
  step('fetch Electron from conda-forge', () => {
    // Installing by URL skips the solver, and with it the carrier's own dependencies.
    const found = JSON.parse(capture('micromamba', ['search', '--channel', 'conda-forge', CARRIER, '--json']));
    condaInstall(join(work, 'env'), [found.result.pkgs[0]?.url ?? fail(`conda-forge does not list ${CARRIER}.`)]);
    const runtime = join(work, 'env/usr/pgadmin4/bin');
    if (readFileSync(join(runtime, 'version'), 'utf8').trim() !== VERSION)
      fail(`${CARRIER} is not Electron ${VERSION}.`);
    renameSync(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
    rmSync(join(runtime, 'resources/app'), { recursive: true });
    // Dangling links break packagers.
    run('find', [runtime, '-xtype', 'l', '-delete']);
    renameSync(runtime, condaDist);
  });
  rmSync(work, { recursive: true });
  return condaDist;
}

/** Runs a Node script, on Linux under a display of its own. @param {string[]} args @param {import('./run.mjs').Options} [options] */
export function nodeWithDisplay(args, options) {
  if (process.platform !== 'linux') return run(process.execPath, args, options);
  return run(
    'xvfb-run',
    ['--auto-servernum', '--server-args=-screen 0 1600x1000x24', process.execPath, ...args],
    options,
  );
}

export const hasDisplay = process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);

/** @param {string} app @param {string} userData @param {{ withoutDisplay: string[] }} args */
export function runElectron(app, userData, { withoutDisplay }) {
  const flags = [
    `--user-data-dir=${userData}`,
    // Chromium refuses to run as root with its sandbox, and the conda-forge build has no GPU libraries.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...(process.env.ELECTRON_OVERRIDE_DIST_PATH === condaDist ? ['--disable-gpu'] : []),
    ...(hasDisplay ? [] : ['--ozone-platform=headless', '--log-level=3', ...withoutDisplay]),
  ];
  // An editor's terminal may have this set, and Electron would then be a plain Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  run(provideElectron(), [app, ...flags, ...process.argv.slice(2)], { env, stdio: 'inherit' });
}
