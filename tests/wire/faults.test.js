import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../support/compile.js';
import { collect, failure, next, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { isRunning } from '../support/processes.js';
import { scratch } from '../support/scratch.js';

test('a server that exits after accepting a turn fails it once, and the prompt is not sent again', async () => {
  const { host, start, received } = fake((server) => {
    server.onTurn = (turn, prompt) => {
      if (prompt !== 'fatal') return server.complete(turn);
      server.delta(turn, 'last words');
      process.stderr.write('\x1b[31mpanicked\x1b[0m', () => process.exit(101));
    };
  });
  const exits = record(host, 'exit');
  const thread = await start();
  const turn = await thread.startTurn('fatal');
  const error = await failure(turn.result);
  expect(error).toMatchObject({
    code: 'SERVER_EXITED',
    exit: { code: 101, stderr: expect.stringContaining('panicked') },
  });
  expect(error.message).toMatch(/code 101[^]*\npanicked$/);

  const seen = [];
  const iterate = async () => {
    for await (const { params } of turn) seen.push(params.delta);
  };
  expect(await failure(iterate())).toBe(error);
  expect(seen).toContain('last words');

  expect((await (await thread.startTurn('next')).result).status).toBe('completed');
  expect(received('turn/start').map(({ params }) => params.input[0].text)).toEqual(['fatal', 'next']);
  expect(exits).toHaveLength(1);
});

test('a server that freezes during a turn is replaced', async () => {
  const { host, start } = fake(undefined, { requestTimeoutMs: 500 });
  const turn = await (await start()).startTurn('hi');
  const { pid } = await host.start();
  process.kill(pid, 'SIGSTOP');
  expect(await failure(turn.result)).toMatchObject({
    message: expect.stringContaining('frozen'),
    exit: { reason: 'failed' },
  });
  expect(isRunning(pid)).toBe(false);
  expect((await host.start()).pid).not.toBe(pid);
});

test('a server that is only quiet answers the probe and is left alone', async () => {
  const { start, received, inServer } = fake(undefined, { requestTimeoutMs: 400 });
  const turn = await (await start()).startTurn('hi');
  await expect.poll(() => received('thread/loaded/list').length).toBeGreaterThanOrEqual(3);
  await inServer((server) => server.complete(server.turn));
  expect((await turn.result).status).toBe('completed');
});

test('a server that talks but no longer listens is replaced', async () => {
  const { host, inServer } = fake(undefined, { requestTimeoutMs: 400 });
  await inServer((server) => {
    process.stdin.pause();
    setInterval(() => server.notify('chatter', {}), 20);
  });
  const exited = next(host, 'exit');
  expect((await failure(host.account())).code).toBe('TIMEOUT');
  expect((await exited).reason).toBe('failed');
});

test('a server that closes its output is replaced', async () => {
  const { host, inServer } = fake();
  const request = inServer((server) => {
    server.require('node:fs').closeSync(1);
    return server.NEVER;
  });
  expect(await failure(request)).toMatchObject({
    code: 'SERVER_EXITED',
    message: expect.stringContaining('closed its output'),
  });
  await host.start();
});

test('stop() fails a pending turn, and the thread goes on', async () => {
  const { host, start } = fake();
  const thread = await start();
  const turn = await thread.startTurn('hi');
  await host.stop();
  expect(await failure(collect(turn))).toMatchObject({ code: 'SERVER_EXITED', exit: { reason: 'closed' } });
  expect(thread.activeTurn).toBeUndefined();
  expect(await thread.startTurn('again')).toBe(thread.activeTurn);
});

test('a write that fails is a fault at once', async () => {
  const command = join(scratch().base, 'server');
  compile('shuts-its-input.c', command);
  const { host } = fake(undefined, { launch: { command } });
  await Promise.all([next(host, 'notification'), host.start()]);
  expect(await failure(host.account())).toMatchObject({
    code: 'SERVER_EXITED',
    message: expect.stringContaining('closed its input'),
  });
});
