import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addFile, exec, httpError, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { collect, deferred, failure, reach } from '../support/events.js';
import { fake } from '../support/fake.js';
import { FULL, VERSIONS, WORKSPACE, real } from '../support/real.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const isDelta = ({ method }) => method === 'item/agentMessage/delta';

describe.each(VERSIONS)('Codex %s', (version) => {
  test('during a turn, steering works under its policy, and another turn or mode is refused', async () => {
    const { host, start, stub, trial, modelSaw } = await real({ version });
    const thread = await start();
    const [steered, { command, effects }] = [deferred(), await trial()];
    stub.push([text('wait', { phase: 'commentary' }), pause(steered.promise)], exec(command), text('done'));
    const starting = thread.startTurn('first');
    expect((await failure(thread.startTurn('too soon'))).code).toBe('TURN_ACTIVE');
    const turn = await starting;
    await reach(turn, isDelta);
    expect((await failure(thread.setMode(FULL))).code).toBe('TURN_ACTIVE');
    expect((await failure(thread.compact())).code).toBe('TURN_ACTIVE');
    expect((await host.inspect()).threads).toMatchObject([
      { id: thread.id, mode: 'ask-for-approval', turnId: turn.id },
    ]);

    await turn.steer('also this');
    steered.resolve();
    expect(await turn.result).toMatchObject({ status: 'completed', text: 'done' });
    expect(effects()).toEqual(WORKSPACE);
    expect(modelSaw()).toContain('also this');
    expect(modelSaw()).not.toContain('too soon');
    expect((await failure(turn.steer('late'))).code).toBe('TURN_ENDED');
  });

  test('an interrupt works from the first instant, and is safe to repeat', async () => {
    const { start } = await real({ version, fallback: pause() });
    const thread = await start();
    for (let round = 0; round < 10; round++) {
      const turn = await thread.startTurn('hi');
      await Promise.all([turn.interrupt(), turn.interrupt()]);
      expect((await turn.result).status).toBe('interrupted');
      await turn.interrupt();
    }
  });

  test('a failing model fails its turn, and the next works', async () => {
    const { start, stub, run } = await real({ version });
    const thread = await start();
    stub.push(httpError(400, 'no such luck'));
    const result = await (await thread.startTurn('hi')).result;
    expect(result).toMatchObject({
      status: 'failed',
      text: '',
      error: { message: expect.stringContaining('no such luck') },
    });
    await run(thread);
  });

  test('images arrive from a path and from a data URL', async () => {
    const { start, stub, cwd, modelSaw } = await real({ version });
    writeFileSync(join(cwd, '图 1.png'), Buffer.from(PIXEL, 'base64'));
    stub.push(text('two pixels'));
    const turn = await (
      await start()
    ).startTurn([
      { type: 'text', text: 'look' },
      { type: 'localImage', path: '图 1.png' },
      { type: 'image', url: `data:image/png;base64,${PIXEL}` },
    ]);
    await turn.result;
    expect(modelSaw().match(/"input_image"/g)).toHaveLength(2);
  });
});

test('break does not interrupt, every iterator starts at the start, and a signal does interrupt', async () => {
  const { start, stub } = await real();
  const controller = new AbortController();
  stub.push([text('partial'), pause()]);
  const thread = await start();
  const turn = await thread.startTurn('hi', { signal: controller.signal });
  await reach(turn, isDelta);
  await thread.request('thread/read');
  expect(thread.activeTurn).toBe(turn);
  controller.abort();
  expect((await collect(turn))[0].method).toBe('turn/started');
  expect((await turn.result).status).toBe('interrupted');
});

test('bad input is refused, and leaves the thread free', async () => {
  const { start, received } = fake();
  const thread = await start();
  for (const [input, words] of [
    ['', /some text/],
    [undefined, /some text/],
    [[], /one or more/],
    [['words'], /input\[0\].*type/],
    [[{ type: 'text', text: 'ok' }, { type: 'text' }], /input\[1\]/],
    [[{ type: 'image', url: '/a.png' }], /localImage/],
    [[{ type: 'localImage', path: 'missing.png' }], /no image file at .*missing\.png/],
  ]) {
    expect(await failure(thread.startTurn(input))).toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringMatching(words),
    });
  }
  await thread.startTurn('fine');
  expect(received('turn/start')).toHaveLength(1);
});

describe('a turn/start without a reply', () => {
  function slowToAccept(server) {
    const { 'turn/start': accept } = server.handlers;
    server.handlers['turn/start'] = async (params) => {
      if (params.input[0].text === 'first') await new Promise((resolve) => (server.accept = resolve));
      return accept(params);
    };
  }

  test.each(['aborted', 'timed out'])('keeps the thread busy when %s, until it is interrupted', async (how) => {
    const { start, received, inServer } = fake(slowToAccept, { requestTimeoutMs: how === 'aborted' ? 60_000 : 1500 });
    const thread = await start();
    const controller = new AbortController();
    const first = failure(thread.startTurn('first', { signal: controller.signal }));
    await expect.poll(() => received('turn/start')).toHaveLength(1);
    if (how === 'aborted') controller.abort();
    expect(await first).toMatchObject(how === 'aborted' ? { name: 'AbortError' } : { code: 'TIMEOUT' });
    expect((await failure(thread.startTurn('second'))).code).toBe('TURN_ACTIVE');
    expect((await failure(thread.setMode(FULL))).code).toBe('TURN_ACTIVE');

    const late = new Promise((resolve) => thread.on('turn', resolve));
    await inServer((server) => server.accept());
    expect((await (await late).result).status).toBe('interrupted');
    await thread.startTurn('third');
    expect(received('turn/start').map(({ params }) => params.input[0].text)).toEqual(['first', 'third']);
  });

  test('costs the server its life if the reply never comes', async () => {
    const { host, start } = fake(slowToAccept, { requestTimeoutMs: 500 });
    const thread = await start();
    const exited = new Promise((resolve) => host.on('exit', resolve));
    expect((await failure(thread.startTurn('first'))).code).toBe('TIMEOUT');
    expect((await exited).reason).toBe('failed');
    await host.start();
    await thread.startTurn('second');
  });
});

test('a server that ignores an interrupt is replaced', async () => {
  const { start } = fake((server) => void (server.handlers['turn/interrupt'] = () => {}), { requestTimeoutMs: 500 });
  const turn = await (await start()).startTurn('hi');
  await turn.interrupt();
  expect(await failure(turn.result)).toMatchObject({
    code: 'SERVER_EXITED',
    exit: { reason: 'failed', treeEmpty: true },
  });
});

test.each(VERSIONS)("on %s, a turn's result has the diff of its own edits", async (version) => {
  const { start, run } = await real({ version });
  const thread = await start();
  const { diff } = await run(thread, addFile('one.txt', 'first "é"'), addFile('two.txt', 'second'));
  expect(diff).toMatch(/one\.txt[^]*^\+first "é"$[^]*two\.txt[^]*^\+second$/m);
  expect((await run(thread, addFile('three.txt', 'third'))).diff).not.toContain('one.txt');
  expect(await run(thread)).not.toHaveProperty('diff');
});
