import { readdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { run } from './run.js';

const NAME = 'codex-host-workbench';
export const ASAR_UNPACK = ['**/node_modules/codex-host/prebuilds/**', '**/node_modules/@openai/**'];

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
  // Without pnpm's variables, which would make it take the project for one of pnpm's.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(config_user_agent|execpath)$/.test(name)),
  );
  await run(process.execPath, [builder, '--dir', '--publish', 'never', '--config', configFile], { cwd: project, env });
  const built = readdirSync(output).find((name) => /-unpacked$|^mac/.test(name));
  renameSync(join(output, built ?? 'nothing was built'), destination);
  return destination;
}

export function programIn(app: string): string {
  if (process.platform === 'darwin') return join(app, `${NAME}.app/Contents/MacOS`, NAME);
  return join(app, process.platform === 'win32' ? `${NAME}.exe` : NAME);
}

export function resourcesIn(app: string): string {
  const folder = dirname(programIn(app));
  return join(folder, basename(folder) === 'MacOS' ? '../Resources' : 'resources');
}
