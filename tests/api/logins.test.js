// Each way to sign in, and logins that change under a running host, on the real Codex.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, httpError, pause, text } from 'codex-host/testing';
import { expect, test, vi } from 'vitest';
import { deferred, failure, next, record } from '../support/events.js';
import { idleStopIsHeldOff } from '../support/idle.js';
import { VERSIONS } from '../support/real.js';
import { signedOut } from '../support/signed-in.js';

/** What `codex login --with-api-key` leaves. */
function storeKey(home, key) {
  writeFileSync(join(home, 'auth.json'), JSON.stringify({ auth_mode: 'apikey', OPENAI_API_KEY: key }));
  return key;
}

test('signIn() takes a device code, and a pasted API key', async () => {
  const { host, service, start, run, bearer } = await signedOut();
  const showCode = vi.fn(({ userCode }) => service.consent(userCode));
  expect((await host.signIn({ type: 'chatgptDeviceCode', showCode })).account).toMatchObject({
    email: 'user@example.test',
  });
  expect(showCode.mock.calls).toEqual([
    [{ verificationUrl: `${service.url}/codex/device`, userCode: expect.any(String) }],
  ]);
  const [thread, exits] = [await start(), record(host, 'exit')];
  for (const apiKey of ['', ' \n', 'Bearer sk-1', undefined]) {
    expect((await failure(host.signIn({ type: 'apiKey', apiKey }))).code).toBe('INVALID_ARGUMENT');
  }
  expect((await host.account()).account.type).toBe('chatgpt');
  expect((await host.signIn({ type: 'apiKey', apiKey: ' sk-pasted\r\n' })).account).toEqual({ type: 'apiKey' });
  await run(thread);
  expect([bearer(), exits]).toEqual(['sk-pasted', []]);
});

test("the app's own tokens are refused without onTokenRefresh", async () => {
  const { host, service } = await signedOut();
  const login = { type: 'chatgptAuthTokens', ...service.issueTokens() };
  for (const attempt of [host.signIn(login), host.request('account/login/start', login)].map(failure)) {
    expect(await attempt).toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining('onTokenRefresh'),
    });
  }
});

test("the app's own tokens are renewed after a 401 and for each new server, until it signs out", async () => {
  const onTokenRefresh = vi.fn(() => service.issueTokens());
  const { host, service, start, run, bearer, home } = await signedOut({ onTokenRefresh, idleMs: 500 });
  const latest = () => onTokenRefresh.mock.results.at(-1).value.accessToken;
  await host.request('account/login/start', { type: 'chatgptAuthTokens', ...service.issueTokens() });
  const thread = await start();
  await run(thread, httpError(401));
  expect(bearer()).toBe(latest());
  await next(host, 'exit');
  await Promise.all([host.account(), run(thread), host.models()]);
  expect(bearer()).toBe(latest());
  expect(onTokenRefresh.mock.calls.map(([request]) => request)).toEqual([
    { reason: 'unauthorized', previousAccountId: 'account' },
    { reason: 'newServer', previousAccountId: 'account' },
  ]);
  expect(existsSync(join(home, 'auth.json'))).toBe(false);

  await host.request('account/logout');
  await host.stop();
  expect([(await host.account()).account, onTokenRefresh.mock.calls.length]).toEqual([null, 2]);
});

test('while onTokenRefresh fails, no turn falls back to the login on disk', async () => {
  const onTokenRefresh = vi.fn();
  const { host, service, start, run, home, bearer } = await signedOut({ onTokenRefresh });
  storeKey(home, 'someone-elses');
  await host.signIn({ type: 'chatgptAuthTokens', ...service.issueTokens() });
  const thread = await start();
  await host.stop();
  expect((await failure(thread.startTurn('hi'))).message).toContain('did not return { accessToken');
  onTokenRefresh.mockRejectedValue(new Error('offline'));
  expect(await failure(thread.startTurn('hi'))).toMatchObject({
    code: 'LOGIN_REQUIRED',
    message: expect.stringContaining('offline'),
  });
  expect((await host.account()).account).toBeNull();
  const tokens = service.issueTokens();
  onTokenRefresh.mockResolvedValue(tokens);
  await run(thread);
  expect(bearer()).toBe(tokens.accessToken);
});

test.each(VERSIONS)('on %s, the next call uses what `codex login` or `codex logout` has left', async (version) => {
  const { host, service, start, run, home, bearer } = await signedOut({ version });
  expect((await failure(start())).code).toBe('LOGIN_REQUIRED');
  storeKey(home, 'one');
  const threads = await Promise.all([start(), start()]);
  await run(threads[0]);
  expect(bearer()).toBe('one');
  const token = service.storeLogin();
  await Promise.all(threads.map((thread) => run(thread)));
  expect([bearer(), (await host.account()).account.type]).toEqual([token, 'chatgpt']);
  rmSync(join(home, 'auth.json'));
  expect((await host.account()).account).toBeNull();
  expect((await failure(threads[0].startTurn('hi'))).code).toBe('LOGIN_REQUIRED');
});

/** One thread in a turn that lasts until `finish`, and another that is idle. */
async function besideATurn(world) {
  const [busy, other, asked, gate] = [await world.start(), await world.start(), deferred(), deferred()];
  world.stub.push(() => (asked.resolve(), [pause(gate.promise), text('uncut')]));
  const turn = await busy.startTurn('long');
  await asked.promise;
  return { busy, other, turn, finish: gate.resolve };
}

test('the next turn waits for running turns, since a change of login would cut them', async () => {
  const world = await signedOut({ requestTimeoutMs: 2500 });
  storeKey(world.home, 'one');
  const { other, turn, finish } = await besideATurn(world);
  storeKey(world.home, 'two');
  const warned = () => next(other, 'notification', ({ params }) => params.message?.includes('login has changed'));
  expect(await failure(other.startTurn('hi'))).toMatchObject({
    code: 'TIMEOUT',
    message: expect.stringContaining('running turns'),
  });
  const [waiting, ran] = [warned(), world.run(other)];
  await waiting;
  finish();
  await ran;
  expect([(await turn.result).text, world.bearer()]).toEqual(['uncut', 'two']);
});

test('renewed tokens of the same user hold nothing up, and signing out refuses new turns only', async () => {
  const world = await signedOut();
  world.service.storeLogin();
  const { other, turn, finish } = await besideATurn(world);
  world.service.storeLogin();
  await world.run(other);
  rmSync(join(world.home, 'auth.json'));
  expect((await failure(other.startTurn('hi'))).code).toBe('LOGIN_REQUIRED');
  finish();
  expect((await turn.result).text).toBe('uncut');
});

test('a server that has something to lose takes the new login without a restart', async () => {
  const { host, service, start, run, home, bearer, sleeper } = await signedOut();
  storeKey(home, 'one');
  const [thread, server, exits] = [await start(), sleeper(), record(host, 'exit')];
  await run(thread, exec(server.command, { yield_time_ms: 250 }));
  for (const store of [() => storeKey(home, 'two'), service.storeLogin, service.storeLogin]) {
    const secret = store();
    await run(thread);
    expect(bearer()).toBe(secret);
  }
  storeKey(home, 'three');
  expect(await failure(thread.startTurn('hi'))).toMatchObject({
    code: 'LOGIN_REQUIRED',
    message: expect.stringContaining('stop()'),
  });
  expect([server.isRunning(), exits]).toEqual([true, []]);
  await host.stop();
  await run(thread);
  expect(bearer()).toBe('three');
});

test('a slow onTokenRefresh holds up no release(), and does not undo a sign-out', async () => {
  const [asked, tokens] = [deferred(), deferred()];
  const { host, service, start } = await signedOut({ onTokenRefresh: () => (asked.resolve(), tokens.promise) });
  await host.signIn({ type: 'chatgptAuthTokens', ...service.issueTokens() });
  const thread = await start();
  await host.stop();
  const [refused, account] = [failure(thread.startTurn('hi')), host.account()];
  await asked.promise;
  await thread.release();
  expect((await refused).code).toBe('THREAD_RELEASED');
  await host.request('account/logout');
  tokens.resolve(service.issueTokens());
  expect([(await account).account, (await host.account()).account]).toEqual([null, null]);
});

test('a login that Codex keeps in memory only holds off the idle stop', async () => {
  const { host, start, run, home, bearer } = await signedOut({ idleMs: 150 });
  const file = join(home, 'config.toml');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace('auth_credentials_store = "file"', 'auth_credentials_store = "ephemeral"'),
  );
  await host.signIn({ type: 'apiKey', apiKey: 'in-memory' });
  await idleStopIsHeldOff(host, 150);
  await run(await start());
  expect(bearer()).toBe('in-memory');
});

test('a conversation can still be read after signing out', async () => {
  const { host, start, run } = await signedOut();
  await host.signIn({ type: 'apiKey', apiKey: 'key' });
  const thread = await start();
  await run(thread);
  await host.request('account/logout');
  await host.stop();
  expect((await thread.request('thread/turns/list')).data).toHaveLength(1);
});
