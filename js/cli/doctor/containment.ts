// A command leaves processes of every shape that this system promises to hold, and then the app ends in some way.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, type Socket, createServer } from 'node:net';
import { join } from 'node:path';
import { exec, text } from '../../testing/steps.js';
import { shortened } from '../output.js';
import type { Answer, Order } from './app-program.js';
import { type Examination, type Finding, PATIENCE_MS, type Setting, showProgress, within } from './examination.js';
import { openWard } from './ward.js';

const IS_MAC = process.platform === 'darwin';
/** Several times the grace and the time for killing. */
const ENDING_MS = 10_000;

const SHAPES: Record<string, string> = {
  child: 'a plain child',
  daemon: 'a daemon',
  deaf: 'one that ignores SIGTERM',
  orphan: 'an orphan',
  // docs/platforms.md says why macOS may lose it.
  ...(!IS_MAC && { bare: 'an orphan with no environment' }),
};

const ENDINGS: Record<string, Order | 'kill app'> = {
  narrowing: 'narrow',
  close: 'close',
  'app killed': 'kill app',
  'server killed': 'kill server',
  'guardian killed': 'kill guardian',
};

export async function checkContainment(examination: Examination, setting: Setting): Promise<void> {
  const hasFullAccess = examination.checks.some(
    ({ name, ok, skipped }) => name === 'danger-full-access' && ok && !skipped,
  );
  async function check(order: Order | 'kill app'): Promise<Finding> {
    if (!hasFullAccess) return { skipped: 'It needs a turn with full access.' };
    if (IS_MAC && order === 'kill guardian') return { skipped: 'On macOS nothing takes over from the guardian.' };
    return checkEnding(setting, order);
  }
  // Side by side, since each one that fails takes its whole time.
  const running = Object.entries(ENDINGS).map(([name, order]) => ({ name, finding: check(order) }));
  showProgress('Checking each way of ending…');
  await Promise.allSettled(running.map(({ finding }) => finding));
  for (const { name, finding } of running) await examination.attempt(name, () => finding);
}

async function checkEnding(setting: Setting, order: Order | 'kill app'): Promise<Finding> {
  setting.signal.throwIfAborted();
  await using ward = await openWard(setting, 'lingering-program.js');
  await using lingering = await watchShapes();
  // The turn goes on until all of them are there.
  const { model, cwd } = ward;
  model.push(ward.run(exec, [lingering.port, ...Object.keys(SHAPES)], { yield_time_ms: 250 }), async () => {
    await lingering.started;
    return text('done');
  });
  // Detached, or on Windows Node's own Job would do the guardian's work.
  const app = fork(join(__dirname, 'app-program.js'), {
    detached: true,
    stdio: 'ignore',
    serialization: 'advanced',
    execArgv: [],
  });
  const exited = once(app, 'exit');
  try {
    const printed = () => shortened(ward.lastOutput(), 1000);
    const begun = ask(app, { options: ward.hostOptions, cwd });
    await within(PATIENCE_MS, begun, () => `The command's processes did not start.\n${printed()}`, setting.signal);
    if (lingering.left().length < Object.keys(SHAPES).length)
      throw new Error(`The command's processes did not stay.\n${printed()}`);

    if (order === 'kill app') app.kill('SIGKILL');
    else await within(PATIENCE_MS, ask(app, order), () => 'The app did not answer.');
    await within(
      ENDING_MS,
      lingering.ended,
      () => `These were left running: ${lingering.left().join(', ')}.`,
      setting.signal,
    );
    return `nothing was left of ${Object.keys(SHAPES).length} processes, daemons and orphans among them`;
  } finally {
    // So that Codex has let go of the folder before that is removed.
    if (app.connected) app.disconnect();
    await within(ENDING_MS, exited, String).catch(() => {});
    app.kill('SIGKILL');
  }
}

function ask(app: ChildProcess, message: object | Order): Promise<void> {
  return new Promise((resolve, reject) => {
    app.once('message', ({ problem }: Answer) => (problem ? reject(new Error(problem)) : resolve()));
    app.once('exit', (code, signal) => reject(new Error(`The trial app ended with ${signal ?? code}.`)));
    app.send(message, (error) => error && reject(error));
  });
}

/** A process holds its connection for as long as it lives, and exits when doctor closes it. No process id is needed. */
async function watchShapes() {
  const [started, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  const sockets = new Map<Socket, string | undefined>();
  const left = () => [...sockets.values()].filter((shape) => shape !== undefined);
  const listener = createServer((socket) => {
    sockets.set(socket, undefined);
    socket.on('error', () => {});
    socket.on('data', (shape) => {
      sockets.set(socket, SHAPES[String(shape)]);
      if (left().length === Object.keys(SHAPES).length) started.resolve();
    });
    socket.on('close', () => {
      const wasShape = sockets.get(socket) !== undefined;
      sockets.delete(socket);
      if (wasShape && left().length === 0) ended.resolve();
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return {
    port: String((listener.address() as AddressInfo).port),
    started: started.promise,
    ended: ended.promise,
    left,
    async [Symbol.asyncDispose]() {
      started.resolve();
      for (const socket of sockets.keys()) socket.destroy();
      await listener[Symbol.asyncDispose]();
    },
  };
}
