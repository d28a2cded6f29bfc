import { pause, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { bridged, lastItem, numbers, promptsOf, say, storedIn, when } from '../support/bridged.js';
import { failure } from '../support/events.js';
import { VERSIONS } from '../support/real.js';

test('a long conversation opens with its latest page, and each window loads earlier ones for itself', async () => {
  const { create, window, host, launch } = await bridged();
  const watcher = await create();
  for (const words of numbers(0, 53)) await say(watcher, words);
  const { id, turns } = watcher.getSnapshot();
  expect(promptsOf({ turns })).toEqual(numbers(0, 53));
  expect((await window().open(id)).getSnapshot()).toMatchObject({ turns: turns.slice(28), hasEarlier: true });
  await host.close();

  const app = launch();
  const [reader, other] = [await app.window().open(id), await app.window().open(id)];
  const latest = reader.getSnapshot().turns;
  expect(latest).toEqual(turns.slice(28));
  await reader.loadEarlier();
  expect(reader.getSnapshot()).toMatchObject({ turns: turns.slice(3), hasEarlier: true });
  expect(reader.getSnapshot().turns.at(-1)).toBe(latest.at(-1));
  await Promise.all([reader.loadEarlier(), reader.loadEarlier()]);
  expect(reader.getSnapshot()).toMatchObject({ turns, hasEarlier: false });
  expect(other.getSnapshot().turns).toHaveLength(25);

  // Back to before all that the other window shows.
  await reader.revert(turns[27].id);
  expect(promptsOf(reader.getSnapshot())).toEqual(numbers(0, 27));
  expect(promptsOf(await when(other, (state) => state.turns.at(-1).id === turns[26].id))).toEqual(numbers(2, 27));
  reader.close();
  await say(other, 'new');
  await other.loadEarlier();
  expect(promptsOf(other.getSnapshot())).toEqual([...numbers(0, 27), 'new']);
  expect(other.getSnapshot().hasEarlier).toBe(false);
});

test('turns that are too large for one reply are read a few at a time', async () => {
  const { create, stub, host, launch, newHost } = await bridged();
  const conversation = await create();
  for (const words of numbers(0, 4)) await (stub.push(text('x'.repeat(100_000))), say(conversation, words));
  await host.close();
  const { window } = launch(newHost({ maxMessageBytes: 250_000 }));
  expect(promptsOf((await window().open(conversation.getSnapshot().id)).getSnapshot())).toEqual(numbers(0, 4));
});

test('a turn that is too large for any reply shows in part, and hides no other', async () => {
  const { create, stub, host, launch, newHost } = await bridged();
  const conversation = await create();
  await say(conversation, 'before');
  stub.push(text('x'.repeat(300_000)));
  await say(conversation, 'huge');
  const { id, turns } = await say(conversation, 'after');
  await host.close();
  const client = launch(newHost({ maxMessageBytes: 250_000 })).window();
  const shown = (await client.open(id)).getSnapshot().turns;
  expect(shown).toMatchObject([turns[0], { id: turns[1].id, status: 'completed', truncated: true }, turns[2]]);
  await client.archive(id);
  expect(client.archived.getSnapshot()).toMatchObject([{ id }]);
});

test('a fork leaves a running turn out, and keeps its source from being deleted', async () => {
  const { window, cwd, stub } = await bridged();
  const client = window();
  const source = await client.create({ cwd });
  for (const earlier of [[], ['running']]) {
    stub.push(pause());
    await source.send('running');
    await when(source, lastItem);
    expect(promptsOf((await source.fork()).getSnapshot())).toEqual(earlier);
    await source.interrupt();
  }
  await source.archive();
  const refusal = await failure(client.delete(source.getSnapshot().id));
  expect([refusal.code, refusal.message]).toEqual(['THREAD_LOCKED', expect.stringContaining('forks first')]);
});

test.each(VERSIONS)('on %s: fork, revert, rename, archive and delete', async (version) => {
  const { window, cwd, file, host, modelSaw, asked } = await bridged({ version });
  const [client, other] = [window(), window()];
  const titles = (store) => store.getSnapshot().map(({ title }) => title);
  const source = await client.create({ cwd, mode: 'read-only' });
  expect((await failure(source.fork())).message).toContain('nothing to fork');
  await say(source, 'one');
  const { turns, id } = await say(source, 'two');

  const fork = await source.fork({ beforeTurnId: turns[1].id });
  await fork.rename(' Other way ');
  expect(promptsOf(await say(fork, 'three'))).toEqual(['one', 'three']);
  expect([fork.getSnapshot().mode, asked.length]).toEqual(['read-only', 1]);
  expect(titles(client.conversations)).toEqual(['Other way', 'one']);
  const threadId = storedIn(file)[0].binding.threadId;
  expect((await host.request('thread/read', { threadId })).thread.name).toBe('Other way');

  expect((await failure(client.delete(id))).code).toBe('INVALID_ARGUMENT');
  await source.archive();
  expect([titles(client.conversations), titles(client.archived)]).toEqual([['Other way'], ['one']]);
  expect((await host.request('thread/list', { archived: true })).data).toHaveLength(1);
  expect((await failure(source.send('hello?'))).message).toContain('unarchive');
  await other.unarchive(id);
  expect(promptsOf(await say(source, 'four'))).toEqual(['one', 'two', 'four']);

  await fork.archive();
  await other.delete(fork.getSnapshot().id);
  expect([titles(other.conversations), titles(other.archived)]).toEqual([['one'], []]);
  expect(storedIn(file).map((record) => record.id)).toEqual([id]);
  expect((await failure(fork.send('hello?'))).code).toBe('THREAD_NOT_FOUND');
  await failure(host.request('thread/read', { threadId }));

  if (version !== VERSIONS[0]) return;
  await source.revert(turns[0].id);
  expect(source.getSnapshot()).toMatchObject({ turns: [], hasEarlier: false });
  expect(source.getSnapshot().contextLeft).toBeUndefined();
  expect(promptsOf(await say(source, 'afresh'))).toEqual(['afresh']);
  expect(modelSaw()).not.toContain('"four"');
});
