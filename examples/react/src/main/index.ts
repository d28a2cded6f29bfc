import { join } from 'node:path';
import { connectWindow, forkBridge, preload } from 'codex-host/electron';
import { BrowserWindow, app, dialog } from 'electron';
// oxlint-disable-next-line import/default -- electron-vite builds the module, and gives its path.
import hostModule from './host?modulePath';

const bridge = forkBridge(hostModule, {
  // The page is not trusted with this, so the user is asked in a dialog that it cannot draw.
  async allow({ cwd, mode }, signal) {
    const message = `Let Codex work in ${cwd} (${mode})?`;
    return (await dialog.showMessageBox({ message, buttons: ['Cancel', 'Allow'], signal })).response === 1;
  },
});

function openWindow() {
  const window = new BrowserWindow({ webPreferences: { preload } });
  connectWindow(bridge, window);
  const devServer = !app.isPackaged && process.env.ELECTRON_RENDERER_URL;
  return devServer ? window.loadURL(devServer) : window.loadFile(join(__dirname, '../renderer/index.html'));
}

// Starting the app again opens another window.
if (app.requestSingleInstanceLock()) void app.on('second-instance', openWindow).whenReady().then(openWindow);
else app.quit();
