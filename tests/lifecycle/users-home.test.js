// Codex's home as users have it: with a mistake in config.toml, or with a long history.
import { randomUUID } from 'node:crypto';
import { readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failure } from '../support/events.js';
import { real } from '../support/real.js';

test.each([
  ['a syntax error', 'notify = ["C:\\work\\bell.exe"]', /config\.toml:1:\d+/],
  ['a wrong value', 'model_reasoning_summary = "loud"', /config\.toml:1:\d+.*loud/],
  ['a wrong type', 'model_context_window = "large"', /config\.toml:1:\d+/],
])('%s in config.toml is named with its line, and the same host works once it is mended', async (_, mistake, place) => {
  const { host, start, run, home } = await real();
  const file = join(home, 'config.toml');
  const good = readFileSync(file, 'utf8');
  const thread = await start();
  await run(thread);
  writeFileSync(file, `${mistake}\n${good}`);
  const expected = { code: 'INVALID_CONFIG', message: expect.stringMatching(place) };
  expect(await failure(start())).toMatchObject(expected);
  await host.stop();
  const calls = [
    start(),
    thread.startTurn('hi'),
    host.account(),
    host.models(),
    host.request('thread/list'),
    host.signIn({ open() {} }),
  ];
  for (const error of await Promise.all(calls.map(failure))) expect(error).toMatchObject(expected);

  writeFileSync(file, `\uFEFF${good.replaceAll('\n', '\r\n')}`);
  // A server that has started on its defaults would list only the default provider's threads.
  expect((await host.request('thread/list')).data).toMatchObject([{ id: thread.id }]);
  await run(thread);
});

const indexFiles = (home) => readdirSync(home).filter((name) => /^state_\d+\.sqlite/.test(name));

/** Indexing it takes a few seconds. */
async function withLongHistory() {
  const world = await real();
  const thread = await world.start();
  await world.run(thread);
  const { path } = (await thread.request('thread/read')).thread;
  await world.host.close();
  const content = readFileSync(path, 'utf8');
  for (const id of Array.from({ length: 2000 }, () => randomUUID())) {
    writeFileSync(path.replace(thread.id, id), content.replaceAll(thread.id, id));
  }
  for (const name of indexFiles(world.home)) rmSync(join(world.home, name));
  return world;
}

test('the start timeout does not cut the first indexing short', async () => {
  const { newHost } = await withLongHistory();
  const [host, began] = [newHost({ startTimeoutMs: 1200 }), performance.now()];
  await host.start();
  expect(performance.now() - began, 'the history has to outlast the timeout').toBeGreaterThan(1200);
});

test('an indexing that was cut short is named at once, with a remedy that works', async () => {
  const { newHost, home } = await withLongHistory();
  const first = newHost({ graceMs: 50 });
  const starting = failure(first.start());
  const indexSize = () =>
    indexFiles(home).reduce((sum, name) => sum + (statSync(join(home, name), { throwIfNoEntry: false })?.size ?? 0), 0);
  await expect.poll(indexSize).toBeGreaterThan(4e6);
  await Promise.all([first.close(), starting]);

  const host = newHost({ graceMs: 200 });
  const { code, message } = await failure(host.start());
  expect([code, message]).toEqual(['LAUNCH_FAILED', expect.stringMatching(/indexing.*cut short.*15 minutes/)]);
  const [, prefix] = message.match(/index, (\S+)\*/);
  for (const name of readdirSync(home)) if (join(home, name).startsWith(prefix)) rmSync(join(home, name));
  expect((await host.request('thread/list', { limit: 1 })).data).toHaveLength(1);
});
