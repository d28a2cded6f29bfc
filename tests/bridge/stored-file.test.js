import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { connect } from 'codex-host/client';
import { exec, pause } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { bridged, portTo, promptsOf, say, when } from '../support/bridged.js';
import { failure } from '../support/events.js';
import { seeded } from '../support/random.js';
import { ASK, FULL, NO_WRITES, READ_ONLY } from '../support/real.js';
import { fixture } from '../support/scratch.js';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const connected = (client) => when(client.status, ({ state }) => state === 'connected');
const keptAside = (file) => readdirSync(dirname(file)).filter((name) => name.includes('damaged'));

/** An app that has not been launched yet. */
async function unlaunched() {
  const parts = await bridged();
  await parts.bridge.close();
  const launchWith = (contents) => {
    writeFileSync(parts.file, typeof contents === 'string' ? contents : JSON.stringify(contents));
    return parts.launch();
  };
  return { ...parts, launchWith };
}

test('a conversation, its binding and its mode are stored before the page hears of them', async () => {
  const { create, file, cwd, stub } = await bridged();
  const conversation = await create({ mode: FULL });
  const { id } = conversation.getSnapshot();
  expect(read(file)).toMatchObject({ v: 1, conversations: [{ id, cwd, mode: FULL }] });
  await conversation.setMode(ASK);
  expect(read(file).conversations[0].mode).toBe(ASK);
  stub.push(pause());
  await conversation.send('hello');
  const turnId = conversation.getSnapshot().turns[0].id;
  expect(read(file).conversations).toMatchObject([{ title: 'hello', binding: { v: 1, turnId, cwd } }]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("the list that release 0.1.0's workbench stored opens whole, and an entry without a mode is read-only", async () => {
  const { launchWith, start, cwd, file, trial, stub, problems } = await unlaunched();
  const thread = await start({ mode: FULL });
  const { binding } = await (await thread.startTurn('earlier')).result;
  await thread.release();
  const stored = [
    { id: 'new', title: 'New conversation', cwd, mode: FULL, model: 'gpt-5.4' },
    { id: 'bare', title: 'No mode', cwd, model: '', binding },
    { id: 'odd', title: 'Odd mode', cwd, mode: 'everything', model: '' },
  ];
  const client = launchWith(`\uFEFF${JSON.stringify(stored, undefined, 2).replaceAll('\n', '\r\n')}`).window();
  const [fresh, bare, odd] = await Promise.all(stored.map(({ id }) => client.open(id)));
  expect(client.conversations.getSnapshot().map(({ title }) => title)).toEqual(['', 'No mode', 'Odd mode']);
  expect([fresh, bare, odd].map((it) => it.getSnapshot().mode)).toEqual([FULL, READ_ONLY, READ_ONLY]);

  const { command, effects } = await trial();
  stub.push(exec(command));
  expect(promptsOf(await say(bare, 'later'))).toEqual(['earlier', 'later']);
  expect(effects()).toEqual(NO_WRITES);
  await say(fresh, 'first words');
  expect(stub.requests.at(-1).body.model).toBe('gpt-5.4');
  expect(read(file)).toMatchObject({ v: 1, conversations: [{ title: 'first words' }, { id: 'bare' }, { id: 'odd' }] });
  expect(problems).toEqual([]);
});

test("a folder that release 0.1.0's workbench stored by way of a link can still be worked in", async () => {
  const { launchWith, cwd } = await unlaunched();
  symlinkSync(cwd, `${cwd}-link`);
  const client = launchWith([{ id: 'linked', cwd: `${cwd}-link`, mode: ASK }]).window();
  expect(await say(await client.open('linked'), 'go')).toMatchObject({
    cwd,
    mode: ASK,
    turns: [{ status: 'completed' }],
  });
});

test.each([
  ['cut off', '{"v":1,"conversations":[{"id":"a"', []],
  ['empty', '', []],
  ['something else', '{"theme":"dark"}', []],
  ['partly readable', '{"v":1,"conversations":[{"id":"a","cwd":"/"},{"id":7},{"id":"a","cwd":"/"}]}', ['a']],
])('a file that is %s is kept aside and reported', async (_, contents, ids) => {
  const { launchWith, file, problems } = await unlaunched();
  const { window, bridge } = launchWith(contents);
  const client = window();
  const { problem } = await when(client.status, (status) => status.problem);
  expect(readFileSync(join(dirname(file), keptAside(file)[0]), 'utf8')).toBe(contents);
  expect(problem).toContain(keptAside(file)[0]);
  expect(problems).toMatchObject([{ code: 'STORAGE_FAILED', message: problem }]);
  expect(client.conversations.getSnapshot().map(({ id }) => id)).toEqual(ids);
  await bridge.close();
  expect(read(file).conversations.map(({ id }) => id)).toEqual(ids);
});

test("a later release's file, and one that another bridge has, are refused and left as they are", async () => {
  const { launchWith, launch, file, cwd } = await unlaunched();
  const later = '{"v":2,"chats":[]}';
  const first = launchWith(later);
  const client = first.window();
  expect(await failure(client.create({ cwd }))).toMatchObject({ code: 'STORAGE_FAILED', message: /later release/ });
  expect([readFileSync(file, 'utf8'), keptAside(file)]).toEqual([later, []]);

  writeFileSync(file, JSON.stringify({ v: 1, conversations: [{ id: 'a', cwd }] }));
  await client.open('a');
  expect(client.status.getSnapshot()).toEqual({ state: 'connected' });
  const second = launch().window();
  expect((await connected(second)).problem).toContain('in use by another bridge');
  await first.host.close();
  await when(client.status, ({ state }) => state === 'closed');
  expect(await when(second.conversations, (rows) => rows[0])).toMatchObject([{ id: 'a' }]);
  expect(second.status.getSnapshot()).toEqual({ state: 'connected' });
  expect((await second.open('a')).getSnapshot().id).toBe('a');
});

test('a narrowing that cannot be stored holds, fails, and is stored as soon as it can be', async () => {
  const { window, file, cwd, boundThreads } = await bridged();
  const client = window();
  const conversation = await client.create({ cwd, mode: FULL });
  mkdirSync(`${file}.new`);
  expect((await failure(conversation.setMode(READ_ONLY))).code).toBe('STORAGE_FAILED');
  expect([(await boundThreads())[0].mode, client.status.getSnapshot().problem]).toEqual([
    READ_ONLY,
    expect.any(String),
  ]);
  rmSync(`${file}.new`, { recursive: true });
  await when(client.status, ({ problem }) => !problem);
  expect(read(file).conversations[0].mode).toBe(READ_ONLY);
});

test('a first turn that Codex never stored begins afresh, and a thread that has gone missing is not replaced', async () => {
  const { launchWith, cwd, file } = await unlaunched();
  const binding = { v: 1, threadId: '01a2d7f7-6234-7f51-9723-3bf1177a9841', turnId: 'x', cwd };
  const conversations = [
    { id: 'cut', cwd, binding, isUnconfirmed: true },
    { id: 'missing', cwd, binding },
  ];
  const client = launchWith({ v: 1, conversations }).window();
  expect(promptsOf(await say(await client.open('cut'), 'hello'))).toEqual(['hello']);
  expect((await failure((await client.open('missing')).send('hello'))).code).toBe('THREAD_NOT_FOUND');
  expect(read(file).conversations[1].binding).toEqual(binding);
});

test('after SIGKILL at any instant, the file has every conversation and all that the page was told', async () => {
  const { file, cwd } = await unlaunched();
  const conversations = Array.from({ length: 2000 }, (_, index) => ({ id: `c${index}`, title: '0', cwd }));
  writeFileSync(file, JSON.stringify({ v: 1, conversations }));
  const random = seeded(15);
  for (let round = 0; round < 10; round++) {
    const env = { ...process.env, INPUT: JSON.stringify({ file, id: 'c0' }) };
    const app = spawn(process.execPath, [fixture('keeps-a-bridge-busy.cjs')], { env, stdio: ['ignore', 'pipe', 2] });
    let printed = '';
    app.stdout.on('data', (chunk) => (printed += chunk));
    await once(app.stdout, 'data');
    setTimeout(() => app.kill('SIGKILL'), random.below(40));
    await once(app, 'close');
    const stored = read(file).conversations;
    expect(stored).toHaveLength(2000);
    expect(Number(stored[0].title)).toBeGreaterThanOrEqual(Number(printed.trim().split('\n').at(-1)));
  }
  expect(keptAside(file)).toEqual([]);
});

test('a client that can get new ports goes on with the next bridge, and repeats no call', async () => {
  const first = await bridged({ bridge: { allow: ({ mode }) => mode !== FULL || new Promise(() => {}) } });
  let app = first;
  const client = connect(() => portTo(app.bridge));
  const conversation = await client.create({ cwd: first.cwd });
  const { turns } = await say(conversation, 'before');
  const unanswered = failure(conversation.setMode(FULL));
  await conversation.rename('A name');
  await first.host.close();
  expect(['CLOSED', 'DISCONNECTED']).toContain((await unanswered).code);
  await when(client.status, ({ state }) => state === 'connecting');

  const sent = say(conversation, 'after');
  app = first.launch();
  const state = await sent;
  expect([promptsOf(state), state.mode]).toEqual([['before', 'after'], ASK]);
  expect(state.turns[0]).toBe(turns[0]);
  client.close();
  expect((await failure(conversation.send('closed'))).code).toBe('CLOSED');
});

test('a conversation that cannot be opened on the next bridge says why, and comes back by itself', async () => {
  const first = await bridged();
  let app = first;
  const client = connect(() => portTo(app.bridge));
  const conversation = await client.create({ cwd: first.cwd });
  const { id } = await say(conversation, 'before');
  await first.host.close();
  const contents = readFileSync(first.file);
  const between = first.launch();
  await say(await between.window().open(id), 'meanwhile');
  await between.host.close();
  writeFileSync(first.file, '{"v":2}');

  app = first.launch();
  await when(client.status, ({ problem }) => problem?.includes('later release'));
  // This is answered behind the view's own first try, so only a later one can succeed.
  expect((await failure(client.open(id))).code).toBe('STORAGE_FAILED');
  expect(promptsOf(conversation.getSnapshot())).toEqual(['before']);
  writeFileSync(first.file, contents);
  await when(conversation, ({ turns }) => turns.length === 2);
  await when(client.status, ({ problem }) => !problem);
  client.close();
});
