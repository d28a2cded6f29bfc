// An Electron main script: the real DSH, in a window.
import { BrowserWindow, app } from 'electron';
import { rpc, startDsh } from './server.js';

async function main(): Promise<void> {
  await app.whenReady();
  const url = await startDsh(process.execPath, process.env, (text) => process.stdout.write(text)).url;
  const { presets } = await rpc(url, 'agentPreset.list');
  if (app.commandLine.hasSwitch('no-window')) {
    const ids: string[] = presets.map(({ id }: { id: string }) => id);
    console.log(`There is no display. DSH started, with the presets ${ids.join(', ')}.`);
    return app.exit(ids.includes('embedded-codex') ? 0 : 1);
  }
  const window = new BrowserWindow({
    width: 1280,
    height: 900,
    autoHideMenuBar: true,
    webPreferences: { spellcheck: false },
  });
  app.on('window-all-closed', () => app.quit());
  await window.loadURL(url);
}

main().catch((error) => {
  console.error(error.message);
  app.exit(1);
});
