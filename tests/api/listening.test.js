// The core sends JavaScript only the notifications that somebody listens to. Whoever begins to listen must not notice.
import { setImmediate } from 'node:timers/promises';
import { pause, reasoning, text } from 'codex-host/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { blockThread, collect, deferred, next, reach, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { real } from '../support/real.js';

const textOf = (notifications) => notifications.map(({ params }) => params.delta ?? '').join('');
const shownText = ({ items }) => items.find(({ type }) => type === 'agentMessage')?.text ?? '';

/** Tells whether a batch from the core has held some text. The scripted model parses its requests as JSON too. */
function watchBatches() {
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  return (words) => parse.mock.calls.some(([json]) => /^\[(\{"type"|\d)/.test(json) && json.includes(words));
}

/** A turn whose server writes a numbered word every few milliseconds, until there are this many. */
async function countingTurn(count) {
  const world = fake(
    (server, count) => {
      server.onTurn = async (turn) => {
        await server.notify('item/started', { ...turn, item: { type: 'agentMessage', id: 'message', text: '' } });
        for (let serial = 0; serial < count; serial++) {
          await new Promise((resolve) => setTimeout(resolve, 3));
          await server.delta(turn, `${serial} `);
        }
      };
    },
    { data: count },
  );
  const thread = await world.start();
  await setImmediate();
  const whole = Array.from({ length: count }, (_, serial) => `${serial} `).join('');
  return { ...world, thread, whole, turn: await thread.startTurn('count') };
}

test('what nobody listens to does not reach JavaScript, and an iterator that begins late still gets all of it', async () => {
  const { start, stub } = await real();
  const hasCrossed = watchBatches();
  const thread = await start();
  const say = async (thought, follow) => {
    stub.push([reasoning([thought]), text('Done.')]);
    const turn = await thread.startTurn('go');
    await Promise.all([turn.result, follow?.(turn)]);
    return turn;
  };
  const unheard = await say('unheard thought');
  expect(hasCrossed('unheard thought')).toBe(false);
  expect(textOf(await collect(unheard))).toBe('unheard thoughtDone.');

  const listener = () => {};
  thread.on('notification', listener);
  await say('listened thought');
  thread.off('notification', listener);
  await say('dropped thought');
  expect(['listened thought', 'dropped thought'].map(hasCrossed)).toEqual([true, false]);
});

test('leaving a loop ends the listening', async () => {
  const { start, stub } = await real();
  const [hasCrossed, left] = [watchBatches(), deferred()];
  stub.push([reasoning(['first thought']), pause(left.promise), reasoning(['second thought']), text('Done.')]);
  const turn = await (await start()).startTurn('go');
  await reach(turn, ({ params }) => params.delta === 'first thought');
  left.resolve();
  expect((await turn.result).text).toBe('Done.');
  expect(['first thought', 'second thought'].map(hasCrossed)).toEqual([true, false]);
});

test('a snapshot is up to date although nobody listens, and a later listener hears only what is new', async () => {
  const { thread, whole, inServer } = await countingTurn(20);
  await expect.poll(() => shownText(thread.snapshot())).toBe(whole);
  const heard = record(thread, 'notification');
  await inServer((server) => server.delta(server.turn, 'new'));
  expect(heard.map(({ params }) => params.delta)).toEqual(['new']);
});

test('nothing is lost between a snapshot and a listener in the same tick, however long that takes', async () => {
  const { thread, whole } = await countingTurn(100);
  await expect.poll(() => shownText(thread.snapshot())).not.toBe('');
  await setImmediate();
  const before = shownText(thread.snapshot());
  blockThread(100);
  const heard = record(thread, 'notification');
  await expect.poll(() => before + textOf(heard)).toBe(whole);
});

test('nor between an event and a listener that is added some microtasks later', async () => {
  const { thread, whole } = await countingTurn(20);
  await Promise.resolve();
  blockThread(200);
  const [before, heard] = [shownText(thread.snapshot()), record(thread, 'notification')];
  await expect.poll(() => before + textOf(heard)).toBe(whole);
  expect(textOf(heard)).toContain('19 ');
});

test('nor between a call and a listener', async () => {
  const { host, inServer } = fake();
  await host.start();
  await setImmediate();
  inServer((server) => server.notify('caused', {}).then(() => server.NEVER)).catch(() => {});
  blockThread(200);
  expect((await next(host, 'notification')).method).toBe('caused');
});

test("a listener that the 'turn' event adds hears the whole turn", async () => {
  const { start, stub } = await real();
  stub.push(text(['a', 'b']));
  const thread = await start();
  await setImmediate();
  let heard;
  thread.on('turn', () => (heard = record(thread, 'notification')));
  const starting = thread.startTurn('go');
  blockThread(200);
  const turn = await starting;
  const own = await collect(turn);
  expect(heard.filter(({ seq }) => own.some((other) => other.seq === seq))).toEqual(own);
});

test('a flood that nobody listens to holds nothing up', async () => {
  const { start } = fake((server) => {
    server.onTurn = async (turn) => {
      for (let sent = 0; sent < 2000; sent++) await server.notify('bulk', { ...turn, filler: 'x'.repeat(5000) });
      server.complete(turn);
    };
  });
  const thread = await start();
  await setImmediate();
  const turn = await thread.startTurn('go');
  expect((await turn.result).status).toBe('completed');
  expect(await collect(turn)).toHaveLength(2002);
});

test('a listener that removes and adds itself for each notification leaves the app its turn in a flood', async () => {
  const { host, inServer } = fake();
  let [count, inOneTurn, most] = [0, 0, 0];
  const listener = () => {
    if (inOneTurn++ === 0) void setImmediate().then(() => (inOneTurn = 0));
    [count, most] = [count + 1, Math.max(most, inOneTurn)];
    host.off('notification', listener).on('notification', listener);
    blockThread(0.2);
  };
  host.on('notification', listener);
  await inServer((server) =>
    server.write(`${JSON.stringify({ method: 'bulk', params: { filler: 'x'.repeat(1000) } })}\n`.repeat(2000)),
  );
  expect(count).toBe(2000);
  expect(most).toBeLessThan(500);
});

test('deltas of many items that take turns reach each reader as they were sent, as its own copy', async () => {
  const { start, inServer } = fake();
  const thread = await start();
  const turn = await thread.startTurn('go');
  const [heard, first, second] = [record(thread, 'notification'), collect(turn), collect(turn)];
  const sent = await inServer(async (server) => {
    const messages = Array.from({ length: 6000 }, (_, serial) => ({
      method: 'item/agentMessage/delta',
      params: { ...server.turn, itemId: `m${(serial % 2) + Math.floor(serial / 4) * 2}`, delta: `${serial}"汉\n` },
      ...(serial % 7 && { emittedAtMs: serial }),
    }));
    for (const message of messages) await server.send(message);
    return server.complete(server.turn).then(() => messages);
  });
  const readers = [heard, await first, await second, await collect(turn)].map((all) => all.slice(-6001, -1));
  const expected = sent.map((message, serial) => ({ ...message, seq: readers[0][0].seq + serial }));
  for (const got of readers) expect(got).toStrictEqual(expected);
  expect(new Set(readers.flat().map(({ params }) => params)).size).toBe(4 * 6000);
});

test('an iterator answers overlapping calls in order, and return() ends one that waits', async () => {
  const { start, inServer } = fake();
  const turn = await (await start()).startTurn('go');
  const iterator = turn[Symbol.asyncIterator]();
  const calls = Array.from({ length: 4 }, () => iterator.next());
  await inServer((server) => Promise.all(['one', 'two'].map((method) => server.notify(method, server.turn))));
  await calls[2];
  await iterator.return();
  const results = await Promise.all([...calls, iterator.next()]);
  expect(results.map(({ value, done }) => done || value.method)).toEqual(['turn/started', 'one', 'two', true, true]);
});

test('large replies that come together each reach their own call', async () => {
  const { inServer } = fake();
  const texts = ['a"', 'é', 'b', '汉', 'c'].map((part) => part.repeat(200_000));
  expect(await Promise.all(texts.map((text) => inServer((_, text) => text, text)))).toEqual(texts);
});
