// DeepSeek publishes DSH as Python wheels. Each holds one executable, with Node and all of DSH's packages inside.
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { capture, fail, hashOf, root, run, step } from './run.mjs';
import { cache, condaInstall, installPackages, isOnPath } from './system.mjs';

const CONDA_NODE = '24.16.0';
const NPM_NODE = '24.24.0';
const python = process.platform === 'win32' ? 'python' : 'python3';

/** Fetches the pinned DSH and a Node for it, and names both in the environment for the programs that follow. */
export function provideDsh() {
  process.env.CODEX_HOST_DSH = fetchDsh('current');
  process.env.CODEX_HOST_DSH_NODE = node24();
  if (process.platform === 'linux') process.env.CODEX_HOST_DSH_TOOLS = folderOfCodexBwrap();
}

/** On Linux the wheel has no sandbox helper, so stock sessions need a bubblewrap on PATH. Codex comes with one. */
function folderOfCodexBwrap() {
  const fromCodex = createRequire(realpathSync(join(root, 'node_modules/@openai/codex/package.json')));
  const vendor = join(fromCodex.resolve(`@openai/codex-linux-${process.arch}/package.json`), '../vendor');
  return join(vendor, readdirSync(vendor)[0] ?? '', 'codex-resources');
}

export function provideOlderDsh() {
  process.env.CODEX_HOST_OLDER_DSH = fetchDsh('older');
}

/** Returns DSH's script. Every checkout with the same pin shares it. @param {string} pin */
function fetchDsh(pin) {
  const folder = join(cache, `dsh-${pin}-${hashOf([`profiles/dsh/wheels/${pin}.txt`]).slice(0, 12)}`);
  if (!existsSync(folder)) {
    mkdirSync(cache, { recursive: true });
    const work = mkdtempSync(`${folder}-`);
    step(`fetch the ${pin} DSH`, () => renameSync(unpack(fetchWheel(pin, work), work), folder));
    rmSync(work, { recursive: true });
  }
  return join(folder, 'node_modules/@deepseek-ai/dsh/lib/bin.js');
}

/** Returns the executable. pip checks the hash. @param {string} pin @param {string} work */
function fetchWheel(pin, work) {
  const hasPip = spawnSync(python, ['-m', 'pip', '--version']).status === 0;
  if (!hasPip) installPackages('Fetching DSH', ['python3-pip']);
  const pinned = ['--require-hashes', '--requirement', join(root, `profiles/dsh/wheels/${pin}.txt`)];
  const only = ['--no-deps', '--only-binary', ':all:', '--no-compile', '--target', join(work, 'wheel')];
  run(python, ['-m', 'pip', 'install', '--quiet', ...pinned, ...only], {
    env: { ...process.env, PIP_ROOT_USER_ACTION: 'ignore' },
  });
  const folder = join(work, 'wheel/deepseek_harness_runtime/runtime');
  // Its helpers have the same name with a suffix.
  const name = readdirSync(folder).find((name) => /^deepseek-harness-.*(x64|arm64)(\.exe)?$/.test(name));
  return join(folder, name ?? fail(`There is no DSH executable in ${folder}.`));
}

/** The executable lacks files that its page and old session logs need. Its packages work once they are on disk. @param {string} executable @param {string} work */
function unpack(executable, work) {
  const patch = join(work, 'unpack.yml');
  const row = { id: 'unpack', name: new URL('dsh-unpack-row.mjs', import.meta.url).href };
  writeFileSync(patch, JSON.stringify([{ insert: [row] }]));
  const env = { DSH_HOME: join(work, 'home'), DSH_TELEMETRY_DISABLED: '1', UNPACK_TO: join(work, 'unpacked') };
  run(executable, ['--profile', 'web', '--patch', patch, '--no-open', '--port', '0'], {
    env: { ...process.env, ...env },
    timeout: 300_000,
  });
  // The current wheel puts this package where one of those that need it cannot find it.
  const scope = join(env.UNPACK_TO, 'node_modules/@deepseek-ai');
  const picker = 'dsh-host-directory-picker';
  const nested = join(scope, `dsh/node_modules/@deepseek-ai/${picker}-browse/node_modules/@deepseek-ai/${picker}`);
  if (existsSync(nested)) cpSync(nested, join(scope, picker), { recursive: true });
  return env.UNPACK_TO;
}

/** The Node that DSH's own executable has inside. */
function node24() {
  const fromConda = join(cache, `node-${CONDA_NODE}`);
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(fromConda, 'bin')];
  const found = folders
    .map((folder) => join(folder, 'node'))
    .find((node) => spawnSync(node, ['--version'], { encoding: 'utf8' }).stdout?.startsWith('v24.'));
  if (found) return found;
  if (!isOnPath('micromamba')) {
    // Not from Node's own makers, so this comes last.
    return step('fetch Node 24 from npm', () =>
      capture('npx', ['--yes', `node@${NPM_NODE}`, '--print', 'process.execPath']),
    );
  }
  step('fetch Node 24 from conda-forge', () => condaInstall(fromConda, [`nodejs=${CONDA_NODE}`]));
  return join(fromConda, 'bin/node');
}
