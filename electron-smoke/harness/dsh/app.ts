// An Electron main script: the real DSH, in a window. With --url, it shows a DSH that is already running.
import { join } from 'node:path';
import { BrowserWindow, app, shell } from 'electron';
import { Connection } from './connection.js';
import { startDsh } from './server.js';

async function main(): Promise<void> {
  await app.whenReady();
  const url =
    app.commandLine.getSwitchValue('url') || (await startDsh(process.env, (text) => process.stdout.write(text)).url);
  if (app.commandLine.hasSwitch('no-window')) {
    const { presets } = await (await Connection.open(url)).call('agentPresets/list', { args: {} });
    const ids: string[] = presets.map(({ id }: { id: string }) => id);
    console.log(`There is no display. DSH started, with the presets ${ids.join(', ')}.`);
    return app.exit(ids.includes('embedded-codex') ? 0 : 1);
  }
  const window = new BrowserWindow({
    width: 1280,
    height: 900,
    autoHideMenuBar: true,
    webPreferences: { spellcheck: false, preload: join(__dirname, 'always-online.js') },
  });
  // Links, such as that of the sign-in page, belong in the user's browser.
  window.webContents.setWindowOpenHandler(({ url: link }) => {
    if (/^https?:/.test(link)) void shell.openExternal(link);
    return { action: 'deny' };
  });
  app.on('window-all-closed', () => app.quit());
  await window.loadURL(url);
}

main().catch((error) => {
  console.error(error.message);
  app.exit(1);
});
