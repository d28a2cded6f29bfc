import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { command, failed, startCommand } from '../support/command.js';
import { PINNED, real, vendorOf } from '../support/real.js';
import { signedIn } from '../support/signed-in.js';

const MODES = ['read-only', 'ask-for-approval', 'approve-for-me', 'danger-full-access'];
const ENDINGS = ['narrowing', 'close', 'app killed', 'server killed', 'guardian killed'];
const codex = join(vendorOf(PINNED), 'bin/codex');

async function withoutLogin() {
  const world = await real();
  const { url } = world.stub;
  const config = `openai_base_url = "${url}/v1"\nchatgpt_base_url = "${url}"\nanalytics.enabled = false
    features = { plugins = false, remote_plugin = false, apps = false }`;
  writeFileSync(join(world.home, 'config.toml'), config);
  return world;
}

function script(folder, text) {
  writeFileSync(join(folder, 'wrapper'), text, { mode: 0o755 });
  return join(folder, 'wrapper');
}

test("doctor passes without an account, and leaves the user's model and history alone", async () => {
  const { home, base, stub } = await withoutLogin();
  const { ended } = startCommand(['doctor', '--json', '--codex-home', home], { env: { ...process.env, HOME: base } });
  const result = await ended;
  const { checks, versions } = result.json();
  expect([result.status, failed(result), versions.codex]).toEqual([0, {}, PINNED]);
  expect(checks.filter(({ skipped }) => !skipped).map(({ name }) => name)).toEqual(
    ['addon', 'handshake', 'config', 'login', 'sandbox', 'stop', MODES, 'approvals', ENDINGS].flat(),
  );
  expect(checks.filter(({ note }) => note)).toMatchObject([{ name: 'login' }]);
  expect([result.stdout.includes(base), checks[1].detail]).toEqual([false, expect.stringContaining('~/home')]);
  expect([stub.requests.filter(({ body }) => body?.input), readdirSync(home).includes('sessions')]).toEqual([
    [],
    false,
  ]);
});

test('doctor gives a remedy for a missing Codex, a required login and a sandbox that cannot start', async () => {
  const { home, base } = await withoutLogin();
  const doctor = (path) => command('doctor', '--json', '--require-login', '--codex-path', path, '--codex-home', home);
  expect(failed(await doctor(join(base, 'none'))).handshake).toContain('Give the path');

  const confine = `${vendorOf(PINNED)}/codex-resources/bwrap --dev-bind / / --unshare-user --disable-userns`;
  const result = await doctor(script(base, `#!/bin/sh\nexec ${confine} ${codex} "$@"`));
  const noSandbox = ['sandbox', ...MODES.slice(0, 3)].map((name) => [name, expect.stringContaining('user namespaces')]);
  expect([result.status, failed(result)]).toEqual([
    1,
    { login: expect.stringContaining('codex login'), ...Object.fromEntries(noSandbox) },
  ]);
});

test('doctor fails for a Codex whose processes nothing holds, and for a login that cannot be confirmed', async () => {
  const { home, base, service } = await signedIn();
  service.close();
  // As one in a container would, this Codex runs outside the tree.
  const outside = createServer({ allowHalfOpen: true }, async (socket) => {
    const [env] = await once(
      socket.on('error', () => {}),
      'data',
    );
    const child = spawn(codex, ['app-server'], { env: JSON.parse(env), stdio: ['pipe', 'pipe', 'ignore'] });
    onTestFinished(() => void child.kill('SIGKILL'));
    socket.write('\n');
    socket.on('close', () => child.stdin.end()).pipe(child.stdin.on('error', () => {}));
    child.stdout.pipe(socket);
  });
  await once(outside.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void outside.close());
  const relay = `#!${process.execPath}
    const socket = require('net').connect(${outside.address().port}, '127.0.0.1').on('close', () => process.exit());
    socket.write(JSON.stringify(process.env));
    socket.once('data', () => process.stdin.pipe(socket).pipe(process.stdout));`;
  const result = await command('doctor', '--json', '--codex-path', script(base, relay), '--codex-home', home);
  expect(failed(result)).toEqual({
    login: expect.stringContaining('network'),
    ...Object.fromEntries(ENDINGS.map((name) => [name, expect.stringMatching(/left running: .*daemon/)])),
  });
});

test("doctor's report has no secret, although Codex's error does", async () => {
  const { home, base } = await real();
  const [token, key] = ['hunter2-of-the-proxy', `sk-proj-${'aB3'.repeat(16)}`];
  const talker = script(base, `#!/bin/sh\necho "refused $MY_SERVICE_TOKEN and ${key}" >&2; exit 1`);
  const args = ['doctor', '--json', '--codex-path', talker, '--codex-home', home];
  const result = await startCommand(args, { env: { ...process.env, MY_SERVICE_TOKEN: token } }).ended;
  expect(failed(result).handshake).toMatch(/refused \[hidden] and \S*\[hidden]/);
  expect([token, key].filter((secret) => result.stdout.includes(secret))).toEqual([]);
});

test('an interrupted doctor shows what it has found, quotes nothing of a broken config.toml, and leaves no folder', async () => {
  const { home, base } = await real({ config: { tables: '[mcp_servers.x]\ncommand = "true"\nenv = "plain-value"' } });
  const homes = join(base, 'homes');
  const logging = script(base, `#!/bin/sh\necho "$CODEX_HOME" >>${homes}\nexec ${codex} "$@"`);
  const { child, ended } = startCommand(['doctor', '--json', '--codex-path', logging, '--codex-home', home]);
  const throwaways = () => (existsSync(homes) ? readFileSync(homes, 'utf8').trim().split('\n').slice(1) : []);
  // The second is the first of the endings.
  await expect.poll(() => throwaways().length, { timeout: 40_000 }).toBeGreaterThan(1);
  child.kill('SIGINT');
  const result = await ended;
  expect([result.status, failed(result)]).toEqual([1, { config: expect.stringContaining('string "[hidden]"') }]);
  expect(result.json().checks.at(-1)).toMatchObject({ ok: false, detail: 'Interrupted.' });
  expect(throwaways().filter((folder) => existsSync(dirname(folder)))).toEqual([]);
});
