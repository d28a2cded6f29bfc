// From Linux x64: clippy for Windows and macOS, the tests under Wine, and the release workflow's syntax.
//   --set-up   only fetches the tools
//   --compile  only compiles, with those tools, so that it can run beside other tests
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { build } from './lib/build.mjs';
import { install } from './lib/install.mjs';
import { targetDir } from './lib/native.mjs';
import { capture, fail, root, run, step } from './lib/run.mjs';
import { cache, condaInstall } from './lib/system.mjs';
import { provideWine } from './lib/wine.mjs';

const [WINDOWS, MACOS] = ['x86_64-pc-windows-msvc', 'aarch64-apple-darwin'];
const FLAGS = ['--locked', '--quiet', '--ignore-rust-version'];
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** @param {string} name @param {string} file Shows that it is there. @param {string[]} args */
function fromConda(name, file, args) {
  if (!existsSync(join(cache, name, file))) step(`fetch ${name}`, () => condaInstall(join(cache, name), args));
  return join(cache, name, file);
}

function windowsCodex() {
  const version = `${manifest.dependencies['@openai/codex']}-win32-x64`;
  const folder = join(cache, `codex-${version}`);
  if (existsSync(folder)) return folder;
  step('fetch Codex for Windows', () => {
    const tarball = capture('npm', ['pack', '--silent', `@openai/codex@${version}`], { cwd: cache });
    run('tar', ['xzf', tarball], { cwd: cache });
    renameSync(join(cache, 'package'), folder);
    rmSync(join(cache, tarball));
  });
  return folder;
}

/** An app that has the package installed, as on Windows. @param {string} app @param {string} built */
function stage(app, built) {
  const installed = join(app, 'node_modules/codex-host');
  rmSync(app, { recursive: true, force: true });
  cpSync(join(root, 'tests/platform'), app, { recursive: true });
  for (const part of ['lib', 'package.json']) cpSync(join(root, part), join(installed, part), { recursive: true });
  cpSync(join(built, 'codex_host_addon.dll'), join(installed, 'prebuilds/win32-x64/codex-host.node'));
  cpSync(join(built, 'codex-guardian.exe'), join(installed, 'prebuilds/win32-x64/codex-guardian.exe'));
  cpSync(join(built, 'examples/misbehaving_tree.exe'), join(app, 'misbehaving_tree.exe'));
  mkdirSync(join(app, 'node_modules/@openai'));
  // Hard links, so that it is inside the app without being copied.
  run('cp', ['--archive', '--link', windowsCodex(), join(app, 'node_modules/@openai/codex-win32-x64')]);
}

if (`${process.platform}-${process.arch}` !== 'linux-x64')
  fail('This runs on Linux x64. Elsewhere, run test:portable.');
if (!process.argv.some((word) => word === '--set-up' || word === '--compile')) {
  install();
  build();
}
const actionlint = fromConda('actionlint', 'bin/actionlint', ['actionlint']);

// The latest Rust and Windows Node that conda-forge has for these targets. They are older than the project asks for.
const rustc = fromConda('rust-1.96.0', 'bin/rustc', ['rust=1.96.0', `rust-std-${WINDOWS}`, `rust-std-${MACOS}`]);
const foreign = join(targetDir, 'foreign');
Object.assign(process.env, { PATH: [join(rustc, '..'), process.env.PATH].join(delimiter), CARGO_TARGET_DIR: foreign });
const windowsNode = fromConda('windows-node', 'node.exe', ['--platform', 'win-64', 'nodejs=22']);
const prefix = provideWine();
process.on('exit', () => spawnSync('wineserver', ['--kill']));
if (process.argv.includes('--set-up')) process.exit(0);

for (const target of [WINDOWS, MACOS]) {
  step(`clippy for ${target}`, () =>
    run('cargo', ['clippy', ...FLAGS, '--all-targets', '--target', target, '--', '--deny', 'warnings']),
  );
}
const forWindows = [...FLAGS, '--lib', '--bins', '--target', WINDOWS];
const test = ['test', ...forWindows, '--workspace', '--exclude', 'codex-host-addon'];
step('build for Windows', () => {
  run('cargo', [...test, '--no-run']);
  run('cargo', ['build', ...forWindows, '--examples']);
});
if (process.argv.includes('--compile')) process.exit(0);

step('actionlint', () => run(actionlint, ['.github/workflows/build.yml']));
step('Rust tests under Wine', () => run('cargo', test));
step('portable tests under Wine', () => {
  stage(join(prefix, 'drive_c/app'), join(foreign, WINDOWS, 'debug'));
  // The Windows Node cannot write to a Unix pipe.
  const log = join(foreign, 'wine.log');
  const output = openSync(log, 'w');
  const env = { ...process.env, MISBEHAVING_TREE: 'C:\\app\\misbehaving_tree.exe' };
  const args = [windowsNode, '--test-reporter=spec', ...process.argv.slice(2), 'C:\\app\\portable.cjs'];
  const { status } = spawnSync('wine', args, {
    cwd: join(prefix, 'drive_c/app'),
    env,
    stdio: ['ignore', output, output],
    timeout: 600_000,
  });
  const printed = readFileSync(log, 'utf8');
  console.error(printed);
  // This Node exits with 0 after a hook has failed.
  if (status !== 0 || printed.includes('failing tests:') || !/ pass [1-9]/.test(printed))
    fail('The tests under Wine failed.');
});
step("leaks in Wine's console", () => {
  // `script` gives Wine a terminal, for which it makes a console.
  const app = `-e "console.log(process.stdout.isTTY + '-from-the-app')"`;
  const leaks = `wine '${windowsNode}' node_modules/codex-host/lib/cli/main.js leaks -- 'Z:${windowsNode}' ${app}`;
  const printed = capture('script', ['--quiet', '--command', leaks, '/dev/null'], {
    cwd: join(prefix, 'drive_c/app'),
    timeout: 60_000,
  });
  if (!printed.includes('true-from-the-app')) fail(`The app's output did not reach the console:\n${printed}`);
});
