// What has to hold on every system. It needs only Node and the fixture in MISBEHAVING_TREE, so it also runs under Wine.
const assert = require('node:assert/strict');
const { fork, spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, dirname, join, parse } = require('node:path');
const { after, test } = require('node:test');
const { setTimeout: sleep } = require('node:timers/promises');
const { Worker } = require('node:worker_threads');
const { CodexHost } = require('codex-host');
const {
  addFile,
  createProfile,
  exec,
  pause,
  replay,
  startModelStub,
  text,
  writeCodexConfig,
} = require('codex-host/testing');

const tree = process.env.MISBEHAVING_TREE;
const isWindows = process.platform === 'win32';
const isWine = isWindows && 'WINEPREFIX' in process.env;
const main = join(dirname(require.resolve('codex-host')), 'cli/main.js');
const clientInfo = { name: 'portable', version: '1' };
const base = realpathSync.native(mkdtempSync(join(tmpdir(), '可 portable-')));
after(() => rmSync(base, { recursive: true, force: true, maxRetries: 10 }));

let serial = 0;
function newTree(shape) {
  const pidFile = join(base, `pids-${++serial}`);
  const options = { clientInfo, launch: { command: tree, args: [shape, pidFile] }, graceMs: 400 };
  return { options, pids: () => readFileSync(pidFile, 'utf8').trim().split('\n').map(Number) };
}

function isRunning(pid) {
  try {
    return process.platform === 'linux'
      ? !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function expectGone(pids) {
  for (const deadline = Date.now() + 10_000; pids().some(isRunning); await sleep(20)) {
    assert.ok(Date.now() < deadline, `still running: ${pids().filter(isRunning)}`);
  }
}

function command(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [main, ...args], { encoding: 'utf8' });
  assert.ok(stdout, stderr);
  return { status, ...JSON.parse(stdout) };
}

const ENDINGS = {
  close: ({ app }) => app.send('close'),
  'a server crash': ({ pid }) => process.kill(pid, 'SIGKILL'),
  'process.exit': ({ app }) => app.send('exit'),
  'the app being killed': ({ app }) => app.kill('SIGKILL'),
  // On macOS nothing can take over from the one guardian.
  ...(process.platform !== 'darwin' && {
    'a guardian being killed': ({ processes }) => process.kill(processes[0].pid, 'SIGKILL'),
  }),
};

for (const shape of ['plain', 'deaf', 'detached', 'orphaned', 'breaking-away', 'forking']) {
  for (const [name, end] of Object.entries(ENDINGS)) {
    test(`a tree that is ${shape} leaves nothing after ${name}`, async (t) => {
      const { options, pids } = newTree(shape);
      // Detached, or on Windows Node's own Job would do the guardian's work.
      const app = fork(join(__dirname, 'app.cjs'), [JSON.stringify(options)], { detached: true, stdio: 'ignore' });
      const bystander = spawn(tree, ['idle', join(base, 'bystanders')], { stdio: 'ignore' });
      t.after(() => [app, bystander].forEach((child) => child.kill('SIGKILL')));
      const [started] = await once(app, 'message');
      assert.ok(started.processes, JSON.stringify(started));
      assert.ok(pids().filter(isRunning).length >= 2);
      const reported = once(app, 'message');
      end({ app, ...started });
      await expectGone(() => [...pids(), started.processes[0].pid]);
      assert.ok(isRunning(bystander.pid));
      if (name !== 'close') return;
      const [{ treeEmpty, survivors, forced }] = await reported;
      assert.deepEqual(
        [treeEmpty, survivors, forced],
        [process.platform !== 'darwin', [], isWindows && shape === 'deaf'],
      );
    });
  }
}

test("after the app's death the server still gets its grace", async (t) => {
  const mark = join(base, 'tidied up');
  const server = `process.stdin.once('data', () => console.log('{"id":1,"result":{}}'))
    .on('end', () => setTimeout(() => require('fs').writeFileSync(process.argv[1], ''), 300))`;
  const options = { clientInfo, launch: { command: process.execPath, args: ['-e', server, mark] }, graceMs: 8000 };
  const app = fork(join(__dirname, 'app.cjs'), [JSON.stringify(options)], { detached: true, stdio: 'ignore' });
  t.after(() => app.kill('SIGKILL'));
  const [{ pid }] = await once(app, 'message');
  app.kill('SIGKILL');
  await expectGone(() => [pid]);
  assert.ok(existsSync(mark));
});

test('arguments and environment arrive exactly, and the exit is reported', async () => {
  const args = ['', 'a b', '"', 'x\\', 'y \\', '\\"q\\\\"', '%PATH% & ^', '汉字'];
  const server =
    'console.error(JSON.stringify([process.argv.slice(1), process.env.PATH, process.env.Added])); process.exitCode = 7';
  const env = { [isWindows ? 'pAtH' : 'PATH']: 'replaced', Added: 'é' };
  const host = new CodexHost({ clientInfo, env, launch: { command: process.execPath, args: ['-e', server, ...args] } });
  const { exit } = await host.start().catch((error) => error);
  assert.deepEqual([exit.code, JSON.parse(exit.stderr)], [7, [args, 'replaced', 'é']]);
});

test('a program that cannot be started fails clearly, and so does a batch file', async () => {
  writeFileSync(join(base, 'server.cmd'), 'echo');
  for (const name of ['missing', 'server.cmd']) {
    await assert.rejects(new CodexHost({ clientInfo, launch: { command: join(base, name) } }).start(), {
      code: 'LAUNCH_FAILED',
    });
  }
});

test('inspect() and ps list the tree', async () => {
  const { options, pids } = newTree(process.platform === 'darwin' ? 'detached' : 'orphaned');
  const host = new CodexHost(options);
  await host.start();
  const own = command('ps', '--json').trees.filter(({ appPid }) => appPid === process.pid);
  for (const { processes } of [await host.inspect(), own[0]]) {
    assert.match(processes[0].name, /^codex-guardian/);
    assert.deepEqual(
      pids()
        .filter(isRunning)
        .filter((pid) => !processes.some((listed) => listed.pid === pid)),
      [],
    );
  }
  await host.close();
});

test('leaks ends what an app leaves', () => {
  const { options, pids } = newTree('detached');
  const { status, survivors } = command('leaks', '--json', '--settle', '300ms', '--', tree, ...options.launch.args);
  assert.deepEqual([status, survivors.some(({ pid }) => pid === pids()[1])], [1, true]);
  assert.deepEqual(pids().filter(isRunning), []);
});

test('a terminated worker takes its tree along', async () => {
  const { options, pids } = newTree('deaf');
  const script = `const { parentPort, workerData: [path, options] } = require('node:worker_threads');
    new (require(path).CodexHost)(options).start().then(() => { parentPort.postMessage('started'); for (;;); })`;
  const worker = new Worker(script, { eval: true, workerData: [require.resolve('codex-host'), options] });
  await once(worker, 'message');
  await worker.terminate();
  await expectGone(pids);
});

test('the real Codex runs a turn that writes a file and resumes it, and its recording is played back', async (t) => {
  const [codexHome, cwd] = [join(base, 'home'), join(base, 'Project')];
  mkdirSync(cwd);
  const model = await startModelStub([addFile('hello.txt', 'hi'), text(['do', 'ne']), text('again')]);
  writeCodexConfig(codexHome, model.url);
  const record = join(base, 'recording.jsonl');
  const host = new CodexHost({ clientInfo, codexHome, env: { HOME: codexHome }, record, startTimeoutMs: 120_000 });
  t.after(() => host.close().then(model.close));
  assert.equal((await host.start()).codexVersion, '0.177.4');

  const spelling = isWindows ? `\\\\?\\${cwd.toUpperCase()}` : cwd.replace(/^\/private/, '');
  const thread = await host.startThread({ cwd: spelling, mode: isWindows ? 'danger-full-access' : 'ask-for-approval' });
  assert.equal((await (await thread.startTurn('go')).result).text, 'done');
  assert.equal(readFileSync(join(cwd, 'hello.txt'), 'utf8'), 'hi\n');
  assert.deepEqual((await host.stop()).survivors, []);
  assert.equal((await (await thread.startTurn('more')).result).text, 'again');

  const again = new CodexHost({ clientInfo, launch: replay(record) });
  t.after(() => again.close());
  const played = await again.startThread({ cwd: base, mode: thread.mode });
  assert.equal((await (await played.startTurn('go')).result).text, 'done');
});

test('after setUpSandbox() the sandboxed modes work, in a thread that was open before too', async (t) => {
  const profile = await createProfile({ parent: base, config: { tables: '[windows]' } });
  const { codexHome, env, cwd, model } = profile;
  const host = new CodexHost({ clientInfo, codexHome, env, startTimeoutMs: 120_000 });
  t.after(() => host.close().then(profile.close));
  const thread = await host.startThread({ cwd, mode: 'danger-full-access' });
  await (
    await thread.startTurn('before')
  ).result;
  assert.equal((await host.allowedModes()).length, isWindows ? 1 : 4);
  if (isWindows) await assert.rejects(thread.setMode('read-only'), { message: /setUpSandbox/ });

  // The elevated one would change a real machine. Under Wine it fails, which shows the fallback.
  await host.setUpSandbox(isWine ? {} : { mode: 'unelevated' });
  assert.equal((await host.allowedModes()).length, 4);
  await thread.setMode('ask-for-approval');
  model.push(exec('echo hi> made.txt', isWindows ? { shell: 'cmd.exe' } : {}), text('done'));
  assert.equal((await (await thread.startTurn('after')).result).text, 'done');
  assert.ok(existsSync(join(cwd, 'made.txt')));
});

test('doctor finds that this system keeps the promises', async (t) => {
  const { codexHome, close } = await createProfile({ parent: base, config: { tables: '[windows]' } });
  t.after(close);
  const { checks } = command('doctor', '--json', '--codex-home', codexHome);
  const failures = checks.filter(({ ok }) => !ok).map(({ name, detail }) => `${name}: ${detail}`);
  // That home has no Windows sandbox. Wine's PowerShell does nothing and its sandbox confines nothing: doctor has to notice.
  const expected = [
    ...(isWindows ? [/^sandbox: .*notConfigured.*setUpSandbox/] : []),
    ...(isWine ? [/^shell: PowerShell/] : []),
    ...(isWine ? [/^read-only: A command could write/, /^ask-for.*write outside/, /^approve-for.*write outside/] : []),
  ];
  assert.equal(failures.length, expected.length, failures.join('\n'));
  expected.forEach((pattern, index) => assert.match(failures[index], pattern));
  assert.ok(checks.some(({ name, skipped }) => name === 'app killed' && !skipped));
});

test('Codex starts from a path of more than 260 characters', async (t) => {
  const modules = join(dirname(main), isWine ? '../../../@openai' : '../../node_modules/@openai/codex');
  const vendor = join(
    isWine ? modules : dirname(realpathSync(modules)),
    `codex-${process.platform}-${process.arch}/vendor`,
  );
  const original = join(vendor, readdirSync(vendor)[0], isWindows ? 'bin/codex.exe' : 'bin/codex');
  const codexPath = join(base, ...Array(6).fill('a long folder name '.repeat(3).trim()), basename(original));
  mkdirSync(dirname(codexPath), { recursive: true });
  copyFileSync(original, codexPath);
  const { codexHome, env, close } = await createProfile({ parent: base });
  const host = new CodexHost({ clientInfo, codexHome, env, launch: { codexPath }, startTimeoutMs: 120_000 });
  t.after(() => host.close().then(close));
  assert.equal((await host.start()).codexVersion, '0.177.4');
});

test('leaks runs a script by the name that the user types, as it has to for npm', () => {
  const [script, mark] = [join(base, isWindows ? 'my tool.cmd' : 'my tool'), join(base, 'a mark')];
  writeFileSync(script, isWindows ? '@echo ran> %1\r\n' : '#!/bin/sh\necho ran >"$1"\n', { mode: 0o755 });
  assert.equal(command('leaks', '--json', '--', join(base, 'my tool'), mark).status, 0);
  assert.equal(readFileSync(mark, 'utf8').trim(), 'ran');
  const { status, stderr } = spawnSync(process.execPath, [main, 'leaks', '--', script, `${mark}&echo`]);
  assert.deepEqual([status, /more than a word/.test(stderr)], isWindows ? [2, true] : [0, false]);
});

test('smoke passes for an app that completes a turn', () => {
  const app = `const { CodexHost } = require(process.argv[1]);
    new CodexHost({ clientInfo: { name: 'smoked', version: '1' }, startTimeoutMs: 120000 })
      .startThread({ cwd: require('os').homedir(), mode: 'danger-full-access' })
      .then((thread) => thread.startTurn('go'))`;
  const options = ['--json', '--timeout', '2m', '--package', parse(__dirname).root];
  const { status, checks } = command(
    'smoke',
    ...options,
    '--',
    process.execPath,
    '-e',
    app,
    require.resolve('codex-host'),
  );
  assert.deepEqual([status, checks.filter(({ ok }) => !ok)], [0, []]);
});

test("a command's daemon is listed with its owner, and ends with the rights that started it", async (t) => {
  const [codexHome, cwd] = [join(base, 'owners-home'), join(base, 'owners')];
  mkdirSync(cwd);
  const model = await startModelStub([], { fallback: text('done') });
  writeCodexConfig(codexHome, model.url);
  const host = new CodexHost({ clientInfo, codexHome, env: { HOME: codexHome }, startTimeoutMs: 120_000 });
  t.after(() => host.close().then(model.close));
  const open = () => host.startThread({ cwd, mode: 'danger-full-access' });

  /** A turn that leaves a daemon, and then ends or goes on. */
  async function leaveDaemon(thread, shape, last = text('done')) {
    const pidFile = `pids-${++serial}`;
    // Wine has no PowerShell.
    const command = exec(
      `${isWindows ? tree : `'${tree}'`} ${shape} ${pidFile}`,
      isWindows ? { shell: 'cmd.exe' } : {},
    );
    const hasRun = new Promise((resolve) => model.push(command, () => (resolve(), last)));
    const [turn] = await Promise.all([thread.startTurn('go'), hasRun]);
    const pids = () => readFileSync(join(cwd, pidFile), 'utf8').trim().split('\n').map(Number);
    for (const deadline = Date.now() + 10_000; pids().length < 2; await sleep(20)) assert.ok(Date.now() < deadline);
    return { turn, pid: pids()[1] };
  }

  const [thread, other] = [await open(), await open()];
  const untraced = await leaveDaemon(other, 'daemon-without-ids');
  const earlier = await leaveDaemon(thread, 'daemon');
  await earlier.turn.result;
  const listed = await leaveDaemon(thread, 'daemon');
  await listed.turn.result;
  const latest = await leaveDaemon(thread, 'daemon', pause());
  const running = () => [untraced, earlier, listed, latest].map(({ pid }) => isRunning(pid));
  const { role, threadId } = (await host.inspect()).processes.find(({ pid }) => pid === earlier.pid);
  assert.deepEqual([role, threadId, running()], ['detached', thread.id, [true, true, true, true]]);

  await latest.turn.interrupt();
  assert.deepEqual(running(), [true, true, true, false]);
  const command = (await thread.commands()).find(({ osPid }) => osPid === listed.pid);
  await thread.stopCommand(command.processId);
  assert.deepEqual([command.detached, running()], [true, [true, true, false, false]]);
  await thread.release();
  assert.deepEqual(running(), [true, false, false, false]);
  await other.release();
  assert.deepEqual(running(), [false, false, false, false]);
});
