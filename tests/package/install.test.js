import { execFile } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PNPM } from '../../scripts/lib/install.mjs';
import { fixture, newFolder, remove, root, scratch } from '../support/scratch.js';

const TWENTY_MINUTES = 20 * 60_000;
// Without what `npm test` sets, as in a user's own shell.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name)),
);
const run = async (cwd, program, args, more) =>
  (await promisify(execFile)(program, args, { cwd, env: { ...env, ...more } })).stdout;

let packed;
let tarball;
beforeAll(async () => {
  packed = newFolder();
  const [{ filename }] = JSON.parse(await run(root, 'npm', ['pack', '--json', '--pack-destination', packed]));
  tarball = join(packed, filename);
}, TWENTY_MINUTES);
afterAll(() => remove(packed));

function newApp() {
  const { base } = scratch();
  const app = join(base, '我的 app');
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{ "private": true }');
  return app;
}

async function expectUsable(app) {
  copyFileSync(fixture('consumer.mts'), join(app, 'esm.mts'));
  copyFileSync(fixture('consumer.mts'), join(app, 'commonjs.cts'));
  const types = ['--types', 'node', '--typeRoots', join(root, 'node_modules/@types')];
  const options = ['--strict', '--module', 'node16', '--target', 'es2022', ...types];
  await run(app, process.execPath, [
    join(root, 'node_modules/typescript/bin/tsc'),
    ...options,
    'esm.mts',
    'commonjs.cts',
  ]);
  for (const program of ['esm.mjs', 'commonjs.cjs']) {
    expect(await run(app, process.execPath, [program], { HOME: app, PATH: '/nonexistent' })).toBe('hello true\n');
  }
}

test('the tarball has the binaries, and no install script, local path or credential', async () => {
  await run(packed, 'tar', ['xzf', tarball]);
  const folder = join(packed, 'package');
  const files = readdirSync(folder, { recursive: true }).filter((file) => statSync(join(folder, file)).isFile());
  const prebuilds = `prebuilds/${process.platform}-${process.arch}`;
  expect(files).toEqual(expect.arrayContaining([`${prebuilds}/codex-host.node`, 'LICENSE', 'README.md']));
  expect(statSync(join(folder, prebuilds, 'codex-guardian')).mode & 0o111).toBe(0o111);
  expect(files.filter((file) => /(^|\/)\.|auth\.json|binding\.gyp|^(tests|native|scripts)\//.test(file))).toEqual([]);
  expect(Object.keys(JSON.parse(readFileSync(join(folder, 'package.json'))).scripts).join()).not.toContain('install');
  for (const local of [root, `${homedir()}/.`, 'registry/src']) {
    expect(
      files.filter((file) => readFileSync(join(folder, file)).includes(local)),
      local,
    ).toEqual([]);
  }
});

test.each([
  ['npm', ['npm', 'install', '--no-audit', '--prefer-offline']],
  ['pnpm', ['npx', '--yes', PNPM, 'add', '--prefer-offline']],
])(
  'the tarball works under %s, from ESM and CommonJS, with types',
  { timeout: TWENTY_MINUTES },
  async (_, [program, ...args]) => {
    const app = newApp();
    await run(app, program, [...args, tarball]);
    await expectUsable(app);
  },
);

test('an install from git builds the package, and works', { timeout: TWENTY_MINUTES }, async () => {
  // A repository of the working tree, so that what is tested is what is here.
  const [app, repository] = [newApp(), scratch().base];
  const deleted = (await run(root, 'git', ['ls-files', '--deleted'])).split('\n');
  const files = (await run(root, 'git', ['ls-files', '--cached', '--others', '--exclude-standard'])).split('\n');
  for (const file of files.filter((file) => !deleted.includes(file))) cpSync(join(root, file), join(repository, file));
  await run(repository, 'git', ['init', '--quiet']);
  await run(repository, 'git', ['add', '.']);
  await run(repository, 'git', [
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.test',
    'commit',
    '--no-gpg-sign',
    '--quiet',
    '-m',
    'test',
  ]);

  // The dependencies are compiled already. Optimising would take minutes, and the tarball's tests cover that build.
  const shared = { CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, 'target'), CODEX_HOST_BUILD: 'debug' };
  await run(app, 'npm', ['install', '--no-audit', '--prefer-offline', `git+${pathToFileURL(repository)}`], shared);
  await expectUsable(app);
});
