import { expect, test } from 'vitest';
import { failure } from '../support/events.js';
import { ASK, VERSIONS } from '../support/real.js';
import { signedIn } from '../support/signed-in.js';

test.each(VERSIONS)('on %s, a conversation opens without a network', async (version) => {
  const { host, service, cwd, run } = await signedIn(version);
  expect((await host.account()).account).toMatchObject({ type: 'chatgpt', email: 'user@example.test' });
  await host.stop();
  const thread = await host.startThread({ cwd });
  await run(thread);
  await thread.release();
  await host.stop();

  service.close();
  expect(await host.account()).toMatchObject({ account: { type: 'chatgpt' }, requiresOpenaiAuth: true });
  expect((await host.resumeThread(thread.binding, { mode: ASK })).id).toBe(thread.id);
});

test.each([
  ['was revoked', { status: 401 }],
  ['has lost its workspace', { workspaces: [] }],
])('a login that %s counts as none', async (_, change) => {
  const { host, service, cwd } = await signedIn();
  Object.assign(service.state, change);
  expect(await host.account()).toMatchObject({ account: null, requiresOpenaiAuth: true });
  expect(await failure(host.startThread({ cwd }))).toMatchObject({
    code: 'LOGIN_REQUIRED',
    message: expect.stringContaining('signIn()'),
  });
});
