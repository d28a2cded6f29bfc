import { execFileSync } from 'node:child_process';
import { chmodSync, copyFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { compile, compileLibrary } from '../support/compile.js';
import { expectGone, isRunning, killIfRunning, pidsOf, readProc, runningWith, startApp } from '../support/processes.js';
import { fixture, newFolder, remove, root, scratch } from '../support/scratch.js';

const SHAPES = ['plain', 'ignores-sigterm', 'setsid', 'double-fork', 'stopped', 'forks'];
const ENDINGS = {
  close: ({ app }) => app.tell('close'),
  'server crash': ({ members: [server] }) => killIfRunning(server),
  'process.exit': ({ app }) => app.tell('process.exit'),
  'app SIGKILL': ({ app }) => app.child.kill('SIGKILL'),
  'group SIGKILL': ({ app }) => process.kill(-app.child.pid, 'SIGKILL'),
};
const CASES = SHAPES.flatMap((shape) => Object.keys(ENDINGS).map((ending) => [shape, ending]));
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

// A copy that an unprivileged user can read but not write.
let folder;
const inCopy = (name) => join(folder, name);
beforeAll(() => {
  folder = newFolder();
  chmodSync(folder, 0o755);
  for (const part of ['lib', 'prebuilds', 'package.json']) {
    cpSync(join(root, part), inCopy(`node_modules/codex-host/${part}`), { recursive: true });
  }
  copyFileSync(process.execPath, inCopy('node'));
  copyFileSync(fixture('owns-a-tree.cjs'), inCopy('app.cjs'));
  compile('tree.c', inCopy('tree'));
  compileLibrary('old-kernel.c', inCopy('old-kernel.so'));
});
afterAll(() => remove(folder));

async function startTree(shape, env) {
  const options = { detached: true, cwd: folder, env: { ...process.env, ...env }, ...NOBODY };
  const app = startApp(inCopy('node'), ['app.cjs', inCopy('tree'), shape], options);
  const started = await app.hear();
  onTestFinished(() => killIfRunning(started.bystander));
  const [outer, inner, ...members] = pidsOf(started);
  expect(members.length).toBeGreaterThanOrEqual(2);
  return { app, guardians: { outer, inner }, members, bystander: started.bystander };
}

async function expectNothingLeft({ app, guardians, bystander }) {
  await expectGone(Object.values(guardians));
  expect(runningWith(inCopy('tree')).filter((pid) => pid !== app.child.pid)).toEqual([]);
  expect(isRunning(bystander)).toBe(true);
}

describe.each(['neither', 'outer', 'inner'])('with %s guardian killed', (victim) => {
  test.each(CASES)('a tree that is %s leaves nothing after %s', async (shape, ending) => {
    const tree = await startTree(shape);
    if (victim !== 'neither') process.kill(tree.guardians[victim], 'SIGKILL');
    ENDINGS[ending](tree);
    await expectNothingLeft(tree);
  });
});

test.each([
  ['plain', 'close', { reason: 'closed', code: 0, signal: null, forced: false }],
  ['stopped', 'close', { reason: 'closed', forced: false }],
  ['ignores-sigterm', 'close', { reason: 'closed', code: 0, forced: true }],
  ['setsid', 'server crash', { reason: 'exited', code: null, signal: 'SIGKILL', forced: false }],
])('the report for %s after %s says how it ended, once nothing is left', async (shape, ending, expected) => {
  const tree = await startTree(shape);
  ENDINGS[ending](tree);
  expect(await tree.app.hear()).toMatchObject({ ...expected, treeEmpty: true, survivors: [] });
  expect(tree.members.filter(isRunning)).toEqual([]);
});

test.each([
  ['outer', 'SIGKILL'],
  ['inner', 'SIGKILL'],
  ['outer', 'SIGTERM'],
  ['inner', 'SIGTERM'],
])('the %s guardian getting %s is enough to start the ladder', async (victim, signal) => {
  const tree = await startTree('forks');
  process.kill(tree.guardians[victim], signal);
  expect(await tree.app.hear()).toMatchObject({ reason: 'failed', code: 0, forced: true, treeEmpty: true });
  await expectNothingLeft(tree);
});

test('a guardian that was stopped still does its job', async () => {
  const tree = await startTree('ignores-sigterm');
  process.kill(tree.guardians.inner, 'SIGSTOP');
  tree.app.child.kill('SIGKILL');
  await expectNothingLeft(tree);
});

test('with both guardians killed, the report does not claim an empty tree', async () => {
  const { app, guardians, members } = await startTree('setsid');
  onTestFinished(() => members.forEach(killIfRunning));
  process.kill(guardians.outer, 'SIGSTOP');
  process.kill(guardians.inner, 'SIGKILL');
  process.kill(guardians.outer, 'SIGKILL');
  expect(await app.hear()).toMatchObject({ reason: 'failed', treeEmpty: false });
});

test.each(SHAPES)(
  'without pidfd, close_range or /proc/PID/task/*/children, a tree that is %s still goes',
  async (shape) => {
    const tree = await startTree(shape, { LD_PRELOAD: inCopy('old-kernel.so') });
    expect(readProc(tree.guardians.inner, 'status')).toMatch(/^Seccomp:\s+2/m);
    expect(readProc(tree.guardians.inner, 'maps')).toContain('old-kernel.so');
    tree.app.child.kill('SIGKILL');
    await expectNothingLeft(tree);
  },
);

test.each([
  [
    'a guardian without its executable bit',
    (prebuilds) => chmodSync(join(prebuilds, 'codex-guardian'), 0o644),
    /codex-guardian.*chmod \+x/,
  ],
  [
    'no binaries for this platform',
    (prebuilds) => rmSync(prebuilds, { recursive: true }),
    new RegExp(`for ${process.platform}-${process.arch}.*built for this platform`),
  ],
])('%s fails with the remedy', (_, damage, words) => {
  const { base } = scratch();
  cpSync(inCopy('node_modules'), join(base, 'node_modules'), { recursive: true });
  damage(join(base, `node_modules/codex-host/prebuilds/${process.platform}-${process.arch}`));
  const script = `(async () => new (require('codex-host').CodexHost)({ clientInfo: { name: 'a', version: '1' }, launch: { command: 'true' } }).start())()
    .catch(({ code, message }) => console.log(code, message))`;
  const printed = execFileSync(process.execPath, ['-e', script], { cwd: base, encoding: 'utf8' });
  expect([printed.split(' ')[0], printed]).toEqual(['LAUNCH_FAILED', expect.stringMatching(words)]);
});
