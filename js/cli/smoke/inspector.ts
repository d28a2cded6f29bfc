// Reaches into an Electron app through the two debugging ports, whose addresses it prints.
import { setTimeout as sleep } from 'node:timers/promises';
import { REPORT_CRASHES, crashIn } from '../electron-crashes.js';
import { GrowingFile } from '../growing-file.js';

const POLL_MS = 10;

export const MAIN_PORT = '--inspect=0';
export const WINDOWS_PORT = '--remote-debugging-port=0';

export class Inspector {
  readonly #output: GrowingFile;
  readonly #signal: AbortSignal;
  #mainUrl: string | undefined;
  #windowsUrl: string | undefined;
  #crash: string | undefined;

  constructor(log: string, signal: AbortSignal) {
    this.#output = new GrowingFile(log);
    this.#signal = signal;
  }

  /** The first that the app's output has told of. */
  crash(): string | undefined {
    this.#catchUp();
    return this.#crash;
  }

  lastOutput(): string {
    this.#catchUp();
    return this.#output.end;
  }

  /** It never gets anywhere if the app's fuse is off. Electron's own words are then all that `crash()` has. */
  async reportCrashes(): Promise<void> {
    // Early in its start, the main process has no `require` yet.
    while (
      !(await this.inMain(REPORT_CRASHES).then(
        () => true,
        () => false,
      ))
    )
      await this.#pause();
  }

  async windowsUrl(): Promise<string> {
    while (!this.#windowsUrl) await this.#pause();
    return this.#windowsUrl;
  }

  /** `source` is that of a function. */
  async inMain(source: string, argument?: unknown) {
    this.#catchUp();
    if (!this.#mainUrl)
      throw new Error('inMain() needs an Electron app whose fuse EnableNodeCliInspectArguments is on.');
    const socket = new WebSocket(this.#mainUrl);
    const { promise: reply, resolve, reject } = Promise.withResolvers<string>();
    // A debugger can break into Electron's own start. Loading `electron` there would leave the app a broken module.
    const expression = `((require) => new Promise((resolve) => setImmediate(resolve))
      .then(() => (${source})(require('electron'), ${JSON.stringify(argument)})))(require)`;
    const send = (id: number, method: string, params: object) => socket.send(JSON.stringify({ id, method, params }));
    const lose = () => reject(new Error('The main process ended before it had answered.'));
    socket.addEventListener('open', () => {
      send(1, 'NodeRuntime.notifyWhenWaitingForDisconnect', { enabled: true });
      send(2, 'Runtime.evaluate', { expression, includeCommandLineAPI: true, awaitPromise: true, returnByValue: true });
    });
    socket.addEventListener('message', ({ data }) => {
      const { id, method } = JSON.parse(data);
      if (id === 2) resolve(data);
      if (method === 'NodeRuntime.waitingForDisconnect') lose();
    });
    socket.addEventListener('close', lose);
    // An app cannot exit while a debugger is attached.
    const { result, error } = JSON.parse(await reply.finally(() => socket.close()));
    const problem = error?.message ?? result.exceptionDetails?.exception?.description ?? result.exceptionDetails?.text;
    if (problem) throw new Error(`In the main process: ${problem}`);
    return result.result.value;
  }

  async #pause(): Promise<void> {
    await sleep(POLL_MS, undefined, { signal: this.#signal });
    this.#catchUp();
  }

  #catchUp(): void {
    for (const _ of this.#output.read()) {
      const { end } = this.#output;
      this.#mainUrl ??= /Debugger listening on (ws:\S+)\s/.exec(end)?.[1];
      this.#windowsUrl ??= /DevTools listening on (ws:\S+)\s/.exec(end)?.[1];
      this.#crash ??= crashIn(end);
    }
  }
}
