import {
  appendFileSync,
  chmodSync,
  existsSync,
  globSync,
  readFileSync,
  readlinkSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { CodexHost } from 'codex-host';
import { exec, httpError, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { fake, fakeLaunch } from '../support/fake.js';
import { mcpServer } from '../support/mcp.js';
import { expectGone, startApp } from '../support/processes.js';
import { FULL, clientInfo, real } from '../support/real.js';
import { entriesOf, newRecording, setEnv } from '../support/recordings.js';
import { fixture, scratch } from '../support/scratch.js';
import { signedOut } from '../support/signed-in.js';
import { tappedCodex } from '../support/tapped-codex.js';

const MIB = 2 ** 20;

test('it has both directions as they were, stderr and the lifecycle, for its owner alone', async () => {
  const [record, tap, began] = [newRecording(), tappedCodex('0.177.4'), Date.now()];
  setEnv({ CODEX_HOST_LOG: 'error', CODEX_HOST_TRACE: join(scratch().base, 'trace') });
  const env = { HOME: scratch().base, RUST_LOG: 'info' };
  const { host, start, run } = await real({ record, launch: tap.launch, env });
  await run(await start(), exec('echo from-the-command'));
  await host.close();

  const entries = await entriesOf(record);
  expect(entries[0]).toMatchObject({ format: 'codex-host-recording', v: 1, pid: process.pid });
  expect(entries.flatMap(({ sent }) => (sent ? `${JSON.stringify(sent)}\n` : [])).join('')).toBe(tap.input());
  const outputs = entries.map(({ received }) => received?.params?.item?.aggregatedOutput);
  expect(outputs).toContain('from-the-command\n');
  expect(entries.some(({ stderr }) => stderr?.includes('INFO'))).toBe(true);
  expect(entries.map(({ event }) => event)).toEqual(expect.arrayContaining(['spawning', 'turn ended', 'tree gone']));
  const times = entries.map(({ time }) => time);
  expect([times[0] >= began, times.at(-1) <= Date.now() + 1]).toEqual([true, true]);
  expect(statSync(record).mode & 0o777).toBe(0o600);
});

test('close() lets go of the file', async () => {
  const record = newRecording();
  const isOpen = () => globSync('/proc/self/fd/*').some((link) => existsSync(link) && readlinkSync(link) === record);
  const { host } = fake(undefined, { record });
  await host.start();
  await host.stop();
  expect(isOpen()).toBe(true);
  await host.close();
  expect(isOpen()).toBe(false);
});

test('no token or key gets in, by whichever way it comes', async () => {
  const record = newRecording();
  const secret = Object.fromEntries(
    ['variable', 'apiKey', 'mcp', 'header', 'argument', 'written', 'stored'].map((name) => [
      name,
      `${name}-abcdefghij`,
    ]),
  );
  const shaped = `sk-proj-${'Ab1'.repeat(16)}`;
  setEnv({ DEPLOY_TOKEN: secret.variable, CODEX_HOST_RECORD: record });
  let tokens;
  const { host, start, run, stub, service, home, cwd } = await signedOut({ onTokenRefresh: () => tokens });
  const stored = service.storeLogin();
  appendFileSync(
    join(home, 'config.toml'),
    `[model_providers.other]\nname = "o"\nhttp_headers = { X-Anything = "${secret.header}" }\nexperimental_bearer_token = "${secret.stored}"\n`,
  );
  await host.request('getAuthStatus', { includeToken: true });
  await host.request('fs/readFile', { path: join(home, 'auth.json') }, { unchecked: true });
  await host.signIn({ type: 'chatgptAuthTokens', ...(tokens = service.issueTokens()) });
  await host.request('account/logout');
  await host.signIn({ type: 'apiKey', apiKey: secret.apiKey });
  const write = {
    keyPath: 'model_providers.other.experimental_bearer_token',
    value: secret.written,
    mergeStrategy: 'replace',
  };
  await host.request('config/value/write', write);
  const server = { ...mcpServer('--', '--api-key', secret.argument), env: { ANY_NAME: secret.mcp }, required: false };
  const thread = await start({ mode: FULL, config: { 'mcp_servers.fixture': server } });
  writeFileSync(join(cwd, 'notes'), `${secret.variable} ${shaped}`);
  await run(thread, exec(`cat notes '${home}/auth.json' '${home}/config.toml'; env`));
  stub.push(
    text([...`The keys are ${shaped} and ${secret.apiKey}.`]),
    httpError(400, `Incorrect key: ${secret.apiKey}`),
  );
  for (const prompt of [`Use ${shaped}.`, 'Again.']) await (await thread.startTurn(prompt)).result;
  await host.close();

  const entries = await entriesOf(record);
  const streamed = entries.map(({ received }) => received?.params?.delta ?? '').join('');
  const decoded = entries.map(({ received }) => Buffer.from(received?.result?.dataBase64 ?? '', 'base64')).join('');
  const all = readFileSync(record, 'utf8') + streamed + decoded;
  expect([...Object.values(secret), shaped, stored, tokens.accessToken].filter((each) => all.includes(each))).toEqual(
    [],
  );
  expect(all).toMatch(/Incorrect key: \[hidden\][^]*The keys are [^]*"access_token": ?"\[hidden\]"/);
  // An app that the agent runs would write into this file.
  expect(JSON.stringify(stub.requests)).toMatch(/CODEX_HOME=/);
  expect(JSON.stringify(stub.requests)).not.toMatch(/CODEX_HOST_RECORD=/);
});

test('a flood fills it up to its limit, and the end of the server is still there', async () => {
  const record = newRecording();
  const { host, inServer } = fake(undefined, { record });
  await inServer(async (server) => {
    for (let count = 0; count < 80; count++) await server.notify('noise', { text: ' '.repeat(2 ** 20) });
  });
  await host.close();
  expect(statSync(record).size).toBeGreaterThan(55 * MIB);
  expect(statSync(record).size).toBeLessThanOrEqual(64 * MIB);
  expect((await entriesOf(record)).flatMap(({ event }) => event ?? []).slice(3)).toEqual(
    expect.arrayContaining(['recording full', 'stopping', 'tree gone']),
  );

  await fake(undefined, { record }).host.close();
  expect([statSync(`${record}.1`).size > 55 * MIB, (await entriesOf(record)).length]).toEqual([true, 1]);
});

test('a second run adds to the file, also after half a line, and makes it private again', async () => {
  const record = newRecording();
  for (const run of [1, 2]) {
    const { host } = fake(undefined, { record });
    await host.start();
    await host.close();
    if (run === 2) break;
    truncateSync(record, statSync(record).size - 20);
    chmodSync(record, 0o644);
  }
  const entries = await entriesOf(record);
  expect(entries.filter(({ format }) => format)).toHaveLength(2);
  expect(entries.filter(({ event }) => event === 'unreadable line')).toHaveLength(1);
  expect(statSync(record).mode & 0o777).toBe(0o600);
});

test('a file that is something else is refused at once, and stays as it is', () => {
  const { base } = scratch();
  const notes = join(base, 'notes.txt');
  writeFileSync(notes, 'mine');
  for (const [record, problem] of [
    [notes, 'holds something else'],
    [base, 'is no file'],
    [join(base, 'none/x'), 'folder that exists'],
    ['', "a file's path"],
    [true, "a file's path"],
  ]) {
    const error = { code: 'INVALID_ARGUMENT', message: expect.stringContaining(problem) };
    expect(() => new CodexHost({ clientInfo, record })).toThrow(expect.objectContaining(error));
  }
  expect([readFileSync(notes, 'utf8'), existsSync(`${notes}.1`)]).toEqual(['mine', false]);
});

test("the guardian adds its steps after the app's death", async () => {
  const record = newRecording();
  const options = { clientInfo, record, launch: fakeLaunch((server) => (server.onTurn = server.complete)) };
  const app = startApp(process.execPath, [
    fixture('leaves-a-host-open.cjs'),
    'finishes a turn',
    JSON.stringify(options),
  ]);
  await expectGone((await app.hear()).pids);
  expect(await entriesOf(record)).toContainEqual(
    expect.objectContaining({ event: 'tree gone', appPid: app.child.pid }),
  );
});
