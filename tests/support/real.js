// The real Codex, with a scripted model.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { CodexHost } from 'codex-host';
import { exec, startModelStub, text, writeCodexConfig } from 'codex-host/testing';
import { expect, onTestFinished } from 'vitest';
import { OLDEST, PINNED, launcherOf, vendorOf } from './codex.cjs';
import { runningWith } from './processes.js';
import { scratch } from './scratch.js';

export { OLDEST, PINNED, launcherOf, vendorOf };
export const clientInfo = { name: 'codex-host-tests', version: '1.0.0' };
export const VERSIONS = [PINNED, OLDEST];
export const ASK = 'ask-for-approval';
export const AUTO = 'approve-for-me';
export const FULL = 'danger-full-access';
export const READ_ONLY = 'read-only';

export async function real({ version = PINNED, config, fallback, ...hostOptions } = {}) {
  const folders = scratch('home', 'cwd', 'outside', 'user');
  const stub = await startModelStub([], { fallback });
  onTestFinished(() => stub.close());
  const configure = (options) => writeCodexConfig(folders.home, stub.url, options);
  configure(typeof config === 'function' ? config(folders) : config);

  const options = {
    clientInfo,
    codexHome: folders.home,
    env: { HOME: folders.user },
    ...(version !== PINNED && { launch: { codexPath: launcherOf(version) } }),
    ...hostOptions,
  };
  function newHost(more) {
    const host = new CodexHost({ ...options, ...more });
    onTestFinished(() => host.close());
    return host;
  }
  const host = newHost();
  let serial = 0;

  /** One turn: these replies, then a final answer. */
  async function run(thread, ...replies) {
    stub.push(...replies, text('done'));
    const result = await (await thread.startTurn('go')).result;
    expect(result).toMatchObject({ status: 'completed', text: 'done' });
    return result;
  }

  /** Commands that try each thing that a sandbox can forbid, and what came of them. */
  async function trial() {
    const name = `mark-${++serial}`;
    let network = false;
    const listener = createServer((socket) => {
      network = true;
      socket.end('hello\n');
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void listener.close());
    const connect = `bash -c 'read line </dev/tcp/127.0.0.1/${listener.address().port}'`;
    return {
      command: `touch ${folders.cwd}/${name}; touch ${folders.outside}/${name}; ${connect}; echo tried-$((${serial}*1000+1))`,
      effects() {
        // Without this, a command that never ran would look like one that was confined.
        const ran = JSON.stringify(stub.requests.map(({ body }) => body.input)).includes(`tried-${name.slice(5)}001`);
        return {
          ran,
          cwd: existsSync(join(folders.cwd, name)),
          outside: existsSync(join(folders.outside, name)),
          network,
        };
      },
    };
  }

  /** What a command in the thread's next turn can really do. */
  async function rights(thread, step = exec, ...further) {
    const { command, effects } = await trial();
    await run(thread, step(command), ...further);
    return effects();
  }

  /** A command that stays, and can be found among the processes. */
  function sleeper() {
    const seconds = `50.${process.pid}${Math.floor(Math.random() * 1e9)}`;
    return { command: `sleep ${seconds}`, isRunning: () => runningWith(`sleep\0${seconds}`).length > 0 };
  }

  return {
    ...folders,
    stub,
    host,
    options,
    newHost,
    configure,
    run,
    trial,
    rights,
    sleeper,
    start: (threadOptions) => host.startThread({ cwd: folders.cwd, ...threadOptions }),
    /** Everything that the model was given in its latest request. */
    modelSaw: () => JSON.stringify(stub.requests.at(-1).body),
  };
}

export const NOT_RUN = { ran: false, cwd: false, outside: false, network: false };
export const NO_WRITES = { ...NOT_RUN, ran: true };
export const WORKSPACE = { ...NO_WRITES, cwd: true };
export const EVERYTHING = { ran: true, cwd: true, outside: true, network: true };
