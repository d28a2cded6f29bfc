import { expect, test } from 'vitest';
import { command, startCommand } from '../support/command.js';
import { fake, fakeLaunch } from '../support/fake.js';
import { mcpConfig } from '../support/mcp.js';
import { isRunning, pidsOf, startApp } from '../support/processes.js';
import { FULL, PINNED, real, vendorOf } from '../support/real.js';
import { root } from '../support/scratch.js';
import { writer } from '../support/writers.js';

test.each(['doctor', 'smoke', 'trace', 'ps', 'leaks', 'check-package'])(
  '%s has help, and refuses an unknown option',
  async (verb) => {
    expect(await command(verb, '--help')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(`Usage: codex-host ${verb}[^]*Exit status`),
    });
    expect(await command(verb, '--nonsense')).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('--nonsense'),
    });
  },
);

test('no verb, or a wrong one, lists the verbs', async () => {
  for (const args of [[], ['constructor']])
    expect(await command(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining('check-package') });
});

test('ps shows a tree under its app, and no escapes', async () => {
  const { host } = fake(undefined, { data: 'x' });
  await host.start();
  await host.request('fake/run', { source: "() => void (process.title = 'evil\\x1b[2J')" }, { unchecked: true });
  const { trees } = (await command('ps', '--json')).json();
  const own = trees.filter(({ appPid }) => appPid === process.pid);
  expect(own.map(pidsOf)).toEqual([pidsOf(await host.inspect())]);
  expect(own[0].app.pid).toBe(process.pid);
  const { stdout } = await command('ps');
  expect(stdout).toMatch(new RegExp(`App ${process.pid}:[^]*MiB.*evil\ufffd`));
});

test('ps names the app of a tree in another PID namespace by its id here', async () => {
  const script = `new (require(${JSON.stringify(root)}).CodexHost)(JSON.parse(process.argv[1])).start().then(() => console.log(1));
    process.stdin.resume().on('end', () => process.exit())`;
  const options = JSON.stringify({
    clientInfo: { name: `contained-${process.pid}`, version: '1' },
    launch: fakeLaunch(),
  });
  const container = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent'];
  await startApp(`${vendorOf(PINNED)}/codex-resources/bwrap`, [
    ...container,
    process.execPath,
    '-e',
    script,
    options,
  ]).hear();
  const { trees } = (await command('ps', '--json')).json();
  const own = trees.filter(({ app }) => app?.command.includes(options));
  expect(own.map(({ appPid, app, processes }) => [appPid, app.command[0], processes[0].parentPid])).toEqual([
    [own[0]?.app.pid, process.execPath, own[0]?.app.pid],
  ]);
});

test("ps knows each process's role, thread and state from outside, and --watch its share of a core", async () => {
  const { host, start, run, cwd, outside } = await real();
  const [open, confined] = [await start({ mode: FULL, config: mcpConfig() }), await start()];
  const writers = [writer(outside, 'daemon'), writer(cwd)];
  await run(open, writers[0].step());
  await run(confined, writers[1].step());
  await writers[1].started();
  const pids = writers.map(({ pid }) => pid());
  process.kill(pids[0], 'SIGSTOP');

  const isOurs = ({ appPid }) => appPid === process.pid;
  const { processes } = (await command('ps', '--json')).json().trees.find(isOurs);
  expect(pids.map((wanted) => processes.find(({ pid }) => pid === wanted))).toMatchObject([
    { role: 'detached', threadId: open.id, itemId: expect.stringMatching(/^call_/), isStopped: true },
    { role: 'command', threadId: confined.id, isStopped: false },
  ]);
  const roles = (list) =>
    list.filter(({ role }) => !['command', 'detached'].includes(role)).map(({ pid, role }) => [pid, role]);
  expect(roles(processes)).toEqual(roles((await host.inspect()).processes));
  expect((await command('ps')).stdout).toMatch(
    new RegExp(`${pids[0]} +detached +${open.id} +stopped +\\d+\\.\\d\\d s`),
  );

  const { child, printed, ended } = startCommand(['ps', '--watch', '--interval', '50ms']);
  await expect.poll(() => printed.stdout).toMatch(new RegExp(`${pids[0]} .* stopped .* 0% `));
  process.kill(pids[0], 'SIGCONT');
  await expect.poll(() => printed.stdout).toMatch(new RegExp(`${pids[0]} .* running `));
  child.kill('SIGINT');
  expect((await ended).status).toBe(0);
});

test.each([
  ['kill -SEGV $$', [], 'crashed: it was ended by SIGSEGV'],
  ['exit 1', ['--after', '30'], 'crashed: it exited with code 1'],
  ['exec ./no-such-app', [], 'never started: it exited with code 127'],
  ['trap "exit 5" TERM; while :; do sleep 0.05; done', ['--after', '500ms'], 'crashed: it exited with code 5'],
])('leaks fails for an app that does `%s`', async (app, options, said) => {
  const result = await command('leaks', ...options, '--', 'sh', '-c', app);
  expect(result).toMatchObject({ status: 1, stdout: expect.stringContaining(`The app ${said}. It left nothing`) });
});

test('leaks lists what an app leaves, and ends it', async () => {
  const result = await command(
    'leaks',
    '--json',
    '--settle',
    '300ms',
    '--',
    'sh',
    '-c',
    'echo noise; (setsid sleep 40 &); exit 3',
  );
  expect([result.status, result.stderr]).toEqual([1, 'noise\n']);
  expect(result.json()).toMatchObject({
    code: 3,
    wasEnded: false,
    treeEmpty: true,
    survivors: [{ command: ['sleep', '40'] }],
  });
  expect(isRunning(result.json().survivors[0].pid)).toBe(false);
});

test('leaks lets children finish by themselves, and passes the output through', async () => {
  const result = await command('leaks', '--settle', '30', '--', 'sh', '-c', 'sleep 0.3 & echo --json');
  expect(result).toMatchObject({ status: 0, stdout: '--json\nThe app exited with code 0, and left nothing behind.\n' });
});

test.each([
  ['TERM', 0],
  ['sigkill', 1],
])('leaks can end the app by %s', async (signal, survivors) => {
  const app = 'sleep 40 & trap "kill $!; exit" TERM; wait';
  const result = await command(
    'leaks',
    '--json',
    '--after',
    '1',
    '--signal',
    signal,
    '--settle',
    '1s',
    '--',
    'sh',
    '-c',
    app,
  );
  expect([result.status, result.json().wasEnded, result.json().survivors.length]).toEqual([survivors, true, survivors]);
});

test('leaks refuses what it cannot run', async () => {
  for (const args of [
    [],
    ['--', 'no-such-app'],
    ['--after', 'soon', '--', 'true'],
    ['--signal', 'KILL', '--', 'true'],
  ]) {
    expect((await command('leaks', ...args)).status).toBe(2);
  }
});
