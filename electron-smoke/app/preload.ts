import { contextBridge, ipcRenderer } from 'electron';
import type { Actions, Update } from './bridge.js';

// The page gets these functions and no `ipcRenderer`, so it can send nothing else.
const names = [
  'view',
  'create',
  'open',
  'send',
  'stop',
  'fork',
  'setMode',
  'setModel',
  'answer',
  'setRules',
  'signIn',
  'cancelSignIn',
  'inspect',
  'disturb',
] satisfies (keyof Actions)[];

async function invoke(name: string, args: unknown[]): Promise<unknown> {
  const { value, error } = await ipcRenderer.invoke(`workbench:${name}`, ...args);
  if (error) throw new Error(error);
  return value;
}

contextBridge.exposeInMainWorld('workbench', {
  ...Object.fromEntries(names.map((name) => [name, (...args: unknown[]) => invoke(name, args)])),
  onUpdate(listener: (update: Update) => void) {
    ipcRenderer.on('workbench:update', (_, update) => listener(update));
  },
});
