import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addFile, call, exec, execEscalated, pause, replay, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { GENERATIONS } from '../support/agents.js';
import { collect, failure, kill, next, reach, record as listen } from '../support/events.js';
import { fake } from '../support/fake.js';
import { FULL, READ_ONLY, VERSIONS, real } from '../support/real.js';
import { newRecording, replaying } from '../support/recordings.js';

const answer = async (thread, prompt = 'go') => (await (await thread.startTurn(prompt)).result).text;
const isDelta = ({ method }) => method === 'item/agentMessage/delta';
const isCommand = ({ params }) => params.item?.type === 'commandExecution';
const lookUp = {
  name: 'look_up',
  description: 'Looks up.',
  inputSchema: { type: 'object' },
  call: ({ token }) => `found ${token}`,
};

/** Each is the model's script, and what an app does and sees. `live` is absent in the replay. */
const APPS = {
  'a turn with an edit and an approval': [
    [addFile('a.txt', 'a'), execEscalated('echo hi > b.txt; pwd'), text(['All ', 'done.'])],
    async ({ start, cwd }) => {
      const asked = [];
      const thread = await start({
        onApproval: ({ command, cwd: where }) => (asked.push(command, where === cwd), 'accept'),
      });
      const turn = await thread.startTurn('go');
      const items = (await collect(turn))
        .filter(({ method }) => method === 'item/completed')
        .map(({ params }) => params.item);
      const { status, text: said, usage } = await turn.result;
      return [asked, JSON.stringify(items).replaceAll(cwd, 'CWD'), status, said, usage];
    },
  ],
  'an interrupt, a narrowing, another folder, a fork and a release': [
    [exec('sleep 40', { yield_time_ms: 20_000 }), text('two'), text('three'), text('four')],
    async ({ host, start, other }) => {
      const thread = await start({ mode: FULL });
      const turn = await thread.startTurn('go');
      await reach(turn, isCommand);
      await turn.interrupt();
      await thread.setMode(READ_ONLY);
      const second = await answer(thread);
      await thread.setCwd(other);
      const third = await answer(thread);
      const fork = await host.forkThread(thread.binding, { mode: READ_ONLY });
      await thread.release();
      return [(await turn.result).status, second, third, await answer(fork), fork.id, fork.cwd === other];
    },
  ],
  'a crash in a turn, a crash between turns and a stop()': [
    [[text('half'), pause()], text('two'), text('three'), text('four')],
    async ({ host, start, live }) => {
      const exits = listen(host, 'exit');
      const thread = await start();
      const turn = await thread.startTurn('go');
      await reach(turn, isDelta);
      if (live) await kill(host);
      const said = [(await failure(turn.result)).code, await answer(thread)];
      if (live) await kill(host);
      said.push(await answer(thread));
      await host.stop();
      said.push(await answer(thread));
      return [said, exits.map(({ reason, code, signal }) => [reason, code, signal])];
    },
  ],
  'four threads at once in two folders, with a tool': [
    [],
    ({ start, cwd, other }) =>
      Promise.all(
        [cwd, other, other, cwd].map(async (folder, index) =>
          answer(await start({ cwd: folder, tools: [lookUp] }), `prompt ${index}`),
        ),
      ),
    ({ body }) =>
      JSON.stringify(body.input).includes('found')
        ? text(/prompt \d/.exec(JSON.stringify(body))[0])
        : call('look_up', { token: 'BTC' }),
  ],
  'a sub-agent': [
    [GENERATIONS.v2.spawn()],
    async ({ start }) => {
      const thread = await start();
      const ended = next(
        thread,
        'notification',
        ({ method, params }) => method === 'turn/completed' && params.threadId !== thread.id,
      );
      return [await answer(thread), (await ended).params.turn];
    },
    text('done'),
  ],
};

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(Object.keys(APPS))('an app sees the same in a replay: %s', async (name) => {
    const [[script, app, fallback], record] = [APPS[name], newRecording()];
    const world = await real({ version, record, fallback, config: { features: GENERATIONS.v2.features } });
    world.stub.push(...script);
    const seen = await app({ ...world, other: world.outside, live: true });
    await world.host.close();

    const again = replaying(record);
    expect(await app(again)).toEqual(seen);
    expect([readdirSync(again.cwd), (await again.host.inspect()).processes]).toEqual([[], []]);
    expect(await again.host.close()).toMatchObject({ reason: 'closed', code: 0, treeEmpty: true });
  });
});

/** Of one turn with an approval. `lines` are the file's, from 1. */
async function recorded() {
  const record = newRecording();
  const { host, start, stub, home } = await real({ record });
  await host.models();
  stub.push(execEscalated('echo hi'), [text('slow'), pause(400), text('done')]);
  await answer(await start({ onApproval: () => 'accept' }));
  await host.close();
  const lines = readFileSync(record, 'utf8').split('\n');
  const edited = (content) => {
    const file = newRecording();
    writeFileSync(file, content);
    return file;
  };
  return { record, home, lines, edited, lineOf: (part) => lines.findIndex((line) => line.includes(part)) + 1 };
}

test('a call that departs fails and says where, and a read may be left out', async () => {
  const { record, lineOf, home } = await recorded();
  const { host, start } = replaying(record);
  const thread = await start({ onApproval: () => 'accept' });
  expect((await failure(thread.startTurn('other'))).message).toContain(
    `${record} at line ${lineOf('"turn/start"')}: in turn/start, input[0].text is "other", and was "go" in the recording`,
  );
  expect((await failure(host.request('thread/list', {}))).message).toContain(
    'thread/list was sent, and the recording has turn/start next',
  );
  expect(await answer(thread)).toBe('done');
  expect((await failure(answer(thread))).message).toContain('only stop() or close() left');
  expect((await host.start()).codexHome).not.toBe(home);
  await host.stop();
  expect((await failure(host.start())).message).toContain('needs another server');

  expect((await failure(replaying(record).start({ mode: FULL }))).message).toMatch(/in thread\/start, .*"never"/);
  const declining = await replaying(record).start({ onApproval: () => 'decline' });
  expect((await failure(answer(declining))).message).toContain(
    `line ${lineOf('{"decision"')}: in the answer to Codex's request, decision is "decline", and was "accept"`,
  );
});

test("the host's checks apply to what is played", async () => {
  const { lines, edited } = await recorded();
  const widen = (line) =>
    line.includes('"received"') ? line.replace('"approvalPolicy":"on-request"', '"approvalPolicy":"never"') : line;
  expect((await failure(replaying(edited(lines.map(widen).join('\n'))).start())).code).toBe('PERMISSION_MISMATCH');

  const isTurns = (line) => line.includes('thread/settings/updated');
  const thread = await replaying(edited(lines.map((line) => (isTurns(line) ? widen(line) : line)).join('\n'))).start({
    onApproval: () => expect.unreachable(),
  });
  expect((await failure(answer(thread))).code).toBe('PERMISSION_MISMATCH');
});

test('wherever a recording is cut off, it plays that far and then says so', async () => {
  const { lines, edited, lineOf } = await recorded();
  const play = async (count) => {
    const { host, start } = replaying(edited(lines.slice(0, count).join('\n') + `\n${lines[count].slice(0, 70)}`));
    const deltas = [];
    const run = async () => {
      await host.models();
      const thread = await start({ onApproval: () => 'accept' });
      thread.on('notification', (notification) => isDelta(notification) && deltas.push(notification.params.delta));
      return answer(thread);
    };
    return [
      await run().catch(({ message }) => /is cut off after line|ends there/.test(message) || message),
      deltas.join(''),
    ];
  };
  const counts = Array.from({ length: lines.length - 3 }, (_, index) => index + 2);
  const [slow, done, end] = [lineOf('"delta":"slow"'), lineOf('"delta":"done"'), lineOf('"turn/completed"')];
  expect(await Promise.all(counts.map(play))).toEqual(
    counts.map((count) => [count < end || 'done', (count < slow ? '' : 'slow') + (count < done ? '' : 'done')]),
  );
});

test('a prompt that is open where the recording is cut off does not stay for ever', async () => {
  const { lines, edited, lineOf } = await recorded();
  const { host, start } = replaying(edited(lines.slice(0, lineOf('/requestApproval')).join('\n')));
  const [error, asked] = await Promise.all([
    failure(start({ onApproval: 'defer' }).then(answer)),
    next(host, 'approvals'),
  ]);
  expect([error.message, asked.length, host.pendingApprovals()]).toEqual([expect.stringContaining('cut off'), 1, []]);
});

test("how often the host reads may differ from the recording's", async () => {
  const { record } = await recorded();
  const { host, start } = replaying(record);
  // The recorded app had asked for the models first, and its one account/read comes later.
  expect(await Promise.all([host.account(), host.account(), host.account()])).toHaveLength(3);
  expect(await answer(await start({ onApproval: () => 'accept' }))).toBe('done');
});

test('speed keeps the recorded pauses, and a file survives an editor', async () => {
  const { lines, edited } = await recorded();
  const { host, start } = replaying(edited(`\ufeff${lines.join('\r\n\r\n')}`), { speed: 0.5 });
  await host.models();
  const times = [];
  const turn = await (await start({ onApproval: () => 'accept' })).startTurn('go');
  for await (const notification of turn) if (isDelta(notification)) times.push(performance.now());
  expect(times[1] - times[0]).toBeGreaterThan(500);
});

test('a call that comes before its time fails, and a turn does not wait for ever for one that is left out', async () => {
  const record = newRecording();
  const { host, start } = fake(undefined, { record });
  await (await (await start()).startTurn('go')).interrupt();
  await start({ mode: FULL });
  await host.close();

  const quit = fake(undefined, { record });
  await (await quit.start()).startTurn('go');
  await quit.host.close();

  const [early, waiting, hanging] = [1, 1, 2].map((number) => replaying(record, { host: number }));
  await early.start();
  const calls = [early.start({ mode: FULL }), waiting.start().then(answer), hanging.start().then(answer)];
  expect((await Promise.all(calls.map(failure))).map(({ message }) => message)).toEqual([
    expect.stringContaining('thread/start was sent before turn/start'),
    expect.stringContaining('goes on only after turn/interrupt'),
    expect.stringContaining('goes on only after stop() or close()'),
  ]);
});

test("a server's faults come back: a line that is no message, a broken one, and a freeze", async () => {
  const record = newRecording();
  const breaks = (server) => {
    server.onTurn = (_, prompt) =>
      prompt === 'break' ? server.write('banner\n{"broken\n') : process.kill(process.pid, 'SIGSTOP');
  };
  const app = async ({ start }) => {
    const thread = await start();
    return [(await failure(answer(thread, 'break'))).message, (await failure(answer(thread, 'freeze'))).message];
  };
  const world = fake(breaks, { record, requestTimeoutMs: 500, graceMs: 100 });
  const seen = await app(world);
  expect(seen).toEqual([expect.stringContaining('cannot be read'), expect.stringContaining('frozen')]);
  expect(await app(replaying(record))).toEqual(seen);
});

test('of several hosts the last is played, or the one that is named', async () => {
  const record = newRecording();
  const hosts = ['one', 'two', 'unused'].map(
    (name) =>
      fake((server, data) => (server.handlers['account/read'] = () => ({ account: { type: data } })), {
        record,
        data: name,
      }).host,
  );
  await Promise.all(hosts.slice(0, 2).map((host) => host.account().then(() => host.close())));
  const typeIn = async (options) => (await replaying(record, options).host.account()).account.type;
  expect([await typeIn(), await typeIn({ host: 1 })]).toEqual(['two', 'one']);
  expect(() => replay(record, { host: 3 })).toThrow('one of [1, 2]');
});

test('what cannot be played is refused at once', async () => {
  const { record, lines, edited } = await recorded();
  for (const [args, problem] of [
    [[join(record, '../none')], 'No such file'],
    [[edited('{"time":1,"pid":1,"event":"spawning"}')], 'it is no recording'],
    [[edited('')], 'it is no recording'],
    [[edited(lines[0])], 'no server was started'],
    [[edited(lines.join('\n').replace('"v":1', '"v":2'))], 'later version'],
    [[edited(lines.with(9, lines[9].slice(0, 50)).join('\n'))], 'line 10 is damaged'],
    [[record, { speed: 0 }], 'speed'],
  ]) {
    expect(() => replay(...args)).toThrow(
      expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(problem) }),
    );
  }
  expect(existsSync(record)).toBe(true);
});
