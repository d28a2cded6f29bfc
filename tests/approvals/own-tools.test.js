import { expect, test, vi } from 'vitest';
import { deferred, failure, nextPrompt } from '../support/events.js';
import { fake } from '../support/fake.js';

const params = { threadId: 'session', itemId: 'call', command: 'deploy' };
const amendment = { acceptWithExecpolicyAmendment: { execpolicy_amendment: ['deploy'] } };

test('an own tool shares the list of prompts, and needs no server', async () => {
  const { host } = fake();
  const result = host.requestApproval({
    params: { ...params, proposedExecpolicyAmendment: ['deploy'] },
    onApproval: 'defer',
  });
  const prompt = await nextPrompt(host);
  expect(prompt).toMatchObject({ kind: 'command', command: 'deploy', decisions: ['accept', amendment, 'cancel'] });
  host.answerApproval(prompt.id, 'accept');
  expect(await result).toEqual({ decision: 'accept', source: 'answerer' });
  expect(await host.requestApproval({ params })).toMatchObject({ decision: 'decline' });
  expect((await host.inspect()).state).toBe('idle');
});

test('wide integers stay exact, and overflowing or rounded ones are refused', async () => {
  const { host } = fake();
  const onApproval = vi.fn(() => 'accept');
  const raw = (fields) => ({ rawJson: `{"threadId":"t","itemId":"i",${fields}}`, onApproval });
  const depth = (value) => `"additionalPermissions":{"fileSystem":{"globScanMaxDepth":${value}}}`;
  await host.requestApproval(raw(depth('18446744073709551615')));
  await host.requestApproval({ params: { ...params, startedAtMs: 2n ** 63n - 1n }, onApproval });
  for (const options of [
    raw(depth('18446744073709551616')),
    raw('"startedAtMs":9223372036854775808'),
    raw('"command":5'),
    { rawJson: '{' },
    { params: { ...params, startedAtMs: 2 ** 60 } },
    { params: { command: 'no ids' } },
  ]) {
    expect((await failure(host.requestApproval(options))).code).toBe('INVALID_ARGUMENT');
  }
  expect(onApproval.mock.calls.map(([{ rawJson }]) => rawJson.match(/\d{10,}/)[0])).toEqual([
    '18446744073709551615',
    '9223372036854775807',
  ]);
});

test('the cache answers only when it has all the keys, while it is open, and never for the network', async () => {
  const { host } = fake();
  const cache = host.createApprovalCache();
  const ask = (cacheKeys, decision, more) =>
    host.requestApproval({ params, cache, cacheKeys, onApproval: () => decision, ...more });
  await ask(['once'], 'accept');
  await ask(['a', 'b'], 'acceptForSession');
  await ask([], 'acceptForSession');
  expect(await ask(['b'], 'decline')).toEqual({ decision: 'acceptForSession', source: 'cache' });
  for (const keys of [['once'], ['a', 'c'], []]) expect((await ask(keys, 'decline')).decision).toBe('decline');
  expect((await ask(['a'], 'decline', { cache: host.createApprovalCache() })).decision).toBe('decline');

  const network = { params: { ...params, networkApprovalContext: { host: 'h', protocol: 'https' } } };
  expect((await failure(ask(['a'], 'accept', network))).message).toContain('network');
  expect((await failure(ask(['a'], 'accept', { cache: fake().host.createApprovalCache() }))).message).toContain(
    'this host',
  );
  cache.close();
  expect((await failure(ask(['a'], 'accept'))).message).toContain('closed');
});

test('an amendment is stored before the tool is released, and closing waits for it', async () => {
  const { host } = fake();
  const [storing, stored, order] = [deferred(), deferred(), []];
  const persistAmendment = (prefix) => (storing.resolve(prefix), stored.promise);
  const result = host
    .requestApproval({ params, onApproval: () => amendment, persistAmendment })
    .finally(() => order.push('released'));
  expect(await storing.promise).toEqual(['deploy']);
  const closed = host.close().finally(() => order.push('closed'));
  await host.inspect();
  order.push('stored');
  stored.resolve();
  expect(await result).toEqual({ decision: amendment, source: 'answerer' });
  await closed;
  expect(order).toEqual(['stored', 'released', 'closed']);
});

test('an amendment that cannot be stored approves once', async () => {
  const { host } = fake();
  const persistAmendment = () => Promise.reject(new Error('disk full'));
  const result = await host.requestApproval({ params, onApproval: () => amendment, persistAmendment });
  expect(result).toEqual({ decision: 'accept', source: 'answerer', amendmentError: 'disk full' });
});

test.each(['abort', 'supersession', 'close'])('%s withdraws it', async (how) => {
  const { host } = fake();
  const controller = new AbortController();
  const result = host.requestApproval({ params, onApproval: 'defer', signal: controller.signal });
  const { id } = await nextPrompt(host);
  if (how === 'abort') controller.abort();
  else await (how === 'close' ? host.close() : host.requestApproval({ params }));
  expect(await result).toEqual({ decision: 'cancel', source: 'withdrawn' });
  expect(host.answerApproval(id, 'accept')).toBe(false);
});
