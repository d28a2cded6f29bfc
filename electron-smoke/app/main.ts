import { join } from 'node:path';
import { BrowserWindow, app, dialog, ipcMain, nativeTheme, shell } from 'electron';
import { printDemo } from './headless-demo.js';
import { Workbench } from './workbench.js';

async function openWindow(): Promise<void> {
  const window = new BrowserWindow({
    width: 1360,
    height: 860,
    minWidth: 1000,
    minHeight: 600,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#16181d' : '#ffffff',
    webPreferences: { preload: join(__dirname, 'preload.js'), contextIsolation: true, sandbox: true },
  });
  const page = window.webContents;
  page.setWindowOpenHandler(() => ({ action: 'deny' }));
  page.on('will-navigate', (event) => event.url === page.getURL() || event.preventDefault());
  page.session.setPermissionRequestHandler((_page, _permission, grant) => grant(false));

  const workbench = new Workbench(app.getPath('userData'), {
    update: (update) => page.isDestroyed() || page.send('workbench:update', update),
    openUrl: (url) => shell.openExternal(url),
    chooseFolder: async () => (await dialog.showOpenDialog(window, { properties: ['openDirectory'] })).filePaths[0],
  });
  for (const [name, action] of Object.entries(workbench.actions)) {
    ipcMain.handle(`workbench:${name}`, async (event, ...args) => {
      try {
        if (event.senderFrame !== page.mainFrame) throw new Error('This frame may not use the workbench.');
        return { value: await action(...args) };
      } catch (error) {
        // Electron would wrap a thrown error's message in words of its own.
        return { error: (error as Error).message };
      }
    });
  }

  // The guardian would clean up without this. Waiting lets Codex finish writing before a relaunch can begin.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void workbench.close().finally(() => app.quit());
  });
  await window.loadFile(join(__dirname, 'renderer/index.html'));
}

async function main(): Promise<void> {
  await app.whenReady();
  if (app.commandLine.hasSwitch('demo')) {
    await printDemo(app.getPath('userData'), app.commandLine.getSwitchValue('launch') === 'node-wrapper');
    return app.exit(0);
  }
  // A second copy would write over this one's list of conversations.
  if (!app.requestSingleInstanceLock()) throw new Error('The workbench is already open in this profile.');
  app.on('window-all-closed', () => app.quit());
  await openWindow();
}

main().catch((error) => {
  console.error(error.message);
  app.exit(1);
});
