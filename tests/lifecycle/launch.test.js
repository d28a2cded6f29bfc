import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CodexHost } from 'codex-host';
import { exec } from 'codex-host/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compileLibrary } from '../support/compile.js';
import { failure, record } from '../support/events.js';
import { fake, fakeLaunch } from '../support/fake.js';
import { readProc } from '../support/processes.js';
import { OLDEST, clientInfo, launcherOf, real } from '../support/real.js';
import { fixture, root, scratch } from '../support/scratch.js';

test.each([
  ['direct', 'direct', '0.177.4'],
  ['node-wrapper', 'node-wrapper', '0.177.4'],
  ['an npm launcher', { codexPath: launcherOf(OLDEST) }, OLDEST],
  ["pnpm's script", { codexPath: join(root, 'node_modules/.bin/codex') }, '0.177.4'],
])('%s starts with no node on PATH', async (_, launch, codexVersion) => {
  const { newHost, user } = await real();
  expect(await newHost({ launch, env: { HOME: user, PATH: '/nonexistent' } }).start()).toMatchObject({ codexVersion });
});

test.each(['direct', 'node-wrapper'])(
  "under %s, commands get the user's environment and not Electron's",
  async (launch) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv('ELECTRON_RUN_AS_NODE', '1').stubEnv('FTP_PROXY', 'http://127.0.0.1:9').stubEnv('UNWANTED', 'yes');
    const { newHost, cwd, user, run, modelSaw } = await real();
    const host = newHost({ launch, env: { ...process.env, HOME: user, ADDED: 'ünï', UNWANTED: undefined } });
    await run(await host.startThread({ cwd }), exec('echo "[$ELECTRON_RUN_AS_NODE|$FTP_PROXY|$ADDED|$UNWANTED]"'));
    expect(modelSaw()).toContain('[|http://127.0.0.1:9|ünï|]');
    expect(process.env.ELECTRON_RUN_AS_NODE).toBe('1');
  },
);

test('an env function runs at each start', async () => {
  let proxy = 'first';
  const { host, inServer } = fake(undefined, { env: async () => ({ PROXY: proxy }) });
  expect(await inServer(() => process.env.PROXY)).toBe('first');
  proxy = 'second';
  await host.stop();
  expect(await inServer(() => process.env.PROXY)).toBe('second');
});

test('an env function that throws fails that start only', async () => {
  const env = vi.fn().mockRejectedValueOnce(new Error('keychain is locked')).mockResolvedValue({});
  const { host } = fake(undefined, { env });
  expect(await failure(host.start())).toMatchObject({
    code: 'LAUNCH_FAILED',
    message: expect.stringContaining('keychain'),
  });
  await host.start();
});

test('the program starts with no signal blocked or ignored', async () => {
  await using host = new CodexHost({
    clientInfo,
    launch: { command: 'sh', args: ['-c', `read line; echo '{"id":1,"result":{}}'; read line; read line`] },
  });
  const status = readProc((await host.start()).pid, 'status');
  expect(status).toMatch(/SigBlk:\s0+\n/);
  expect(status).toMatch(/SigIgn:\s\w{8}[08]0{7}\n/);
});

test('the app is never forked, which would copy its page tables', () => {
  const watcher = join(scratch().base, 'watcher.so');
  compileLibrary('tells-of-forks.c', watcher);
  const env = { ...process.env, LD_PRELOAD: watcher };
  const watched = (program, ...args) => execFileSync(program, args, { env, encoding: 'utf8', timeout: 30_000 });
  expect(watched('sh', '-c', 'true & wait')).toBe('fork\n');

  const launch = fakeLaunch((server) => void (server.onTurn = (turn) => server.complete(turn)));
  const hostOptions = JSON.stringify({ clientInfo, launch });
  expect(watched(process.execPath, fixture('leaves-a-host-open.cjs'), 'finishes a turn', hostOptions)).toMatch(
    /^{"status":"completed".*}\n$/,
  );
});

test('codexHome is created, for the user alone, and ~ is understood', async () => {
  const { user } = scratch('user');
  const { inServer } = fake(undefined, { codexHome: '~/new/home', env: { HOME: user } });
  expect(await inServer(() => process.env.CODEX_HOME)).toBe(join(user, 'new/home'));
  expect(statSync(join(user, 'new/home')).mode & 0o777).toBe(0o700);
});

test('a failed launch names what was looked for, where, and the remedy', async () => {
  const { base } = scratch();
  writeFileSync(join(base, 'plain'), 'not a program');
  for (const [options, words] of [
    [{ launch: { command: 'no-such-program' }, env: { PATH: '/one:/two' } }, /no-such-program.*\/one:\/two.*full path/],
    [{ launch: { command: join(base, 'missing') } }, /missing.*No such file.*exists/],
    [{ launch: { command: join(base, 'plain') } }, /plain.*Permission denied.*executable/],
    [{ launch: { codexPath: join(base, 'missing') } }, /codexPath.*missing.*Give the path/],
    [{ launch: fakeLaunch(), codexHome: join(base, 'plain/home') }, /codexHome.*plain\/home.*Choose a folder/],
  ]) {
    await using host = new CodexHost({ clientInfo, ...options });
    const exits = record(host, 'exit');
    expect(await failure(host.start())).toMatchObject({ code: 'LAUNCH_FAILED', message: expect.stringMatching(words) });
    expect(exits).toEqual([]);
  }
});

test('a Codex older than 0.149.1 is refused', async () => {
  const { host } = fake(
    (server) => void (server.handlers.initialize = () => ({ userAgent: 'codex-host-tests/0.99.0 (x)' })),
  );
  expect(await failure(host.start())).toMatchObject({
    code: 'UNSUPPORTED_VERSION',
    message: expect.stringMatching(/0\.99\.0.*0\.149\.1/),
    exit: { treeEmpty: true },
  });
});

test.each([
  [undefined, /options/],
  [{}, /clientInfo/],
  [{ clientInfo: { name: 'a\nb', version: '1' } }, /clientInfo\.name/],
  [{ clientInfo, graceMs: -1 }, /graceMs.*-1/],
  [{ clientInfo, graceMs: Infinity }, /graceMs/],
  [{ clientInfo, idleMs: NaN }, /idleMs.*NaN/],
  [{ clientInfo, requestTimeoutMs: '5' }, /requestTimeoutMs.*"5"/],
  [{ clientInfo, maxMessageBytes: 2 ** 30 }, /maxMessageBytes/],
  [{ clientInfo, stderrMaxBytes: 1.5 }, /stderrMaxBytes/],
  [{ clientInfo, launch: 'wrapper' }, /launch.*'node-wrapper'.*"wrapper"/],
  [{ clientInfo, env: { PORT: 80 } }, /env\.PORT/],
  [{ clientInfo, requireLogin: true }, /requireLogin/],
  [{ clientInfo, gracems: 1 }, /gracems.*graceMs/],
])('the constructor refuses %j', (options, words) => {
  const expected = { code: 'INVALID_ARGUMENT', message: expect.stringMatching(words) };
  expect(() => new CodexHost(options)).toThrow(expect.objectContaining(expected));
});
