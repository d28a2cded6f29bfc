import { resolve } from 'node:path';
import { type Port, isPort } from '../client/port.js';
import type { OpenArguments } from '../core.js';
import { CodexHostError, check, checkObject, checkOptionalFunction, invalid } from '../errors.js';
import { CodexHost } from '../host.js';
import { chainOf } from '../prompts.js';
import type { Mode, ThreadOptions } from '../types/threads.js';
import { Windows } from './windows.js';

export type { Port };

export interface BridgeOptions {
  /** Where the conversations' bindings and modes are kept. One that has no stored mode opens read-only. */
  file: string;
  /**
   * Asked before a page opens a folder or widens a mode. The place for a native confirmation. `cwd` has its links
   * resolved, only `true` allows, and `signal` aborts when the answer is no longer needed.
   */
  allow(request: { cwd: string; mode: Mode }, signal: AbortSignal): boolean | Promise<boolean>;
  /** The app's own options, such as tools and answerers. A page can give none. What no answerer decides goes to the windows. */
  threadOptions?(conversation: { id: string; cwd: string }): Partial<ThreadOptions> | Promise<Partial<ThreadOptions>>;
  /** A conversation that no window has open and that does no work is released after this long. Default 3000. */
  releaseAfterMs?: number;
  /** Hears what goes wrong outside any call, such as a damaged file. By default that is a process warning. */
  onProblem?(error: CodexHostError): void;
}

export interface Bridge extends AsyncDisposable {
  /** Serves one window until its port closes. An `owner`, such as a window's id, keeps only its latest eight ports. */
  attach(port: Port, owner?: number): void;
  /** Ends the conversations' work, writes the file and closes the ports. The host stays open; closing it does this too. */
  close(): Promise<void>;
}

/** Serves a host's conversations to windows. It starts no server. */
export function createBridge(host: CodexHost, options: BridgeOptions): Bridge {
  check(host instanceof CodexHost, 'host', 'a CodexHost');
  checkObject(options, 'options');
  const { file, allow, threadOptions, releaseAfterMs, onProblem = warn, ...unknown } = options;
  check(Object.keys(unknown).length === 0, `option '${Object.keys(unknown)[0]}'`, 'one that createBridge() takes');
  check(typeof file === 'string' && file !== '', 'file', 'a path');
  check(typeof allow === 'function', 'allow', 'a function that says whether a page may have a folder in a mode');
  check(releaseAfterMs === undefined || releaseAfterMs >= 0, 'releaseAfterMs', 'milliseconds, zero or more');
  checkOptionalFunction(threadOptions, 'threadOptions');
  checkOptionalFunction(onProblem, 'onProblem');

  const { channel, prompts, bridges, openThread } = CodexHost.internalsOf(host);
  const key = channel.newKey();
  const windows = new Windows(channel, key);
  let markClosed!: () => void;
  const closed = new Promise<void>((done) => (markClosed = done)).then(() => {
    for (const registry of [bridges, prompts.handlers]) registry.delete(key);
    windows.close();
  });
  const report = (error: CodexHostError) => void Promise.resolve(error).then(onProblem).catch(warn);

  prompts.handlers.set(key, {
    allow,
    async openThread(opening: Required<OpenArguments> & { options: { cwd: string } }) {
      const own = (await threadOptions?.({ id: opening.conversation.address.id, cwd: opening.options.cwd })) ?? {};
      try {
        await openThread({ ...opening, options: { ...forWindows(own), ...opening.options } });
      } catch (error) {
        if (!(error instanceof CodexHostError)) throw error;
        return { code: error.code, message: error.message };
      }
    },
  });
  bridges.set(key, (event) => {
    if (event.type === 'toWindow') windows.post(event.window, event.message);
    else if (event.type === 'bridgeProblem') report(new CodexHostError(event.error));
    else markClosed();
  });
  channel.call('openBridge', { file: resolve(file), releaseAfterMs }, { key }).catch((error) => {
    report(error);
    markClosed();
  });

  const close = () => channel.call('closeBridge', key).then(() => closed);
  return {
    attach(port, owner) {
      check(isPort(port), 'port', "a MessagePort, or Electron's MessagePortMain");
      windows.attach(port, owner);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

function forWindows(options: Partial<ThreadOptions>): Partial<ThreadOptions> {
  checkObject(options, "threadOptions' result");
  if (options.ephemeral) throw invalid('A bridge releases its threads and resumes them, so they cannot be ephemeral.');
  const { onApproval, onQuestion = 'defer', onElicitation = 'defer' } = options;
  return { ...options, onApproval: [...chainOf(onApproval), 'defer'], onQuestion, onElicitation };
}

function warn(error: Error): void {
  process.emitWarning(error.message, { type: 'CodexHostWarning' });
}
