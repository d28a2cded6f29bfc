// Built into one file that needs nothing but `electron`, so that it runs in a sandbox. It gives the page a port, and no more.
import { PORT_GIVEN, PORT_WANTED } from '../client/messages.js';

interface Page {
  postMessage(message: string, targetOrigin: string, ports: unknown[]): void;
  addEventListener(type: 'message', listener: (event: { source: unknown; data: unknown }) => void): void;
}

interface IpcRenderer {
  send(channel: string, request: string): void;
  on(channel: string, listener: (event: { ports: unknown[] }, request: string) => void): void;
}

const { ipcRenderer } = require('electron') as { ipcRenderer: IpcRenderer };
const page = globalThis as unknown as Page;

page.addEventListener('message', ({ source, data }) => {
  const [kind, request = ''] = source === page && typeof data === 'string' ? data.slice(0, 100).split(' ') : [];
  if (kind === PORT_WANTED) ipcRenderer.send(PORT_WANTED, request);
});
ipcRenderer.on(PORT_GIVEN, ({ ports }, request) => page.postMessage(`${PORT_GIVEN} ${request}`, '*', ports));
