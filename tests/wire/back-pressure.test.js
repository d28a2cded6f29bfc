import { expect, test } from 'vitest';
import { blockThread, collect, failure } from '../support/events.js';
import { fake } from '../support/fake.js';
import { real } from '../support/real.js';

test('a stalled iterator fails alone, under a million deltas', async () => {
  const { host, start } = fake((server) => {
    server.onTurn = async (turn, prompt) => {
      if (prompt === 'flood') {
        server.notify('item/started', { ...turn, item: { type: 'agentMessage', id: 'message', text: '' } });
        const params = { ...turn, itemId: 'message', delta: 'x'.repeat(600) };
        const thousand = `${JSON.stringify({ method: 'item/agentMessage/delta', params })}\n`.repeat(1000);
        for (let sent = 0; sent < 1000; sent++) await server.write(thousand);
      }
      server.complete(turn);
    };
  });
  const [flooded, other] = [await start(), await start()];
  let [characters, largestSnapshot] = [0, 0];
  flooded.on('notification', ({ params }) => {
    characters += params.delta?.length ?? 0;
    largestSnapshot = Math.max(largestSnapshot, flooded.snapshot().items[0]?.text.length ?? 0);
  });
  const before = process.resourceUsage().maxRSS;
  const turn = await flooded.startTurn('flood');
  const stalled = turn[Symbol.asyncIterator]();
  await stalled.next();
  const keepingUp = (async () => {
    let length = 0;
    for await (const { params } of turn) length += params.delta?.length ?? 0;
    return length;
  })();

  expect((await (await other.startTurn('hi')).result).status).toBe('completed');
  expect((await turn.result).status).toBe('completed');
  expect([characters, await keepingUp]).toEqual([600e6, 600e6]);
  expect((await failure(stalled.next())).code).toBe('CONSUMER_TOO_SLOW');
  expect((await failure(collect(turn))).code).toBe('CONSUMER_TOO_SLOW');
  expect(largestSnapshot).toBeLessThanOrEqual(32 << 20);
  expect((process.resourceUsage().maxRSS - before) / 1024).toBeLessThan(400);
  expect((await host.close()).treeEmpty).toBe(true);
});

test('one message above the limit still reaches an iterator', async () => {
  const { start } = fake((server) => {
    server.onTurn = async (turn) => {
      await server.notify('huge', { ...turn, filler: 'x'.repeat(40 << 20) });
      server.complete(turn);
    };
  });
  const notifications = await collect(await (await start()).startTurn('hi'));
  expect(notifications.map(({ method }) => method)).toEqual(['turn/started', 'huge', 'turn/completed']);
});

test('while the app is busy, reading and deadlines both pause, and nothing is lost', async () => {
  const { host, inServer } = fake(undefined, { requestTimeoutMs: 1500 });
  await host.start();
  let count = 0;
  host.on('notification', () => count++ === 0 && blockThread(3000));
  const took = await inServer(async (server) => {
    const start = Date.now();
    for (let sent = 0; sent < 200; sent++) await server.notify('bulk', { filler: 'x'.repeat(100_000) });
    return Date.now() - start;
  });
  expect(count).toBe(200);
  expect(took).toBeGreaterThan(2500);
});

test('close() gets through an endless flood', async () => {
  const { host, start } = fake((server) => {
    server.onEof = () => {};
    server.onTurn = async (turn) => {
      for (;;) await server.notify('flood', { ...turn, filler: 'x'.repeat(10_000) });
    };
  });
  const turn = await (await start()).startTurn('hi');
  expect((await host.close()).treeEmpty).toBe(true);
  expect((await failure(turn.result)).code).toBe('CLOSED');
});

test('the real server answers all of a burst of 3000 requests', async () => {
  const { host } = await real();
  const replies = await Promise.all(Array.from({ length: 3000 }, () => host.request('thread/loaded/list')));
  expect(replies.filter(({ data }) => Array.isArray(data))).toHaveLength(3000);
});

test('64 requests are in flight at most, and interrupts and approval replies pass the rest', async () => {
  const { host, start, received, replies, inServer } = fake(
    (server) => void (server.handlers['model/list'] = () => server.NEVER),
  );
  const turn = await (await start({ onApproval: 'defer' })).startTurn('hi');
  await inServer((server) => server.askApproval(0));
  for (let sent = 0; sent < 200; sent++) host.request('model/list').catch(() => {});
  await expect.poll(() => received('model/list')).toHaveLength(64);

  host.answerApproval(host.pendingApprovals()[0].id, 'accept');
  await turn.interrupt();
  expect((await turn.result).status).toBe('interrupted');
  expect(replies()).toEqual([{ id: 0, result: { decision: 'accept' } }]);
  expect(received('model/list')).toHaveLength(64);
});

test('requests without a deadline do not starve the others', async () => {
  const { host } = fake((server) => void (server.handlers['model/list'] = () => server.NEVER));
  for (let sent = 0; sent < 200; sent++) host.request('model/list', {}, { timeoutMs: Infinity }).catch(() => {});
  expect(await host.account()).toMatchObject({ account: null });
});

test('listeners, live iterators and late ones all get each delta of a long stream as it was sent', async () => {
  const { start, inServer } = fake((server) => void (server.onTurn = (turn) => void (server.turn = turn)));
  const thread = await start();
  const turn = await thread.startTurn('hi');
  const [heard, sent, live] = [[], [], collect(turn)];
  thread.on('notification', (notification) => heard.push(notification));
  const item = { type: 'reasoning', id: 'thought', summary: [] };
  await inServer((server, item) => server.notify('item/started', { ...server.turn, item }), item);
  for (let serial = 0; serial < 300; serial++) {
    const params = { itemId: 'thought', delta: `${serial}"汉\n`, summaryIndex: Number(serial >= 200), later: [1] };
    const message = { method: 'item/reasoning/summaryTextDelta', params, ...(serial < 280 && { emittedAtMs: serial }) };
    // A reply between two deltas keeps them from being joined.
    sent.push(
      await inServer(async (server, message) => {
        Object.assign(message.params, server.turn);
        await server.write(`${JSON.stringify(message)}\n`);
        return message;
      }, message),
    );
  }
  const textOf = (messages) => messages.map(({ params }) => params.delta).join('');
  expect(thread.snapshot().items[0].summary).toEqual([textOf(sent.slice(0, 200)), textOf(sent.slice(200))]);
  await inServer((server) => server.complete(server.turn));

  const deltas = (notifications) => notifications.filter(({ params }) => params.delta);
  const firstSeq = deltas(heard)[0].seq;
  const expected = sent.map((message, serial) => ({ ...message, seq: firstSeq + serial }));
  for (const got of [heard, await live, await collect(turn)]) expect(deltas(got)).toStrictEqual(expected);
});
