// The smoke harness runs the same command on packaged Electron apps.
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { command, failed, startCommand } from '../support/command.js';
import { ELECTRON_FLAGS, electronBinary } from '../support/electron.js';
import { expectGone, isRunning, runningWith } from '../support/processes.js';
import { entriesOf, setEnv } from '../support/recordings.js';
import { fixture, root, scratch } from '../support/scratch.js';

const APP = [process.execPath, fixture('smoked-app.cjs')];

/** With a home and a temporary folder of its own, to see what is written where. */
function start(options, app) {
  const { user, temp } = scratch('user', 'temp');
  const env = { ...process.env, HOME: user, TMPDIR: temp, OPENAI_API_KEY: 'the-real-one', CODEX_HOME: user };
  const started = startCommand(['smoke', '--package', root, ...options, '--', ...app], { env, cwd: user });
  return { ...started, left: () => [...readdirSync(user), ...readdirSync(temp)] };
}

const smoke = (words, ...options) =>
  start(['--json', '--settle', '1s', ...options], [...APP, ...words.split(' ')]).ended;

function driveModule(source) {
  const file = join(scratch().base, 'drive #1.mjs');
  writeFileSync(file, source);
  return file;
}

test('an app with a home of its own passes, also below a launcher, and nothing stays on the disk', async () => {
  const { ended, left } = start(['--signed-in'], ['sh', '-c', '"$@"; exit $?', 'sh', ...APP, 'login']);
  const { status, stdout } = await ended;
  expect(stdout).toMatch(
    /^skipped package.*\nok +turn +Codex 0\.177\.4 .*\nok +origin .*bin\/codex\n.*codex-guardian\nok +no crash.*\nok +normal end.*SIGTERM\nok +SIGKILL.*\n$/,
  );
  expect([status, left()]).toEqual([0, []]);
});

test.each(['plain exits', 'plain ephemeral'])('an app that does not use this package passes: %s', async (words) => {
  const result = await smoke(words, '--settle', '4s');
  expect([result.status, failed(result), result.json().logs]).toEqual([0, {}, null]);
});

test('a Codex from outside the project fails, and the logs and the recording are kept', async () => {
  const logs = join(scratch().base, 'new/logs');
  const result = await command('smoke', '--json', '--logs', logs, '--', '/usr/bin/env', ...APP, 'exits');
  expect([result.status, failed(result)]).toEqual([
    1,
    { origin: expect.stringMatching(`outside ${join(root, 'tests')}[^]*bin/codex\n[^]*codex-guardian`) },
  ]);
  const kept = result.json().logs;
  expect([kept.startsWith(logs), readFileSync(join(kept, 'normal/app.log'), 'utf8')]).toEqual([
    true,
    'This is the scripted model.\n',
  ]);
  const heard = async (run) =>
    (await entriesOf(join(kept, run, 'recording.jsonl'))).map(({ received }) => received?.method);
  expect([
    (await heard('normal')).includes('turn/completed'),
    (await heard('killed')).includes('turn/completed'),
  ]).toEqual([true, false]);
});

test.each([
  ['idles', ['--timeout', '1s'], { turn: /No Codex asked the scripted model within 1 s.*--drive/ }],
  ['crashes-at-once', [], { turn: /before the app crashed\.$/, 'no crash': /exited with code 1[^]*Error: No display/ }],
  ['login', [], { turn: /No Codex asked/, 'no crash': /LOGIN_REQUIRED/ }],
  ['crashes', [], { 'no crash': /crashed: it exited with code 3/ }],
  ['crashes-on-quit', [], { 'no crash': /it was ended by SIGABRT while it was quitting/ }],
  ['idles ignores-sigterm', ['--timeout', '1s'], { turn: /No Codex/, 'normal end': /did not end after SIGTERM/ }],
  ['leaks exits', [], { 'normal end': /sleep 45/, SIGKILL: /sleep 45/ }],
  ['leaks-if-killed exits', [], { SIGKILL: /1 s after SIGKILL in the middle of a turn[^]*sleep 45/ }],
])('it fails for an app that %s', async (words, options, expected) => {
  const result = await smoke(words, ...options);
  const matchers = Object.entries(expected).map(([name, pattern]) => [name, expect.stringMatching(pattern)]);
  expect([result.status, failed(result)]).toEqual([1, Object.fromEntries(matchers)]);
  expect([...result.stdout.matchAll(/(\d+) .{10,30} sleep 45/g)].filter(([, pid]) => isRunning(pid))).toEqual([]);
});

test('a drive module runs in both runs, may print, and scripts the model', async () => {
  const drive = driveModule(`
    import { readFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    export default async ({ run, pid, env, model, signal }) => {
      console.log(run, env.OPENAI_API_KEY);
      setInterval(() => {}, 1000);
      if (process.env.FAILS) model.push({ status: 400, message: 'scripted failure' });
      while (!readFileSync(new URL('app.log', 'file://' + env.CODEX_HOST_RECORD), 'utf8').includes('ready')) await sleep(20);
      process.kill(pid, 'SIGUSR2');
      if (run === 'killed') await sleep(40_000, undefined, { signal });
    };`);
  const result = await smoke('waits exits', '--drive', drive);
  expect([result.status, result.json().checks[1].name, result.stderr]).toEqual([
    0,
    'drive',
    'normal undefined\nkilled undefined\n',
  ]);

  const failing = driveModule(readFileSync(drive, 'utf8').replace('process.env.FAILS', 'true'));
  expect(failed(await smoke('waits exits', '--drive', failing))).toEqual({
    turn: expect.stringMatching(/did not complete its turn[^]*failed: .*scripted failure/),
  });
});

test.each([
  ['throws', "export default () => { throw new Error('No such button.') }", 'No such button.'],
  ['throws later', "export default () => void Promise.reject(new Error('Stray.'))", 'Stray.'],
  ['needs a window', 'export default ({ cdpUrl }) => cdpUrl', 'add --electron'],
  ['hangs', 'export default () => new Promise(() => {})', 'had not returned'],
])('it fails for a drive that %s', async (_, source, problem) => {
  const result = await smoke('idles', '--timeout', '1s', '--drive', driveModule(source));
  expect([result.status, failed(result).drive]).toEqual([1, expect.stringContaining(problem)]);
});

test('a drive that is not finished when the app exits fails, and so does a fault of the command itself', async () => {
  const hanging = driveModule('export default () => new Promise(() => {})');
  expect(failed(await smoke('exits', '--timeout', '3s', '--drive', hanging))).toEqual({
    drive: expect.stringContaining('had not returned'),
  });
  const blocksLogs = driveModule(`import { mkdirSync } from 'node:fs';
    export default ({ env }) => mkdirSync(env.CODEX_HOST_RECORD.replace('recording.jsonl', 'model-requests.json'))`);
  expect(await smoke('exits', '--drive', blocksLogs)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('EISDIR'),
  });
});

test('what cannot be run is refused, and leaves no manifest', async () => {
  const { base } = scratch();
  const [manifest, broken] = [join(base, 'manifest.json'), join(base, 'broken')];
  writeFileSync(manifest, 'of an earlier run');
  writeFileSync(broken, '#!/no/such/interpreter', { mode: 0o755 });
  const cases = [
    [[], [], 'the app to run'],
    [[], ['no-such-app'], 'never started'],
    [[], [broken], 'never started'],
    [[], [base], 'it is a folder'],
    [['--timeout', 'soon'], APP, '--timeout'],
    [['--package', join(base, 'none')], APP, '--package'],
    [['--drive', 'none.mjs'], APP, 'none.mjs'],
    [['--drive', driveModule('export const x = 1')], APP, 'as its default'],
    [['--drive', driveModule('import "absent"')], APP, "'absent'"],
    [['--manifest', manifest], APP, 'a packaged Electron app'],
  ];
  for (const [options, app, problem] of cases) {
    const { ended, left } = start(options, app);
    expect([await ended, left()]).toMatchObject([
      { status: 2, stdout: '', stderr: expect.stringContaining(problem) },
      [],
    ]);
  }
  expect(existsSync(manifest)).toBe(false);
});

test.each(['SIGINT', 'SIGKILL'])('%s for the command ends the app', async (signal) => {
  const mark = `mark-${signal}-${process.pid}`;
  const { child, ended, left } = start([], [...APP, 'idles', mark]);
  // The command, two guardians and the app.
  await expect.poll(() => runningWith(mark).length).toBe(4);
  const pids = runningWith(mark);
  child.kill(signal);
  await Promise.all([ended, expectGone(pids)]);
  if (signal === 'SIGINT') expect(left()).toEqual([]);
});

describe('an Electron app', () => {
  const app = (...words) => [electronBinary(), fixture('shows-an-answer.cjs'), ...words];

  test('passes below its npm launcher, on a display that the command starts', async () => {
    const launcher = join(root, 'electron-smoke/node_modules/.bin/electron');
    setEnv({ DISPLAY: '', ELECTRON_OVERRIDE_DIST_PATH: dirname(electronBinary()) });
    const { ended, left } = start(['--json'], app().with(0, launcher));
    expect([failed(await ended), (await ended).status, left()]).toEqual([{}, 0, []]);
  });

  test.each([
    ['exits-at-once', 'it exited with code 4'],
    ['throws-at-once', 'its main process threw Error: At once.'],
    ['throws', 'its main process threw Error: Later.'],
    ['loses-its-window', "a window's renderer is gone (crashed)"],
    ['loses-its-helper', 'its utility process "Helper" is gone'],
  ])('fails if it %s', async (word, crash) => {
    const result = await start(['--json'], app(word)).ended;
    expect([result.status, failed(result)['no crash']]).toEqual([1, expect.stringContaining(crash)]);
  });

  test('fails in leaks too, if it throws at launch', async () => {
    const { base } = scratch();
    const args = ['leaks', '--after', '30', '--', ...app('throws-at-once'), ...ELECTRON_FLAGS];
    const result = await startCommand(args, { env: { ...process.env, HOME: base } }).ended;
    expect(result).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('crashed: its main process threw'),
      stderr: expect.stringContaining('At once.'),
    });
  });
});
