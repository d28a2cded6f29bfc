import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, execEscalated, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { command, startCommand } from '../support/command.js';
import { kill, next, nextPrompt, reach } from '../support/events.js';
import { fake, fakeLaunch } from '../support/fake.js';
import { mcpConfig } from '../support/mcp.js';
import { expectGone, startApp } from '../support/processes.js';
import { clientInfo, real } from '../support/real.js';
import { newRecording, setEnv } from '../support/recordings.js';
import { fixture, scratch } from '../support/scratch.js';

const shown = async (...args) => (await command('trace', ...args)).stdout;

describe.each(['CODEX_HOST_RECORD', 'CODEX_HOST_TRACE'])('the file of %s', (variable) => {
  function newFile() {
    const file = newRecording();
    setEnv({ [variable]: file });
    return file;
  }

  test('says why each server ended', async () => {
    const file = newFile();
    const { host, inServer } = fake((server) => (server.onEof = () => process.on('SIGTERM', () => {})), {
      graceMs: 200,
      requestTimeoutMs: 1500,
    });
    await kill(host);
    await inServer(() => (console.error('out of luck'), process.exit(3))).catch(() => {});
    const frozen = next(host, 'exit');
    await inServer(() => process.kill(process.pid, 'SIGSTOP')).catch(() => frozen);
    await host.start();
    const lost = next(host, 'exit');
    process.kill((await host.inspect()).processes[0].pid, 'SIGKILL');
    await lost;
    await host.start();
    await host.close();
    const idle = fake(undefined, { idleMs: 50 }).host;
    await Promise.all([next(idle, 'exit'), idle.start()]);
    await fake(undefined, { launch: { command: '/no/such/codex' } })
      .host.start()
      .catch(() => {});
    const options = { clientInfo, launch: fakeLaunch((server) => (server.onTurn = server.complete)) };
    const app = startApp(process.execPath, [
      fixture('leaves-a-host-open.cjs'),
      'finishes a turn',
      JSON.stringify(options),
    ]);
    await expectGone((await app.hear()).pids);

    const summary = (await shown(file)).split('\n\n').at(-1);
    expect(summary.match(/(?<=^Host \d, server \d.* ended after [\d.]+ m?s: ).*/gm)).toEqual([
      'it was ended by SIGKILL, which the host had not asked for.',
      'it exited with code 3, which the host had not asked for.',
      expect.stringContaining('it had frozen'),
      'the host gave it up: its guardian was killed.',
      'the app called stop() or close().',
      'nothing had used it for idleMs.',
      expect.stringContaining('it could not be started: No such file'),
      'the app ended without closing its host, so the guardian stopped it.',
    ]);
    expect(summary).toMatch(/did not answer fake\/run #\d in time/);
    expect(summary).toContain('did not end within the grace');
    expect(summary.includes('    out of luck')).toBe(variable === 'CODEX_HOST_RECORD');
  });

  test('says what each turn of a running app is waiting for, and draws it as bars', async () => {
    const file = newFile();
    const { host, start, stub, run } = await real({ graceMs: 300 });
    const threads = [
      await start({ onApproval: 'defer' }),
      await start(),
      await start({ config: mcpConfig('--stubborn') }),
    ];
    const hears = (method) => (notification) => notification.method === method;
    await run(threads[2], exec('sleep 41', { yield_time_ms: 250 }));
    stub.push(execEscalated('true'), exec('sleep 40', { yield_time_ms: 30_000 }), [text('thinking'), pause()]);
    await threads[0].startTurn('go').then(() => nextPrompt(host));
    await reach(await threads[1].startTurn('go'), ({ params }) => params.item?.type === 'commandExecution');
    await reach(await threads[2].startTurn('go'), hears('item/agentMessage/delta'));

    const waiting = async () => (await command('trace', '--json', file)).json().hosts[0].waiting;
    await expect.poll(waiting).toMatchObject([
      { threadId: threads[0].id, waitingFor: expect.stringContaining("the app's answer to") },
      { threadId: threads[1].id, waitingFor: expect.stringMatching(/the command .*(sleep 40|call_)/) },
      { threadId: threads[2].id, waitingFor: expect.stringContaining('the model') },
    ]);
    await threads[1].activeTurn.interrupt();
    await host.close();

    const exported = join(scratch().base, 'events.json');
    expect((await command('trace', '--export', exported, file)).status).toBe(0);
    const bars = JSON.parse(readFileSync(exported, 'utf8')).traceEvents.filter(({ ph }) => ph === 'X');
    const named = (kind) => bars.filter(({ cat }) => cat === kind).map(({ name }) => name);
    expect(['server', 'turn', 'prompt', 'command'].map((kind) => named(kind).length > 0)).not.toContain(false);
    expect([named('turn').length, named('stop')]).toEqual([
      4,
      ['input closed', 'terminating the rest', 'killing the rest'],
    ]);
    expect(named('request').includes('initialize #1')).toBe(variable === 'CODEX_HOST_RECORD');
    const overlaps = (one, other) =>
      one !== other && one.tid === other.tid && one.ts <= other.ts && other.ts < one.ts + one.dur;
    expect(bars.filter((bar) => !(bar.ts >= 0 && bar.dur >= 0) || bars.some((other) => overlaps(bar, other)))).toEqual(
      [],
    );
  });
});

test('a slow request names what held it up, and deltas are joined', async () => {
  const record = newRecording();
  const { host, start, stub } = await real({ record });
  const slow = {
    command: 'sh',
    args: ['-c', 'sleep 1.5; exec "$@"', 'sh', process.execPath, fixture('mcp-server.cjs')],
    required: true,
  };
  stub.push(text([...'in pieces']));
  await (
    await (await start({ config: { 'mcp_servers.slow': slow } })).startTurn('go')
  ).result;
  await host.close();
  const timeline = await shown(record);
  expect(timeline).toMatch(/thread\/start #\d+ waited [\d.]+ s for the MCP server slow to start/);
  expect(timeline).toMatch(/^ +\d+\.\d{3} ← item\/agentMessage\/delta ×9 {2}"in pieces"$/m);
  expect((await shown('--all', record)).match(/agentMessage\/delta/g)).toHaveLength(9);
});

test('--follow waits for the file, tells what is waiting, and goes on in the file that replaces it', async () => {
  const record = newRecording();
  const { child, printed, ended } = startCommand(['trace', '--follow', record]);
  await expect.poll(() => printed.stderr).toContain('Waiting');
  const { host, inServer } = fake(undefined, { record });
  inServer((server) => server.NEVER).catch(() => {});
  await expect
    .poll(() => printed.stdout)
    .toMatch(/fake\/run #\d, .* is waiting for Codex, which has written nothing since/);
  await host.close();
  await expect.poll(() => printed.stdout).toContain('the app called stop() or close()');
  renameSync(record, `${record}.1`);
  await fake(undefined, { record }).host.start();
  await expect.poll(() => printed.stdout).toMatch(/Host 2[^]*handshake complete/);
  child.kill('SIGINT');
  expect((await ended).status).toBe(0);
});

test('text from a recording stays text, whatever field it is in', async () => {
  const file = newRecording();
  const bad = '\x1b]0;title\x07\x9b2J\u202e\r\nforged\x7f';
  const all = {
    threadId: bad,
    name: bad,
    status: 'starting',
    delta: 1,
    item: { type: bad },
    turn: { id: bad, status: 'failed', error: { message: bad } },
  };
  const lines = [
    { format: 'codex-host-recording', v: 1, hostVersion: bad },
    { server: 1, stderr: bad },
    { received: bad },
    ...[bad, 'turn/started', 'turn/completed', 'mcpServer/startupStatus/updated'].map((method) => ({
      received: { method, params: all },
    })),
    { received: { method: bad, params: { delta: bad } } },
    { sent: { id: bad, method: bad, params: null } },
    { received: { id: 1, error: bad } },
    { received: [] },
    { sent: { id: { toString: 1 } } },
    { received: { method: {}, params: { input: [null], item: null, turn: 0 } } },
    { event: bad, [bad]: bad },
    { event: 'stopping', reason: 'failed', cause: bad },
  ];
  writeFileSync(
    file,
    lines.map((line) => JSON.stringify({ time: 1, pid: 1, host: 1, ...line })).join('\n') + '\n{"cut',
  );
  for (const options of [[], ['--all'], ['--json']]) {
    const { status, stdout } = await command('trace', ...options, file);
    expect([status, stdout.includes('unreadable line')]).toEqual([0, true]);
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e|^forged/mu);
  }
});

test('what cannot be read is refused, and is never overwritten', async () => {
  const { base } = scratch();
  const write = (name, content) => (writeFileSync(join(base, name), content), join(base, name));
  const trace = write('trace', '{"time":1,"pid":1,"event":"spawning"}');
  for (const [args, problem] of [
    [[join(base, 'none')], 'ENOENT'],
    [[base], 'EISDIR'],
    [[write('notes', 'my notes\n')], 'no recording and no trace'],
    [[write('later', '{"format":"codex-host-recording","v":2,"time":1,"pid":1}')], 'later version'],
    [['--export', trace, trace], 'another file'],
  ]) {
    expect(await command('trace', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(problem) });
  }
  write('trace.1', '{"time":0,"pid":1,"event":"from before the rotation"}');
  expect(await shown(trace)).toMatch(/from before the rotation[^]*spawning/);
});
