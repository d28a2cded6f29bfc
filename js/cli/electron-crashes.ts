// Electron outlives a crashed window, a crashed utility process and an uncaught exception, so its exit does not tell of
// them. Its output does: by itself for some, and for the rest once `REPORT_CRASHES` has run in its main process.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { AppProcess } from './guarded-app.js';

/** It makes Electron print a crashed renderer, and what pages write to their console. */
export const LOGGING = { ELECTRON_ENABLE_LOGGING: '1' };

/** The source of a function of the `electron` module. The one listener that Electron has itself shows a dialog. */
export const REPORT_CRASHES = `({ app }) => {
  const tell = (text) => process.stderr.write('\\ncodex-host saw a crash: ' + text + '\\n');
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') <= 1) tell('its main process threw ' + (error?.stack ?? error));
  });
  app.on('child-process-gone', (_, { serviceName, name, reason, exitCode }) => {
    const isOwn = serviceName === 'node.mojom.NodeService' && reason !== 'clean-exit' && reason !== 'killed';
    if (isOwn) tell('its utility process ' + JSON.stringify(name) + ' is gone (' + reason + ', ' + exitCode + ')');
  });
}`;

const SIGNS: [RegExp, (detail: string) => string][] = [
  [/^codex-host saw a crash: (.*)\n/m, (detail) => detail],
  [
    /^A JavaScript error occurred in the main process\nUncaught Exception:\n(.*)\n/m,
    (error) => `its main process threw ${error}`,
  ],
  [/^(?:\S*)App threw an error during load.*\n(.*)\n/m, (error) => `its main process threw ${error}`],
  [
    /^Renderer process (crashed|oom|abnormal-exit|launch-failed|integrity-failure) - /m,
    (reason) => `a window's renderer is gone (${reason})`,
  ],
];

/** In words, if the app's output tells of one. */
export function crashIn(output: string): string | undefined {
  const text = output.replaceAll('\r\n', '\n');
  for (const [sign, describe] of SIGNS) {
    const detail = sign.exec(text)?.[1];
    if (detail !== undefined) return describe(detail);
  }
  return undefined;
}

export function isElectron(program: string | null): boolean {
  try {
    const folder = dirname(program ?? '');
    const resources = join(folder, folder.endsWith('/Contents/MacOS') ? '../Resources' : 'resources');
    return program !== null && readdirSync(resources).some((name) => /^((default_)?app.*\.asar|app)$/.test(name));
  } catch {
    return false;
  }
}

/** The main process, also below a launcher such as `npx electron`. `processes` lists parents first. */
export function electronAmong(processes: AppProcess[]): number | undefined {
  return processes.find(({ program }) => isElectron(program))?.pid;
}
