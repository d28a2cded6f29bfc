// Loads the user's drive module, and connects it to the running app.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { check, invalid, messageOf } from '../../errors.js';
import type { Drive, DriveContext } from '../../testing/drive.js';

/** Electron prints the address of each. */
export const DRIVE_ARGS = ['--remote-debugging-port=0', '--inspect=0'];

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

export async function untilDebuggable(log: string, signal: AbortSignal): Promise<string> {
  while (true) {
    const url = /DevTools listening on (ws:\S+)\s/.exec(readFileSync(log, 'utf8'))?.[1];
    if (url) return url;
    await sleep(20, undefined, { signal });
  }
}

export function inMainOf(log: string, signal: AbortSignal): DriveContext['inMain'] {
  return async (run, argument) => {
    const url = /Debugger listening on (ws:\S+)\s/.exec(readFileSync(log, 'utf8'))?.[1];
    if (!url) throw new Error('inMain() needs an Electron app whose fuse EnableNodeCliInspectArguments is on.');
    const { WebSocket } = await import('ws');
    const socket = new WebSocket(url).on('error', () => {});
    try {
      await once(socket, 'open', { signal });
      const expression = `(${run})(require('electron'), ${JSON.stringify(argument)})`;
      const params = { expression, includeCommandLineAPI: true, awaitPromise: true, returnByValue: true };
      socket.send(JSON.stringify({ id: 1, method: 'Runtime.evaluate', params }));
      const { result, error } = JSON.parse(String((await once(socket, 'message', { signal }))[0]));
      const problem =
        error?.message ?? result.exceptionDetails?.exception?.description ?? result.exceptionDetails?.text;
      if (problem) throw new Error(`In the main process: ${problem}`);
      return result.result.value;
    } finally {
      // An app cannot exit while a debugger is attached.
      socket.terminate();
    }
  };
}

/** Calls `onError` for what the drive throws later, from a timer or a promise that it does not await. */
export function catchStrayErrors(onError: (error: unknown) => void): void {
  process.removeAllListeners('uncaughtException').on('uncaughtException', onError);
}
