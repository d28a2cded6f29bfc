import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { exec, pause, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { startElectron } from '../support/electron.js';
import { fakeLaunch } from '../support/fake.js';
import { mcpConfig } from '../support/mcp.js';
import { expectGone, isRunning, pidsOf, readProc } from '../support/processes.js';
import { FULL, clientInfo, real } from '../support/real.js';
import { scratch } from '../support/scratch.js';

async function inspect(app) {
  app.tell('inspect');
  return app.hear();
}

test.each(['direct', 'node-wrapper'])(
  'Electron runs a real turn with launch %s, and stops with nothing left',
  async (launch) => {
    const { options, stub, cwd } = await real();
    stub.push(exec('env > environment.txt'), text(['It is ', 'written.']));
    const app = startElectron('electron-turn.cjs', { host: { ...options, launch }, thread: { cwd } });
    await app.hear();
    expect(await app.hear()).toMatchObject({ status: 'completed', streamed: 'It is written.' });
    const environment = readFileSync(join(cwd, 'environment.txt'), 'utf8');
    expect(environment).toMatch(/^PATH=/m);
    expect(environment).not.toMatch(/^(ELECTRON_|CHROME_DESKTOP|NO_AT_BRIDGE|FC_FONTATIONS)|=disabled:$/m);

    const pids = pidsOf(await inspect(app));
    app.tell('close');
    expect(await app.hear()).toMatchObject({ reason: 'closed', forced: false, treeEmpty: true });
    expect(pids.filter(isRunning)).toEqual([]);
  },
);

test.each(['SIGKILL', 'app.exit()'])('%s mid-turn leaves no daemon and no stubborn MCP server', async (ending) => {
  const { options, stub, cwd, sleeper } = await real({ graceMs: 1000 });
  const daemon = sleeper();
  stub.push(exec(`(setsid nohup ${daemon.command} >/dev/null 2>&1 &); sleep 0.2`), pause());
  const app = startElectron('electron-turn.cjs', {
    host: options,
    thread: { cwd, mode: FULL, config: mcpConfig('--stubborn') },
  });
  await app.hear();
  await expect.poll(() => stub.requests).toHaveLength(2);
  const inspection = await inspect(app);
  const commands = inspection.processes.map(({ command }) => command.join(' '));
  expect(commands).toEqual(expect.arrayContaining([daemon.command, expect.stringContaining('--stubborn')]));

  if (ending === 'SIGKILL') app.child.kill('SIGKILL');
  else app.tell('exit');
  expect(await app.exited).toBe(ending === 'SIGKILL' ? 'SIGKILL' : 0);
  await expectGone(pidsOf(inspection));
});

test('a server that ignores EOF and holds a lock lets go after Electron is killed', async () => {
  const { base } = scratch();
  const deaf = fakeLaunch((server) => void (server.onEof = () => {}));
  const launch = { command: 'flock', args: [join(base, 'lock'), deaf.command, ...deaf.args] };
  const app = startElectron('electron-turn.cjs', { host: { clientInfo, launch, graceMs: 500 }, thread: { cwd: base } });
  const { pid } = await app.hear();
  const holdsLock = () => readFileSync('/proc/locks', 'utf8').includes(` ${pid} `);
  const pids = pidsOf(await inspect(app));
  expect(holdsLock()).toBe(true);
  app.child.kill('SIGKILL');
  await expectGone(pids);
  expect(holdsLock()).toBe(false);
});

test('the server inherits descriptors 0, 1 and 2 only, although a debugging port is open', async () => {
  const launch = { command: 'sh', args: ['-c', `read line; echo '{"id":1,"result":{}}'; while read line; do :; done`] };
  const app = startElectron(
    'electron-turn.cjs',
    { host: { clientInfo, launch }, thread: { cwd: '/' } },
    { flags: ['--remote-debugging-port=0'] },
  );
  const { pid } = await app.hear();
  const survivesExec = (fd) =>
    !(parseInt(readProc(app.child.pid, `fdinfo/${fd}`).match(/flags:\s+(\d+)/)?.[1], 8) & 0o2000000);
  expect(readdirSync(`/proc/${app.child.pid}/fd`).filter(survivesExec).length).toBeGreaterThan(3);
  expect(readdirSync(`/proc/${pid}/fd`)).toEqual(['0', '1', '2']);
});

test.each([
  ['has no preload script', { hasPreload: false }, 'preload script'],
  ['has a host that cannot be made', { hostSource: "serveWindows(() => { throw new Error('no luck'); })" }, 'no luck'],
  ['has a host module that cannot be loaded', { hostSource: "require('./missing')" }, 'before it had a bridge'],
  [
    'has a host that keeps crashing',
    { hostSource: 'serveWindows(() => ({ attach: () => process.exit(3) }))' },
    'keeps',
  ],
])('a page whose app %s is told so', async (_, mistake, words) => {
  const told = await startElectron('electron-mistake.cjs', mistake).hear();
  const message = expect.stringContaining(words);
  expect(told).toEqual({ code: 'LAUNCH_FAILED', message, state: 'connecting', problem: message });
});
