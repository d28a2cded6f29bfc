// The user's own Codex goes on with a conversation that the bridge also has.
import { addFile, pause, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { bridged, lastItem, numbers, promptsOf, say, storedIn, when } from '../support/bridged.js';
import { deferred, failure, next } from '../support/events.js';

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
  const duringTurnElsewhere = (act) =>
    elsewhere(async (thread) => {
      const [reached, held] = [deferred(), deferred()];
      parts.stub.push(() => (reached.resolve(), [pause(held.promise), text('done')]));
      const turn = await thread.startTurn('running');
      await reached.promise;
      await act();
      held.resolve();
      await turn.result;
    });
  return { ...parts, conversation, id: conversation.getSnapshot().id, elsewhere, sayElsewhere, duringTurnElsewhere };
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
  const { id, duringTurnElsewhere, window } = await sharedWithAnother(1);
  await duringTurnElsewhere(async () => expect((await window().open(id)).getSnapshot().turns[1].status).toBe('lost'));
  const state = (await window().open(id)).getSnapshot();
  expect([state.turns[1].status, lastItem(state).text]).toEqual(['completed', 'done']);
});

test('a revert or a message that waits for the other process to let go misses nothing of it', async () => {
  const { conversation, id, duringTurnElsewhere, window } = await sharedWithAnother(1);
  async function whileRunningElsewhere(act) {
    let acted;
    await duringTurnElsewhere(async () => {
      await window().open(id);
      acted = act();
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

test('what another process has added to a released conversation appears when it is next opened', async () => {
  const { window, cwd, file, newHost, boundThreads } = await bridged({ bridge: { releaseAfterMs: 0 } });
  const client = window();
  const conversation = await client.create({ cwd });
  const { id } = await say(conversation, 'here');
  conversation.close();
  await expect.poll(() => boundThreads()).toEqual([]);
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
