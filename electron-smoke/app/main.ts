import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Mode } from 'codex-host';
import { connectWindow, forkBridge } from 'codex-host/electron';
import { BrowserWindow, app, dialog, nativeTheme, shell } from 'electron';
import type { MainActions, Overview } from './api.js';
import { printDemo } from './headless-demo.js';

const HOST_ACTIONS = new Set(['inspect', 'wireSince', 'setRules', 'signIn', 'cancelSignIn', 'setUpSandbox', 'disturb']);
const chosenFolders = new Set<string>();

const codex = forkBridge(join(__dirname, 'host.js'), { allow, functions: { openUrl } });

async function allow({ cwd, mode }: { cwd: string; mode: Mode }, signal: AbortSignal): Promise<boolean> {
  const isFull = mode === 'danger-full-access';
  const isDemo = ({ demoFolder, leftoversFolder }: Overview) => cwd === demoFolder || cwd === leftoversFolder;
  if (!isFull && (chosenFolders.has(cwd) || isDemo(await codex.call('inspect')))) return true;
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    message: isFull ? 'Allow full access?' : `Let Codex work in ${cwd}?`,
    detail: isFull
      ? 'Codex will run any command without asking. It can read, change and delete your files, and use the network.'
      : `The mode is ${mode}.`,
    buttons: ['Cancel', 'Allow'],
    cancelId: 0,
    signal,
  });
  return response === 1;
}

async function openUrl(url: string): Promise<void> {
  if (/^https?:/.test(url)) await shell.openExternal(url);
}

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
  connectWindow(codex, window);
  const page = window.webContents;
  page.setWindowOpenHandler(({ url }) => (void openUrl(url), { action: 'deny' }));
  page.on('will-navigate', (event) => event.url === page.getURL() || event.preventDefault());
  page.session.setPermissionRequestHandler((_page, _permission, grant) => grant(false));

  const actions: MainActions = {
    openWindow,
    async chooseFolder() {
      const [folder] = (await dialog.showOpenDialog(window, { properties: ['openDirectory'] })).filePaths;
      if (folder) chosenFolders.add(await realpath(folder));
      return folder;
    },
  };
  page.ipc.handle('workbench', async ({ senderFrame }, name: string, ...args) => {
    try {
      if (senderFrame !== page.mainFrame) throw new Error('This frame may not use the workbench.');
      if (HOST_ACTIONS.has(name)) return { value: await codex.call(name, ...args) };
      if (Object.hasOwn(actions, name)) return { value: await actions[name as keyof MainActions]() };
      throw new Error('The workbench has no such action.');
    } catch (error) {
      // Electron would wrap a thrown error's message in words of its own.
      return { error: (error as Error).message };
    }
  });
  await window.loadFile(join(__dirname, 'renderer/index.html'));
}

async function main(): Promise<void> {
  await app.whenReady();
  if (app.commandLine.hasSwitch('demo')) {
    await printDemo(app.getPath('userData'), app.commandLine.getSwitchValue('launch') === 'node-wrapper');
    return app.exit(0);
  }
  if (!app.requestSingleInstanceLock()) throw new Error('The workbench is already open in this profile.');
  app.on('window-all-closed', () => app.quit());
  // The guardian would clean up without this. Waiting lets Codex finish writing before a relaunch can begin.
  app.once('will-quit', (event) => {
    event.preventDefault();
    void codex.close().finally(() => app.quit());
  });
  await openWindow();
}

main().catch((error) => {
  console.error(error.message);
  app.exit(1);
});
