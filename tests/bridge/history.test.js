import { readFileSync } from 'node:fs';
import { addFile, pause, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { bridged, lastItem, promptsOf, say, when } from '../support/bridged.js';
import { deferred, failure, next } from '../support/events.js';
import { VERSIONS } from '../support/real.js';

const numbers = (from, until) => Array.from({ length: until - from }, (_, index) => String(from + index));
const storedIn = (file) => JSON.parse(readFileSync(file, 'utf8')).conversations;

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

/** A conversation that stays open while its server is away, and a way to go on with it in another process. */
async function sharedWithAnother(count) {
  const parts = await bridged();
  const conversation = await parts.create();
  for (const words of numbers(0, count)) await say(conversation, words);
  const other = parts.newHost();
  async function elsewhere(act) {
    await parts.host.stop();
    const { threadId } = storedIn(parts.file)[0].binding;
    const thread = await other.resumeThread({ threadId, cwd: parts.cwd }, { mode: 'read-only' });
    await act(thread);
    await thread.release();
  }
  const sayElsewhere = (words) => elsewhere(async (thread) => (await thread.startTurn(words)).result);
  return { ...parts, conversation, id: conversation.getSnapshot().id, elsewhere, sayElsewhere };
}

test('what another process adds or reverts while a window stays open is neither hidden nor undone unseen', async () => {
  const { conversation, id, elsewhere, sayElsewhere, window } = await sharedWithAnother(2);
  const counts = new Set();
  conversation.subscribe(() => counts.add(conversation.getSnapshot().turns.length));
  await sayElsewhere('a');
  const [, second] = conversation.getSnapshot().turns;
  expect(await failure(conversation.revert(second.id))).toMatchObject({ code: 'THREAD_LOCKED' });
  expect(promptsOf(conversation.getSnapshot())).toEqual(['0', '1', 'a']);
  await sayElsewhere('b');
  expect(promptsOf(await say(conversation, 'here'))).toEqual(['0', '1', 'a', 'b', 'here']);
  await elsewhere((thread) => thread.request('thread/revert', { beforeTurnId: second.id }));
  expect(promptsOf((await window().open(id)).getSnapshot())).toEqual(['0']);
  await when(conversation, ({ turns }) => turns.length === 1);
  expect(counts).not.toContain(0);
});

test("loadEarlier() puts another process's new turn at the end", async () => {
  const { conversation, id, sayElsewhere, window } = await sharedWithAnother(1);
  conversation.close();
  const reader = await window().open(id);
  await sayElsewhere('newer');
  await reader.loadEarlier();
  expect(promptsOf(reader.getSnapshot())).toEqual(['0', 'newer']);
});

test('a turn that was read while another process ran it shows its end afterwards', async () => {
  const { id, elsewhere, window, stub } = await sharedWithAnother(1);
  await elsewhere(async (thread) => {
    const [reached, held] = [deferred(), deferred()];
    stub.push(() => (reached.resolve(), [pause(held.promise), text('done')]));
    const turn = await thread.startTurn('running');
    await reached.promise;
    expect((await window().open(id)).getSnapshot().turns[1].status).toBe('lost');
    held.resolve();
    await turn.result;
  });
  const state = (await window().open(id)).getSnapshot();
  expect([state.turns[1].status, lastItem(state).text]).toEqual(['completed', 'done']);
});

test('a revert or a message that waits for the other process to let go misses nothing of it', async () => {
  const { conversation, id, elsewhere, window, stub } = await sharedWithAnother(1);
  async function whileRunningElsewhere(act) {
    let acted;
    await elsewhere(async (thread) => {
      const [reached, held] = [deferred(), deferred()];
      stub.push(() => (reached.resolve(), [pause(held.promise), text('done')]));
      const turn = await thread.startTurn('running');
      await reached.promise;
      await window().open(id);
      acted = act();
      held.resolve();
      await turn.result;
    });
    return acted;
  }
  const refusal = await whileRunningElsewhere(() =>
    failure(conversation.revert(conversation.getSnapshot().turns[0].id)),
  );
  expect([refusal.code, lastItem(conversation.getSnapshot()).text]).toEqual(['THREAD_LOCKED', 'done']);
  const { turns } = await whileRunningElsewhere(() => say(conversation, 'here'));
  expect(promptsOf({ turns })).toEqual(['0', 'running', 'running', 'here']);
  expect(turns.map(({ status }) => status)).toEqual(Array(4).fill('completed'));
});

test("another process's turns leave an earlier diff alone, and take their message out of the queue", async () => {
  const { conversation, elsewhere, stub } = await sharedWithAnother(0);
  stub.push(addFile('note.md', 'a note'), text('Written.'), pause());
  const [edit] = (await say(conversation, 'edit')).turns;
  await conversation.send('stopped');
  await conversation.queue('queued');
  await expect.poll(() => stub.requests).toHaveLength(3);
  await conversation.interrupt();
  await elsewhere(async (thread) => {
    const ended = next(thread, 'notification', ({ method }) => method === 'turn/completed');
    await Promise.all([thread.request('thread/queue/start'), ended]);
  });
  const fork = await conversation.fork();
  const state = conversation.getSnapshot();
  expect([promptsOf(state), state.queue]).toEqual([['edit', 'stopped', 'queued'], []]);
  expect(promptsOf(fork.getSnapshot())).toEqual(promptsOf(state));
  expect(state.turns[0]).toBe(edit);
  expect(edit.diff).toContain('a note');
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

test('what another process has added to a released conversation appears when it is next opened', async () => {
  const { window, cwd, file, newHost, boundThreads } = await bridged({ bridge: { releaseAfterMs: 0 } });
  const client = window();
  const conversation = await client.create({ cwd });
  const { id } = await say(conversation, 'here');
  conversation.close();
  await expect.poll(boundThreads).toEqual([]);
  const thread = await newHost().resumeThread(storedIn(file)[0].binding, { mode: 'read-only' });
  await (
    await thread.startTurn('elsewhere')
  ).result;
  await (
    await thread.review({ type: 'custom', instructions: 'look' })
  ).result;
  await thread.release();
  const { turns } = await say(await client.open(id), 'back');
  expect(promptsOf({ turns })).toEqual(['here', 'elsewhere', undefined, 'back']);
  expect(turns.map(({ status }) => status)).toEqual(Array(4).fill('completed'));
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
