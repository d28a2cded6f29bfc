import { reasoning, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { collect, failure, next, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { real } from '../support/real.js';

test('text with U+2028 and Chinese characters goes both ways unchanged', async () => {
  const { start, stub, modelSaw } = await real();
  const parts = ['一\u2028', '二\u2029"\\', '😀\r\n'];
  stub.push([reasoning(['hm', 'm']), text(parts)]);
  const turn = await (await start()).startTurn('问\u2028题, and half an emoji: \ud83d');
  const notifications = await collect(turn);
  const deltas = notifications.filter(({ method }) => method === 'item/agentMessage/delta');

  expect(deltas.map(({ params }) => params.delta).join('')).toBe(parts.join(''));
  expect((await turn.result).text).toBe(parts.join(''));
  expect([notifications[0].method, notifications.at(-1).method]).toEqual(['turn/started', 'turn/completed']);
  expect(modelSaw()).toContain('问\u2028题, and half an emoji: \ufffd');
});

test('unknown methods, fields and values pass through, and stray lines are skipped', async () => {
  const { host, inServer } = fake((server) => server.write('npm warn something\n\n[1]\n{"level":"info"}\r\n'));
  const notifications = record(host, 'notification');
  const odd = { method: 'future/thing', params: { threadId: 5, deep: [{ a: null }] }, extra: true };
  await inServer((server, message) => server.send(message), odd);
  expect(notifications).toEqual([{ ...odd, seq: 1 }]);
});

test('deltas are joined, but never across a difference', async () => {
  const { start } = fake((server) => {
    server.onTurn = (turn) => {
      const line = (delta, more) =>
        JSON.stringify({ method: 'item/agentMessage/delta', params: { ...turn, delta, ...more } });
      server.write(
        `${[line('a'), line('b'), line('c', { novel: 1 }), line('d', { novel: 1 }), line('e')].join('\n')}\n`,
      );
      server.complete(turn);
    };
  });
  const notifications = await collect(await (await start()).startTurn('hi'));
  expect(notifications.slice(1, -1).map(({ params }) => [params.delta, params.novel])).toEqual([
    ['ab', undefined],
    ['cd', 1],
    ['e', undefined],
  ]);
});

test('lines of 8, 16 and 32 MiB arrive whole from 4 KiB writes', async () => {
  const { host, inServer } = fake();
  for (const mebibytes of [8, 16, 32]) {
    const arrived = next(host, 'notification');
    await inServer(async (server, size) => {
      await server.write('{"method":"big","params":"');
      for (let sent = 0; sent < size; sent += 4096) await server.write('x'.repeat(4096));
      await server.write('"}\n');
    }, mebibytes << 20);
    expect((await arrived).params).toHaveLength(mebibytes << 20);
  }
});

test('a 600 MiB line fails what is pending, in bounded memory', async () => {
  const { host, start, inServer } = fake((server) => void (server.onEof = () => {}), { graceMs: 3000 });
  const turn = await (await start()).startTurn('hi');
  const before = process.resourceUsage().maxRSS;
  const request = inServer(async (server) => {
    await server.write('{"method":"');
    for (let sent = 0; sent < 600; sent++) await server.write('x'.repeat(1 << 20));
    process.exit(0);
  });
  for (const pending of [request, turn.result, collect(turn)].map(failure)) {
    expect(await pending).toMatchObject({ code: 'MESSAGE_TOO_LARGE', exit: { reason: 'failed', treeEmpty: true } });
  }
  expect((process.resourceUsage().maxRSS - before) / 1024).toBeLessThan(250);
  await host.start();
});

test.each([
  ['broken JSON', [...Buffer.from('{"method":"turn/completed",\n')]],
  ['bytes that are not UTF-8', [...Buffer.from('{"method":"'), 0xff, ...Buffer.from('"}\n')]],
])('%s is a fault of the server, and the thread resumes afterwards', async (_, bytes) => {
  const { start, inServer, received } = fake();
  const thread = await start();
  const turn = await thread.startTurn('hi');
  const request = failure(inServer((server, bytes) => server.write(Buffer.from(bytes)), bytes));
  expect(await failure(turn.result)).toMatchObject({ code: 'SERVER_EXITED', exit: { reason: 'failed' } });
  expect((await request).message).toContain('cannot be read');
  await thread.startTurn('again');
  expect(received('thread/resume')).toMatchObject([{ params: { threadId: thread.id } }]);
});

test('100 MiB of stderr before the handshake is drained, capped and counted', async () => {
  const { host } = fake(
    async (server) => {
      const write = server.require('node:util').promisify(process.stderr.write.bind(process.stderr));
      for (let sent = 0; sent < 100; sent++) await write(Buffer.alloc(1 << 20, 0xff));
      await write('the end');
    },
    { stderrMaxBytes: 1000 },
  );
  await host.start();
  const { stderr, stderrDroppedBytes } = await host.close();
  expect(stderr).toBe(`${'\ufffd'.repeat(993)}the end`);
  expect(stderrDroppedBytes).toBe((100 << 20) + 7 - 1000);
});

test('a listener that throws breaks delivery to no other', async () => {
  const { host, inServer } = fake();
  const warned = next(process, 'warning');
  host.on('notification', () => {
    throw new Error('a bug in the app');
  });
  const notifications = record(host, 'notification');
  await inServer((server) => server.notify('one', {}));
  expect(notifications).toHaveLength(1);
  expect((await warned).detail).toContain('a bug in the app');
});
