import { PORT_GIVEN, PORT_WANTED } from './messages.js';
import type { Port } from './port.js';

type Listener = (event: { source: unknown; data: unknown; ports: Port[] }) => void;

interface Page {
  postMessage(message: string, targetOrigin: string): void;
  addEventListener(type: 'message', listener: Listener): void;
  removeEventListener(type: 'message', listener: Listener): void;
}

const PATIENCE_MS = 5000;
const NO_PORT =
  "No port came from the main process. The window needs codex-host's preload script and connectWindow(), and has to stay on the page that it first loaded. A bundler has to leave codex-host external, so keep it in `dependencies`.";

/** Asks `codex-host/preload` for a port. */
export function preloadedPort(): Promise<Port> {
  const page = globalThis as unknown as Page;
  const request = Math.random().toString(36).slice(2);
  return new Promise((resolve, reject) => {
    const settle = (port?: Port) => {
      page.removeEventListener('message', listener);
      clearTimeout(timer);
      if (port) resolve(port);
      else reject(new Error(NO_PORT));
    };
    // Another frame can post here too, and must not slip in a port of its own.
    const listener: Listener = ({ source, data, ports }) => {
      if (source === page && data === `${PORT_GIVEN} ${request}`) settle(ports[0]);
    };
    const timer = setTimeout(settle, PATIENCE_MS);
    page.addEventListener('message', listener);
    page.postMessage(`${PORT_WANTED} ${request}`, '*');
  });
}
