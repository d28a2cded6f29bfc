import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { execEscalated, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { record } from '../support/events.js';
import { fake, fakeLaunch } from '../support/fake.js';
import { expectGone, startApp } from '../support/processes.js';
import { clientInfo, real } from '../support/real.js';
import { setEnv } from '../support/recordings.js';
import { fixture, scratch } from '../support/scratch.js';

const readTrace = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function runApp(env) {
  const launch = fakeLaunch((server) => {
    server.onEof = () => {};
    server.onTurn = (turn) => server.complete(turn);
  });
  const args = [
    fixture('leaves-a-host-open.cjs'),
    'finishes a turn',
    JSON.stringify({ clientInfo, launch, graceMs: 200 }),
  ];
  return startApp(process.execPath, args, { env: { ...process.env, ...env } });
}

test('the app and the file get every step, and at no level a secret', async () => {
  const file = join(scratch().base, 'trace.jsonl');
  setEnv({ CODEX_HOST_TRACE: file, CODEX_HOST_LOG: 'trace', MY_TOKEN: 'secret-value' });
  const { host, start, stub } = await real();
  const records = record(host, 'trace');
  await host.request('account/login/start', { type: 'apiKey', apiKey: 'secret-key' });
  const thread = await start({ onApproval: ({ decisions }) => decisions[1] });
  stub.push(execEscalated('echo secret-command'), text('secret-answer'));
  const turn = await thread.startTurn('secret-prompt');
  await turn.result;
  await host.close();

  const steps = [
    'spawning',
    'server started',
    'handshake complete',
    'thread opened',
    'turn began',
    'prompt opened',
    'prompt answered',
    'turn ended',
    'stopping',
    'input closed',
    'server exited',
    'tree gone',
  ];
  expect(records.map(({ event }) => event).filter((event) => steps.includes(event))).toEqual(steps);
  expect(
    readTrace(file)
      .map(({ event }) => event)
      .filter((event) => steps.includes(event))
      .toSorted(),
  ).toEqual(steps.toSorted());
  expect(records.find(({ event }) => event === 'turn began')).toMatchObject({
    mode: 'ask-for-approval',
    sandbox: 'workspace-write',
    reviewer: 'user',
  });
  expect(records.find(({ event }) => event === 'prompt answered')).toMatchObject({
    span: 'prompt',
    threadId: thread.id,
    turnId: turn.id,
  });
  expect(records.some(({ method }) => method === 'turn/start')).toBe(true);
  expect(JSON.stringify(records) + readFileSync(file, 'utf8')).not.toContain('secret');
});

test('the guardian records its steps after the app is dead', async () => {
  const file = join(scratch().base, 'trace.jsonl');
  const app = runApp({ CODEX_HOST_TRACE: file });
  await expectGone((await app.hear()).pids);
  const own = readTrace(file).filter(({ span, appPid }) => span === 'guardian' && appPid === app.child.pid);
  expect(own.map(({ event }) => event)).toEqual([
    'server started',
    'input closed',
    'terminating the rest',
    'server exited',
    'tree gone',
  ]);
});

test('stderr stays empty unless CODEX_HOST_LOG asks, and then has what passes its filter', async () => {
  const stderrWith = (env) => readAll(runApp(env).child.stderr);
  expect(await stderrWith({})).toBe('');
  const filtered = await stderrWith({ CODEX_HOST_LOG: 'WARN, codex_host::state=info' });
  expect(filtered).toContain('turn ended');
  expect(filtered).not.toContain('spawning');
});

test("a host's listener hears no other host", async () => {
  const [listened, other] = [fake(), fake()];
  const records = record(listened.host, 'trace');
  await other.host.start();
  await listened.host.inspect();
  expect(records).toEqual([]);
});

test.each([
  [{ CODEX_HOST_LOG: 'a=loud' }, /CODEX_HOST_LOG/],
  [{ CODEX_HOST_TRACE: '/nonexistent/trace.jsonl' }, /CODEX_HOST_TRACE.*folder that exists/],
])('%j is refused by name', (variables, words) => {
  setEnv(variables);
  expect(() => fake()).toThrow(words);
});
