import { join } from 'node:path';
import type { Bridge } from '../bridge/index.js';
import { PORT_GIVEN, PORT_WANTED } from '../client/messages.js';
import { check } from '../errors.js';
import { packageDir } from '../package-dir.js';
import { type WebContents, electron } from './electron.js';

export { type ForkOptions, type ForkedBridge, forkBridge } from './fork-bridge.js';
export { type MainProcess, type Served, serveWindows } from './serve-windows.js';

/** For `webPreferences.preload`. An app that has a preload script of its own imports `codex-host/preload` there instead. */
export const preload: string = join(packageDir, 'lib/electron/preload.js');

/**
 * Gives the window's page a port to the bridge whenever it asks, as after a reload. Only the top frame gets one, and only
 * on the site, or in the file, that asked first: a link or a dropped file can take a window anywhere.
 */
export function connectWindow(bridge: Pick<Bridge, 'attach'>, window: { webContents: WebContents }): void {
  const { MessageChannelMain } = electron('connectWindow()');
  check(typeof bridge?.attach === 'function', 'bridge', 'what createBridge() or forkBridge() returns');
  check(typeof window?.webContents?.id === 'number', 'window', 'a BrowserWindow or a WebContentsView');
  const page = window.webContents;
  let home: string | undefined;
  page.ipc.on(PORT_WANTED, ({ senderFrame: frame }, request) => {
    if (!frame || frame !== page.mainFrame || !URL.canParse(frame.url)) return;
    home ??= siteOf(frame.url);
    if (siteOf(frame.url) !== home) return;
    const { port1, port2 } = new MessageChannelMain();
    bridge.attach(port1, page.id);
    frame.postMessage(PORT_GIVEN, String(request), [port2 as never]);
  });
}

function siteOf(url: string): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${protocol === 'file:' || host === '' ? pathname : ''}`;
}
