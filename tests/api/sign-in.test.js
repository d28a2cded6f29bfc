import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { deferred, failure, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { signsIn } from '../support/sign-in.js';
import { real } from '../support/real.js';
import { scratch } from '../support/scratch.js';

const finish = (server, outcome) => server.finishLogin(outcome);

test('threads need a login, and signIn() gets one however long the user takes', async () => {
  const { host, start, inServer } = fake(signsIn, { idleMs: 100, requireLogin: 'chatgpt' });
  expect(await failure(start())).toMatchObject({
    code: 'LOGIN_REQUIRED',
    message: expect.stringContaining('signIn()'),
  });
  await host.start();
  const exits = record(host, 'exit');
  const open = vi.fn(() => inServer((server) => void setTimeout(() => server.finishLogin({ success: true }), 600)));
  expect(await host.signIn({ open })).toMatchObject({ account: { type: 'chatgpt' } });
  expect(open).toHaveBeenCalledExactlyOnceWith('https://example.test/login');
  await start();
  expect(exits).toEqual([]);
});

test('a refused sign-in says why, and that of another login is ignored', async () => {
  const { host, inServer } = fake(signsIn);
  async function open() {
    await inServer(finish, { loginId: 'other', success: true });
    await inServer(finish, { success: false, error: 'access denied' });
  }
  expect(await failure(host.signIn({ open }))).toMatchObject({
    code: 'LOGIN_REQUIRED',
    message: expect.stringContaining('access denied'),
  });
});

test('an abort, or a browser that will not open, cancels the login', async () => {
  const { host, received } = fake(signsIn);
  const controller = new AbortController();
  expect((await failure(host.signIn({ open: () => controller.abort(), signal: controller.signal }))).name).toBe(
    'AbortError',
  );
  expect((await failure(host.signIn({ open: () => Promise.reject(new Error('no browser')) }))).message).toContain(
    'no browser',
  );
  await expect
    .poll(() => received('account/login/cancel').map(({ params }) => params.loginId))
    .toEqual(['login-1', 'login-2']);
});

test('a server exit rejects a sign-in', async () => {
  const { host } = fake(signsIn);
  const opened = deferred();
  const signingIn = failure(host.signIn({ open: opened.resolve }));
  await opened.promise;
  process.kill((await host.start()).pid, 'SIGKILL');
  expect((await signingIn).code).toBe('SERVER_EXITED');
});

test('on the real server, requireLogin refuses no login and an API key alike', async () => {
  const { host, start } = await real({ requireLogin: 'chatgpt' });
  expect((await failure(start())).code).toBe('LOGIN_REQUIRED');
  await host.request('account/login/start', { type: 'apiKey', apiKey: 'not-a-key' });
  expect((await failure(start())).code).toBe('LOGIN_REQUIRED');
});

test('after LOGIN_REQUIRED, a login that the user has put in the keyring is found', async () => {
  const keyring = join(scratch().base, 'keyring');
  const readsKeyringAtStart = (server, file) => {
    const account = server.require('node:fs').existsSync(file) ? { type: 'chatgpt' } : null;
    server.handlers['account/read'] = () => ({ account, requiresOpenaiAuth: true });
    server.handlers['config/read'] = () => ({ config: { cli_auth_credentials_store: 'keyring' } });
  };
  const { start } = fake(readsKeyringAtStart, { data: keyring });
  expect((await failure(start())).code).toBe('LOGIN_REQUIRED');
  writeFileSync(keyring, '');
  await start();
});
