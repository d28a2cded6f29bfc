import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge, BridgeOptions } from '../bridge/index.js';
import type { NoBridge } from '../client/messages.js';
import { CodexHostError, check, checkObject } from '../errors.js';
import { ALLOW, CLOSE, type CallMessage, Calls, type Functions, STARTED, WITHDRAW } from './calls.js';
import { type UtilityProcess, electron } from './electron.js';

/** After this long, a process that was asked to close is killed. The guardian still ends its tree. */
const CLOSE_MS = 15_000;
/** After so many processes in a row have lasted less than this long, the next one waits for as long. */
const CRASH_LOOP = { exits: 4, ms: 5000 };

export interface ForkOptions extends Pick<BridgeOptions, 'allow'> {
  /** For the utility process's `main.call()`: what only the main process can do, such as opening a browser. */
  functions?: Functions;
}

export interface ForkedBridge extends Bridge {
  /** Calls one of the `functions` that the utility process has given to `serveWindows`. */
  call<T = unknown>(name: string, ...args: unknown[]): Promise<T>;
}

interface Child {
  process: UtilityProcess;
  calls: Calls;
  exited: Promise<void>;
}

/**
 * A bridge in a utility process that runs `modulePath`, which calls `serveWindows`. The process starts on first use, and
 * again after it has died.
 */
export function forkBridge(modulePath: string, options: ForkOptions): ForkedBridge {
  const { app, utilityProcess } = electron('forkBridge()');
  check(typeof modulePath === 'string' && existsSync(modulePath), `module '${modulePath}'`, 'the path of a built file');
  checkObject(options, 'options');
  check(
    typeof options.allow === 'function',
    'allow',
    'a function that says whether a page may have a folder in a mode',
  );
  let child: Child | undefined;
  let closed: Promise<void> | undefined;
  /** Why there is no bridge, if that is more than a single crash. */
  let failure: string | undefined;
  let quickExits = 0;
  let pause: Promise<void> | undefined;

  function start(): Child {
    const process = utilityProcess.fork(resolve(modulePath), [app.getPath('userData')], { serviceName: 'Codex host' });
    const startedAt = performance.now();
    const asking = new Map<number, AbortController>();
    let startProblem: string | undefined = 'It has printed the reason to stderr.';
    const functions = {
      ...options.functions,
      async [ALLOW](request: Parameters<ForkOptions['allow']>[0], number: number) {
        const controller = new AbortController();
        asking.set(number, controller);
        try {
          return await options.allow(request, controller.signal);
        } finally {
          asking.delete(number);
        }
      },
      [STARTED]: (problem?: string) => void ([startProblem, failure] = [problem, undefined]),
      [WITHDRAW]: (number: number) => asking.get(number)?.abort(),
    };
    const calls = new Calls(
      (message) => child?.process === process && process.postMessage(message),
      () => functions,
    );
    process.on('message', (message: CallMessage) => void calls.receive(message));
    const exited = new Promise<void>((done) => {
      process.on('exit', (code) => {
        child = undefined;
        failure = startProblem && `${modulePath} exited with code ${code} before it had a bridge. ${startProblem}`;
        quickExits = performance.now() - startedAt < CRASH_LOOP.ms ? quickExits + 1 : 0;
        if (quickExits >= CRASH_LOOP.exits) {
          failure ??= `${modulePath} keeps exiting, last with code ${code}. Its stderr may have the reason.`;
          pause = sleep(CRASH_LOOP.ms);
        }
        const message = failure ?? `The host's process exited with code ${code}. The next use starts another.`;
        calls.fail(new CodexHostError({ code: failure ? 'LAUNCH_FAILED' : 'SERVER_EXITED', message }));
        for (const controller of asking.values()) controller.abort();
        done();
      });
    });
    return { process, calls, exited };
  }

  async function running(): Promise<Child> {
    await app.whenReady();
    await pause;
    if (closed) throw new CodexHostError({ code: 'CLOSED', message: 'This bridge is closed.' });
    return (child ??= start());
  }

  async function close(): Promise<void> {
    if (!child) return;
    const { process, calls, exited } = child;
    const deadline = setTimeout(() => process.kill(), CLOSE_MS);
    // If it fails, the process is gone or is about to be.
    await calls.call(CLOSE, []).catch(() => {});
    process.kill();
    await exited;
    clearTimeout(deadline);
  }

  return {
    attach(port, owner) {
      if (failure) port.postMessage(JSON.stringify({ failure } satisfies NoBridge));
      // The page asks again when its port closes.
      running()
        .then(({ process }) => process.postMessage({ owner }, [port]))
        .catch(() => port.close());
    },
    call: async (name, ...args) => (await running()).calls.call(name, args),
    close: () => (closed ??= close()),
    [Symbol.asyncDispose]: () => (closed ??= close()),
  };
}
