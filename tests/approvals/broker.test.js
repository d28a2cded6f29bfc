import { expect, test, vi } from 'vitest';
import { deferred, nextPrompt } from '../support/events.js';
import { fake } from '../support/fake.js';

async function inTurn(onApproval) {
  const world = fake();
  const thread = await world.start({ onApproval });
  const turn = await thread.startTurn('hi');
  const ask = (id, params) =>
    world.inServer((server, [id, params]) => server.askApproval(id, params), [id, params ?? {}]);
  const decisions = async () => (
    await world.inServer(),
    world.replies().map(({ id, result }) => [id, result.decision])
  );
  return { ...world, thread, turn, ask, decisions };
}

const circular = {};
circular.self = circular;

test.each([
  ['absent', undefined],
  ['an empty chain', []],
  ['passing', () => undefined],
  ['throwing', [() => JSON.parse('{'), () => 'accept']],
  ['rejecting', () => Promise.reject(null)],
  ['returning null', [() => null, () => 'accept']],
  ['returning true', () => true],
  ['misspelling', () => 'Accept'],
  ['returning a wrapped decision', () => ({ decision: 'accept' })],
  ['returning an empty amendment', () => ({ acceptWithExecpolicyAmendment: { execpolicy_amendment: [] } })],
  ['returning what is no JSON', () => circular],
])('an answerer that is %s gives exactly one decline', async (_, onApproval) => {
  const { ask, decisions, host } = await inTurn(onApproval);
  await ask(0);
  expect(await decisions()).toEqual([[0, 'decline']]);
  expect(host.pendingApprovals()).toEqual([]);
});

test('the chain is asked in order until one decides, and any valid decision is taken', async () => {
  const network = {
    applyNetworkPolicyAmendment: { network_policy_amendment: { host: 'example.test', action: 'deny' } },
  };
  const [first, second, third] = [vi.fn(), vi.fn(async () => network), vi.fn()];
  const { ask, decisions } = await inTurn([first, second, third]);
  await ask('text-id', { availableDecisions: [], kind: 'writeStdin' });
  expect(await decisions()).toEqual([['text-id', network]]);
  expect(first.mock.lastCall[0]).toMatchObject({ kind: 'stdin', decisions: [], mode: 'ask-for-approval' });
  expect(third).not.toHaveBeenCalled();
});

test('a slow answerer stalls no other prompt', async () => {
  const slow = deferred();
  const { ask, decisions } = await inTurn(({ command }) => (command === 'slow' ? slow.promise : 'accept'));
  await ask(0, { command: 'slow' });
  await ask(1);
  expect(await decisions()).toEqual([[1, 'accept']]);
  slow.resolve('decline');
  await expect.poll(decisions).toEqual([
    [1, 'accept'],
    [0, 'decline'],
  ]);
});

test.each([
  ['an interrupt', ({ turn }) => turn.interrupt(), [[0, 'cancel']]],
  ['release', ({ thread }) => thread.release(), [[0, 'cancel']]],
  ["the turn's end", ({ inServer }) => inServer((server) => server.complete(server.turn)), [[0, 'decline']]],
  ['supersession', ({ ask }) => ask(1, { itemId: 'item-0' }), [[0, 'decline']]],
  ['the same request again', ({ ask }) => ask(0), []],
  [
    'serverRequest/resolved',
    ({ inServer }) => inServer((server) => server.notify('serverRequest/resolved', { ...server.turn, requestId: 0 })),
    [],
  ],
  ['a server exit', ({ host }) => host.stop(), []],
])('%s withdraws a prompt, and its late answer grants nothing', async (_, withdraw, expected) => {
  const [late, requests] = [deferred(), []];
  const world = await inTurn((request) => (requests.push(request) === 1 ? late.promise : new Promise(() => {})));
  await world.ask(0);
  expect(requests[0].signal.aborted).toBe(false);
  await withdraw(world);
  expect(requests[0].signal.aborted).toBe(true);
  expect(world.host.answerApproval(requests[0].id, 'accept')).toBe(false);
  late.resolve('accept');
  expect(await world.decisions()).toEqual(expected);
  expect(new Set(requests.map(({ id }) => id)).size).toBe(requests.length);
});

test('integers beyond 2^53 stay exact in ids and in rawJson', async () => {
  const { host, inServer, lines } = await inTurn('defer');
  await inServer((server) => {
    const params = `{"threadId":"${server.turn.threadId}","itemId":"i","startedAtMs":9223372036854775807}`;
    return server.write(
      `{"id":9007199254740993,"method":"item/commandExecution/requestApproval","params":${params}}\n`,
    );
  });
  const { id, rawJson } = await nextPrompt(host);
  host.answerApproval(id, 'accept');
  await inServer();
  expect(rawJson).toContain('9223372036854775807');
  expect(lines()).toContain('{"id":9007199254740993,"result":{"decision":"accept"}}');
});

test('an unknown request gets an error at once, and the turn goes on', async () => {
  const { inServer, replies, thread, turn } = await inTurn(() => 'accept');
  await inServer((server) => server.send({ id: 4, method: 'item/future/requestApproval', params: server.turn }));
  await inServer();
  expect(replies()).toMatchObject([{ id: 4, error: { code: -32601 } }]);
  expect(thread.activeTurn).toBe(turn);
});

test('prompts beyond the limit are declined', async () => {
  const { host, inServer, decisions } = await inTurn('defer');
  await inServer((server) => Array.from({ length: 1025 }, (_, id) => void server.askApproval(id)));
  expect(await decisions()).toEqual([[1024, 'decline']]);
  expect(host.pendingApprovals()).toHaveLength(1024);
});
