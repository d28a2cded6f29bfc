// Loads the user's drive module, and runs it beside the app.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { check, invalid, messageOf } from '../../errors.js';
import type { Drive, DriveContext } from '../../testing/drive.js';
import { DEFAULT_ANSWER } from '../../testing/profile.js';
import type { Inspector } from './inspector.js';

export interface Driving {
  isDone: boolean;
  problem?: string;
}

export async function loadDrive(file: string): Promise<Drive> {
  check(existsSync(file), '--drive', `a module, but there is no ${resolve(file)}`);
  const loaded = await import(pathToFileURL(resolve(file)).href).catch((error: unknown) => {
    throw invalid(`Could not load the drive module ${file}: ${messageOf(error)}`);
  });
  // A compiler may have turned `export default` into CommonJS.
  const drive = loaded.default?.default ?? loaded.default;
  check(typeof drive === 'function', '--drive', `that ${file} exports a function as its default`);
  return drive;
}

export function startDrive(
  drive: Drive,
  given: Omit<DriveContext, 'cdpUrl' | 'inMain' | 'answer'>,
  inspector: Inspector,
  isElectron: boolean,
): Driving {
  const driving: Driving = { isDone: false };
  const fail = (error: unknown) => void (driving.problem ??= messageOf(error));
  // It may throw from a timer, or from a promise that it does not await.
  process.removeAllListeners('uncaughtException').on('uncaughtException', fail);
  void (async () => {
    const url = isElectron ? await inspector.windowsUrl() : undefined;
    await drive({
      ...given,
      answer: DEFAULT_ANSWER,
      inMain: (run, argument) => inspector.inMain(String(run), argument),
      get cdpUrl() {
        if (url) return url;
        throw new Error(
          'There is no cdpUrl, since the command was not taken for an Electron app. If it is one, add --electron.',
        );
      },
    });
    driving.isDone = true;
  })().catch(fail);
  return driving;
}
