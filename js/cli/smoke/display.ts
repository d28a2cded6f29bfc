import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GuardedApp, after } from '../guarded-app.js';

const START_MS = 15_000;

export const lacksDisplay = () => process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY;

/**
 * Starts a virtual display if Xvfb is installed, and sets DISPLAY. Electron's headless mode is only the last resort: it
 * crashes on a window that has a menu.
 */
export async function startDisplay(folder: string): Promise<GuardedApp | undefined> {
  const log = join(folder, 'display.log');
  const args = ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-nolisten', 'tcp'];
  const display = await GuardedApp.start({ program: 'Xvfb', args, log }).catch(() => undefined);
  const deadline = after(START_MS);
  const isStarting = () => display && !display.exit && !deadline.aborted && lacksDisplay();
  while (isStarting()) {
    const number = /^(\d+)\n/m.exec(readFileSync(log, 'utf8'))?.[1];
    if (number) process.env.DISPLAY = `:${number}`;
    else await sleep(20);
  }
  return display;
}
