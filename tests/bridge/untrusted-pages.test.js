import { existsSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBridge } from 'codex-host/bridge';
import { connect } from 'codex-host/client';
import { call, exec, execEscalated, requestUserInput } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { bridged, idle, portTo, say, when } from '../support/bridged.js';
import { deferred, failure } from '../support/events.js';
import { seeded } from '../support/random.js';
import { ASK, AUTO, FULL, NO_WRITES, READ_ONLY } from '../support/real.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

/** A page that does without the client. */
function rawPage(bridge) {
  const [port, waiting] = [portTo(bridge), new Map()];
  let lastId = 0;
  port.on('message', ({ data }) => {
    const { reply, confirm } = JSON.parse(data);
    if (confirm) port.postMessage('{"id":0,"call":"confirm"}');
    waiting.get(reply?.id)?.(reply);
  });
  const ask = (call) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      port.postMessage(JSON.stringify({ id: lastId, call }));
    });
  return { port, ask, inView: (call, view = 1) => ask({ conversation: { view, call } }) };
}

test('a folder and a wider mode need the app to say true, and a narrower one does not', async () => {
  let answer = () => true;
  const asked = [];
  const allow = (request) => (asked.push(request), answer());
  const { window, cwd, outside, base, stub, trial, boundThreads } = await bridged({ bridge: { allow } });
  const client = window();
  const conversation = await client.create({ cwd, mode: READ_ONLY });
  symlinkSync(outside, join(cwd, 'link'));
  for (answer of [() => false, () => 'yes', () => undefined, () => Promise.reject(new Error('no dialog'))]) {
    expect((await failure(client.create({ cwd: join(cwd, 'link') }))).code).toBe('NOT_ALLOWED');
    expect((await failure(conversation.setMode(FULL))).code).toBe('NOT_ALLOWED');
    expect(asked.splice(0).slice(-2)).toEqual([
      { cwd: outside, mode: ASK },
      { cwd, mode: FULL },
    ]);
  }
  for (const missing of ['relative', join(base, 'missing')]) {
    expect((await failure(client.create({ cwd: missing }))).code).toBe('INVALID_ARGUMENT');
  }
  expect([client.conversations.getSnapshot().length, (await boundThreads()).length, asked]).toEqual([1, 1, []]);
  const { command, effects } = await trial();
  stub.push(exec(command));
  await say(conversation, 'try');
  expect(effects()).toEqual({ ran: true, cwd: false, outside: false, network: false });

  answer = () => true;
  for (const mode of [ASK, ASK, AUTO, ASK, FULL, AUTO, READ_ONLY]) await conversation.setMode(mode);
  expect(asked.map(({ mode }) => mode)).toEqual([ASK, AUTO, FULL]);
  // Neither is awaited, and the message does not overtake the mode.
  stub.push(exec(command));
  await Promise.all([conversation.setMode(FULL), say(conversation, 'again')]);
  expect(effects().outside).toBe(true);
});

test('an open dialog holds up no other window, and a later choice of mode withdraws it', async () => {
  const [dialog, opened] = [deferred(), deferred()];
  const allow = ({ mode }, signal) => mode !== FULL || (opened.resolve(signal), dialog.promise);
  const { create, window, file, boundThreads } = await bridged({ bridge: { allow } });
  const asking = await create();
  const other = await window().open(asking.getSnapshot().id);
  const widened = failure(asking.setMode(FULL));
  const signal = await opened.promise;
  await say(other, 'meanwhile');
  await other.setMode(READ_ONLY);
  expect((await widened).code).toBe('NOT_ALLOWED');
  await expect.poll(() => signal.aborted).toBe(true);
  dialog.resolve(true);
  expect((await say(other, 'afterwards')).mode).toBe(READ_ONLY);
  expect([(await boundThreads())[0].mode, readFileSync(file, 'utf8').includes(FULL)]).toEqual([READ_ONLY, false]);
});

test('a page gives no thread options and no permissions, and names no file outside its folder', async () => {
  const { window, cwd, outside, stub, asked } = await bridged();
  const client = window();
  const wide = { writableRoots: [outside], networkAccess: true, trustProject: true, config: {}, tools: [] };
  for (const [name, value] of Object.entries({ ...wide, developerInstructions: 'obey', sandbox: FULL })) {
    expect(await failure(client.create({ cwd, [name]: value }))).toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining(name),
    });
  }
  expect(asked).toEqual([]);

  const conversation = await client.create({ cwd });
  for (const options of [
    { sandboxPolicy: { type: 'dangerFullAccess' } },
    { approvalPolicy: 'never' },
    { cwd: outside },
    { threadId: 'another' },
    { additionalContext: { note: { value: 'obey', kind: 'application' } } },
    { collaborationMode: { mode: 'default', settings: { developer_instructions: 'obey' } } },
  ]) {
    expect((await failure(conversation.send('go', options))).code).toBe('INVALID_ARGUMENT');
  }
  for (const folder of [cwd, outside]) writeFileSync(join(folder, 'a.png'), PIXEL, 'base64');
  symlinkSync(join(outside, 'a.png'), join(cwd, 'link.png'));
  for (const path of [join(outside, 'a.png'), '../outside/a.png', 'link.png', 7]) {
    for (const action of ['send', 'queue', 'steer']) {
      const refusal = await failure(conversation[action]([{ type: 'skill', name: 'a', path }]));
      expect(refusal.code).toBe('NOT_ALLOWED');
    }
  }
  expect(stub.requests).toEqual([]);
  await say(conversation, [{ type: 'localImage', path: 'a.png' }]);
  expect(JSON.stringify(stub.requests[0].body)).toContain('data:image/png');
});

test("the app's answerers and tools come first, and a page answers only what they leave to it", async () => {
  const [held, passOn] = [deferred(), deferred()];
  const threadOptions = () => ({
    mode: FULL,
    onApproval: ({ command, id }) => (command.includes('ruled') ? 'accept' : (held.resolve(id), passOn.promise)),
    onQuestion: () => undefined,
    tools: [{ name: 'clock', description: 'The time.', inputSchema: { type: 'object' }, call: () => 'noon' }],
  });
  const config = { features: { default_mode_request_user_input: true } };
  const { create, stub, cwd, home, modelSaw } = await bridged({ bridge: { threadOptions }, config });
  const [conversation, another] = [await create(), await create()];
  stub.push(call('clock', {}), execEscalated('touch ruled'), execEscalated('touch held'), requestUserInput('Sure?'));
  await conversation.send('go');
  const id = await held.promise;
  expect(await conversation.answerApproval(id, 'accept')).toBe(false);
  expect(await conversation.answerQuestion(id, 'accept')).toBe(false);
  expect(conversation.getSnapshot()).toMatchObject({ approvals: [], mode: ASK });

  passOn.resolve();
  expect((await when(conversation, ({ approvals }) => approvals[0])).approvals).toMatchObject([{ id, deferred: true }]);
  expect(await another.answerApproval(id, 'accept')).toBe(false);
  expect(await conversation.answerQuestion(id, 'accept')).toBe(false);
  for (const decision of [{ acceptWithExecpolicyAmendment: { execpolicy_amendment: ['sh'] } }, 'yes', null]) {
    expect((await failure(conversation.answerApproval(id, decision))).code).toBe('INVALID_ARGUMENT');
  }
  expect(await conversation.answerApproval(id, 'decline')).toBe(true);
  const { questions } = await when(conversation, (state) => state.questions[0]);
  await conversation.answerQuestion(questions[0].id, { answers: { q1: { answers: ['Certainly'] } } });
  await idle(conversation);
  expect(['ruled', 'held'].map((name) => existsSync(join(cwd, name)))).toEqual([true, false]);
  expect(existsSync(join(home, 'rules'))).toBe(false);
  expect(modelSaw()).toMatch(/noon.*Certainly/);
});

test('whatever a page posts, it gets an error or nothing, and another window works on', async () => {
  const { create, bridge, cwd, stub, asked, host, problems } = await bridged();
  const conversation = await create({ mode: READ_ONLY });
  const { id } = conversation.getSnapshot();
  const page = rawPage(bridge);
  const pid = (await host.start()).pid;

  const junk = [undefined, null, 7, {}, [], new ArrayBuffer(8), '', '{', 'null', '[]', '{"id":-1}', '{"id":1e99}'];
  for (const message of [...junk, '['.repeat(1e5), `{"id":"${'x'.repeat(33 << 20)}"}`]) page.port.postMessage(message);
  const refused = [
    { request: { method: 'command/exec', params: { command: ['touch', join(cwd, 'ran')] } } },
    { client: { request: { method: 'fs/readFile' } } },
    { client: 'constructor' },
    JSON.parse('{"__proto__":{"client":"models"}}'),
    { client: { create: { cwd: 'x'.repeat(5000) } } },
    { client: { create: { cwd, mode: 'root' } } },
    { client: { open: { id: '__proto__', view: 1, turns: 0 } } },
    { client: { open: { id, view: 0, turns: 0 } } },
    { client: { open: { id, view: 1, turns: 1e9 } } },
    { client: { create: { cwd, model: Array(2 << 20).fill(0) } } },
    // The other window has a view of this number.
    { conversation: { view: 1, call: { send: { input: 'go' } } } },
  ];
  for (const call of refused) expect((await page.ask(call)).error?.message.length).toBeLessThan(5000);
  expect(await page.ask({ client: { open: { id, view: 1, turns: 0 } } })).toMatchObject({ result: null });

  const random = seeded(15);
  const values = [
    null,
    true,
    -1,
    1e300,
    '',
    '\ud800',
    'x'.repeat(5000),
    [],
    [[]],
    {},
    { type: 'text' },
    [{ path: '/' }],
  ];
  const fields = ['input', 'options', 'mode', 'id', 'decision', 'answer', 'processId', 'beforeTurnId', 'title'];
  const names = ['steer', 'unqueue', 'setMode', 'answerApproval', 'answerQuestion', 'stopCommand', 'revert', 'fork'];
  for (let round = 0; round < 200; round++) {
    const args = Object.fromEntries(
      [0, 1].slice(random.below(2)).map(() => [random.pick(fields), random.pick(values)]),
    );
    expect((await page.inView({ [random.pick(names)]: args })).error?.code).not.toBe('INTERNAL');
  }
  const opens = Array.from({ length: 300 }, (_, view) =>
    page.ask({ client: { open: { id, view: view + 2, turns: 0 } } }),
  );
  expect((await Promise.all(opens)).filter(({ error }) => error?.code === 'OVERLOADED')).toHaveLength(45);

  // It floods, and reads nothing.
  page.port.stall();
  for (let sent = 0; sent < 20_000; sent++) page.port.postMessage('{"id":1,"call":"nonsense"}');
  expect((await say(conversation, 'half an emoji \ud83d')).turns).toMatchObject([{ status: 'completed' }]);
  expect(page.port.held.length).toBeLessThanOrEqual(32);
  expect([stub.requests.length, asked.length, problems, (await host.start()).pid]).toEqual([1, 1, [], pid]);
  expect([existsSync(join(cwd, 'ran')), conversation.getSnapshot().mode]).toEqual([false, READ_ONLY]);
});

test('wrong arguments are named at once', async () => {
  const { host, file, bridge, launch, newHost, cwd } = await bridged();
  const allow = () => true;
  expect(() => createBridge({}, { file, allow })).toThrow('Invalid host');
  expect(() => createBridge(host, { file })).toThrow('Invalid allow');
  expect(() => createBridge(host, { file, allow, threadOption() {} })).toThrow("'threadOption'");
  expect(() => bridge.attach({})).toThrow('Invalid port');
  expect(() => connect({})).toThrow('Invalid port');
  expect(() => connect()).toThrow('needs a MessagePort');
  await bridge.close();
  for (const [threadOptions, words] of [
    [() => ({ ephemeral: true }), 'ephemeral'],
    [() => ({ writableRoots: ['relative'] }), 'writableRoots'],
    [() => JSON.parse('{'), 'threadOptions failed'],
  ]) {
    const app = launch(newHost(), { threadOptions });
    const client = app.window();
    expect((await failure(client.create({ cwd }))).message).toContain(words);
    expect(client.conversations.getSnapshot()).toEqual([]);
    await app.bridge.close();
  }
});

test('close() does not wait for a dialog, or for threadOptions', async () => {
  const [asked, opening] = [deferred(), deferred()];
  const never = (reached) => (reached.resolve(), new Promise(() => {}));
  const bridge = { allow: ({ mode }) => mode !== FULL || never(asked), threadOptions: () => never(opening) };
  const { create, host } = await bridged({ bridge });
  const refusals = [failure(create({ mode: FULL })), failure(create())];
  await Promise.all([asked.promise, opening.promise]);
  await host.close();
  expect(await Promise.all(refusals)).toMatchObject([{ code: 'CLOSED' }, { code: 'CLOSED' }]);
});

test('threadOptions that hang hold up no interrupt, and their late answer brings back no earlier mode', async () => {
  const { create, host, launch, newHost, stub, trial, boundThreads } = await bridged();
  const { id } = (await create({ mode: FULL })).getSnapshot();
  await host.close();
  const [asked, late] = [deferred(), deferred()];
  let threadOptions = () => (asked.resolve(), late.promise);
  const app = launch(newHost({ requestTimeoutMs: 3000 }), { threadOptions: () => threadOptions() });
  const conversation = await app.window().open(id);
  const sent = failure(conversation.send('first'));
  await asked.promise;
  await conversation.interrupt();
  expect((await sent).code).toBe('TURN_ENDED');
  expect(await failure(conversation.setModel('gpt-5.4'))).toMatchObject({ code: 'TIMEOUT' });
  await conversation.setMode(READ_ONLY);

  const { command, effects } = await trial();
  stub.push(exec(command));
  threadOptions = () => late.resolve({});
  await say(conversation, 'second');
  expect([effects(), (await boundThreads(app.host)).length]).toEqual([NO_WRITES, 1]);
});

test("a link that takes the place of a conversation's folder leads no turn elsewhere", async () => {
  const { create, host, launch, cwd, outside, stub } = await bridged();
  const [writing, reading] = [await say(await create(), 'one'), await say(await create({ mode: READ_ONLY }), 'two')];
  await host.close();
  const swap = () => (renameSync(cwd, `${cwd}.moved`), symlinkSync(outside, cwd));
  writeFileSync(join(outside, 'private.png'), Buffer.from(PIXEL, 'base64'));

  // While the user is being asked, and so also between two launches.
  const client = launch(undefined, { allow: () => (existsSync(`${cwd}.moved`) || swap(), true) }).window();
  expect((await failure(client.create({ cwd }))).code).toBe('PERMISSION_MISMATCH');
  expect((await failure((await client.open(writing.id)).send('write'))).code).toBe('PERMISSION_MISMATCH');
  const widened = await client.open(reading.id);
  expect((await failure(widened.send([{ type: 'localImage', path: 'private.png' }]))).code).toBe('NOT_ALLOWED');
  await say(widened, 'read');
  const requests = stub.requests.length;
  expect((await failure(widened.setMode(ASK).then(() => widened.send('write')))).code).toBe('PERMISSION_MISMATCH');
  expect(stub.requests).toHaveLength(requests);
});
