// Bundled, because a sandboxed preload script can require nothing but Electron.
// oxlint-disable-next-line import/no-unassigned-import -- It hands the page its port.
import 'codex-host/preload';
import { contextBridge, ipcRenderer } from 'electron';

contextBridge.exposeInMainWorld('workbench', async (name: string, ...args: unknown[]) => {
  const { value, error } = await ipcRenderer.invoke('workbench', name, ...args);
  if (error) throw new Error(error);
  return value;
});
