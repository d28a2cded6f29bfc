import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { run } from './run.js';

const NAME = 'codex-host-workbench';

/** Without pnpm's variables, which would make electron-builder take a project for one of pnpm's. */
export const OWN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_user_agent|execpath)$/.test(name)),
);

/** As after an install of the released tarball, by a developer who packages for several systems. */
export function addOtherTargets(project: string): void {
  const { version } = require('codex-host/package.json');
  for (const target of ['darwin-arm64', 'win32-x64', `linux-${process.arch === 'x64' ? 'arm64' : 'x64'}`]) {
    const files = {
      [`codex-host/prebuilds/${target}/codex-host.node`]: '',
      [`@openai/codex-${target}/package.json`]: JSON.stringify({ name: `@openai/codex-${target}`, version }),
    };
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(project, 'node_modules', path)), { recursive: true });
      writeFileSync(join(project, 'node_modules', path), content);
    }
  }
}

/** Builds the app in `project`, and moves the result to `destination`. */
export async function packageApp(project: string, destination: string, settings?: object): Promise<string> {
  const [output, configFile] = [`${destination} build`, `${destination}.json`];
  const config = {
    appId: 'dev.codex-host.workbench',
    productName: NAME,
    electronDist: process.env.ELECTRON_OVERRIDE_DIST_PATH,
    electronVersion: require('electron/package.json').version,
    directories: { output },
    files: ['**/*', '!*.tgz'],
    // Otherwise electron-builder unpacks by its own guesses, and our settings would go untested.
    asar: { smartUnpack: false },
    // This electron-builder is not the project's own, and would not find the name.
    ...(settings ?? { extends: createRequire(join(project, 'package.json')).resolve('codex-host/electron-builder') }),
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
