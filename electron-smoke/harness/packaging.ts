import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { run } from './run.js';

const NAME = 'codex-host-workbench';
export const ASAR_UNPACK = ['**/node_modules/codex-host/prebuilds/**', '**/node_modules/@openai/**'];

/** Without pnpm's variables, which would make electron-builder take a project for one of pnpm's. */
export const OWN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_user_agent|execpath)$/.test(name)),
);

/** Builds the app in `project`, and moves the result to `destination`. */
export async function packageApp(project: string, destination: string, asarUnpack = ASAR_UNPACK): Promise<string> {
  const [output, configFile] = [`${destination} build`, `${destination}.json`];
  const config = {
    appId: 'dev.codex-host.workbench',
    productName: NAME,
    electronDist: process.env.ELECTRON_OVERRIDE_DIST_PATH,
    electronVersion: require('electron/package.json').version,
    directories: { output },
    files: ['**/*', '!*.tgz'],
    // Otherwise electron-builder unpacks by its own guesses, and the patterns in the docs would go untested.
    asar: { smartUnpack: false },
    asarUnpack,
    npmRebuild: false,
    mac: { identity: null },
  };
  writeFileSync(configFile, JSON.stringify(config));
  const builder = require.resolve('electron-builder/cli.js');
  await run(process.execPath, [builder, '--dir', '--publish', 'never', '--config', configFile], {
    cwd: project,
    env: OWN_ENV,
  });
  renameSync(builtIn(output), destination);
  return destination;
}

/** The app in electron-builder's output folder. */
export function builtIn(output: string): string {
  return join(output, readdirSync(output).find((name) => /-unpacked$|^mac/.test(name)) ?? 'nothing was built');
}

export function programIn(app: string, name = NAME): string {
  if (process.platform === 'darwin') return join(app, `${name}.app/Contents/MacOS`, name);
  return join(app, process.platform === 'win32' ? `${name}.exe` : name);
}

export function resourcesIn(app: string): string {
  const folder = dirname(programIn(app));
  return join(folder, basename(folder) === 'MacOS' ? '../Resources' : 'resources');
}
