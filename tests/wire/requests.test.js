import { expect, test } from 'vitest';
import { failure } from '../support/events.js';
import { fake } from '../support/fake.js';
import { real } from '../support/real.js';

test('account(), models() and request() work on the real server', async () => {
  const { host } = await real();
  expect(await host.account()).toMatchObject({ account: null, requiresOpenaiAuth: false });
  expect((await host.models()).map(({ id }) => id)).toContain('gpt-5.5');
  expect(await host.request('configRequirements/read')).toMatchObject({ requirements: null });
  expect(await host.request('configRequirements/read', {})).toMatchObject({ requirements: null });
  expect(await failure(host.request('thread/read', { threadId: 'nonsense' }))).toMatchObject({
    code: 'SERVER_ERROR',
    rpc: { code: -32600, message: expect.any(String) },
  });
});

test('models() reads every page, and gives up on a cursor that goes nowhere', async () => {
  const { host, inServer } = fake((server) => {
    server.handlers['model/list'] = ({ cursor = '0' }) => ({
      data: [cursor],
      nextCursor: cursor < 2 ? `${+cursor + 1}` : null,
    });
  });
  expect(await host.models()).toEqual(['0', '1', '2']);
  await inServer((server) => void (server.handlers['model/list'] = () => ({ data: [], nextCursor: 'same' })));
  expect((await failure(host.models())).code).toBe('SERVER_ERROR');
});

test('a request can time out or be aborted without harm to the server', async () => {
  const { host, received } = fake((server) => void (server.handlers['model/list'] = () => server.NEVER));
  const { pid } = await host.start();
  expect((await failure(host.request('model/list', {}, { timeoutMs: 50 }))).code).toBe('TIMEOUT');

  const controller = new AbortController();
  const aborted = failure(host.request('model/list', {}, { signal: controller.signal }));
  await expect.poll(() => received('model/list')).toHaveLength(2);
  controller.abort(new Error('changed my mind'));
  expect(await aborted).toBe(controller.signal.reason);
  expect(await failure(host.request('model/list', {}, { signal: controller.signal }))).toBe(controller.signal.reason);
  expect([(await host.start()).pid, received('model/list').length]).toEqual([pid, 2]);
});

test('what cannot be sent is refused at once', async () => {
  const { host } = fake();
  const circular = {};
  circular.self = circular;
  for (const args of [[5], ['model/list', circular], ['model/list', {}, { timeout: 1 }]]) {
    expect((await failure(host.request(...args))).code).toBe('INVALID_ARGUMENT');
  }
  expect((await host.inspect()).state).toBe('idle');
});
