import type { Bridge, BridgeOptions } from '../bridge/index.js';
import { check, invalid, messageOf } from '../errors.js';
import { ALLOW, CLOSE, type CallMessage, Calls, type Functions, STARTED, WITHDRAW } from './calls.js';
import type { ParentPort } from './electron.js';

/** The main process, as its utility process sees it. */
export interface MainProcess {
  /** Electron's `app.getPath('userData')`. */
  userData: string;
  /** The one that was given to `forkBridge`. */
  allow: BridgeOptions['allow'];
  /** Calls one of the `functions` that were given to `forkBridge`. */
  call<T = unknown>(this: void, name: string, ...args: unknown[]): Promise<T>;
}

/** A bridge, and perhaps `functions` for the main process's `call()`, such as one that signs in. */
export type Served = Pick<Bridge, 'attach' | 'close'> & { functions?: Functions };

/** For the module that `forkBridge` runs. Windows wait until `makeBridge` has returned; if it throws, the process exits. */
export function serveWindows(makeBridge: (main: MainProcess) => Served | Promise<Served>): void {
  const { parentPort } = process as { parentPort?: ParentPort };
  if (!parentPort) throw invalid('serveWindows() is for the module that forkBridge() runs in a utility process.');
  const calls = new Calls(
    (message) => parentPort.postMessage(message),
    async () => ({ ...(await served).functions, [CLOSE]: async () => (await served).close() }),
  );
  let asks = 0;
  const main: MainProcess = {
    userData: process.argv.at(-1) ?? '',
    allow(request, signal) {
      const number = ++asks;
      signal?.addEventListener('abort', () => void calls.call(WITHDRAW, [number]));
      return calls.call(ALLOW, [request, number]);
    },
    call: (name, ...args) => calls.call(name, args),
  };
  const served: Promise<Served> = (async () => {
    const bridge = await makeBridge(main);
    check(typeof bridge?.attach === 'function', "result of serveWindows' function", 'what createBridge() returns');
    void calls.call(STARTED, []);
    return bridge;
  })().catch(async (error) => {
    console.error(error);
    await calls.call(STARTED, [messageOf(error)]);
    process.exit(1);
  });
  parentPort.on('message', ({ data, ports: [port] }) => {
    if (port) void served.then((bridge) => bridge.attach(port, (data as { owner?: number }).owner));
    else void calls.receive(data as CallMessage);
  });
}
