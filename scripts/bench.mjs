// Usage: bench [--json] [WORD]. With a word, runs only the workloads whose names have it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideDsh } from './lib/dsh.mjs';
import { hasDisplay, nodeWithDisplay, provideElectron, runElectron } from './lib/electron.mjs';
import { install } from './lib/install.mjs';
import { fail, root, run } from './lib/run.mjs';
import { compileWorkbench, pack } from './lib/workbench.mjs';

if (process.platform !== 'linux') fail('The benchmark reads /proc, so it runs on Linux only.');
if (process.env.CODEX_HOST_BUILD) fail('Unset CODEX_HOST_BUILD: the benchmark is for the release build.');

install();
if (hasDisplay) {
  process.env.BENCH_TARBALL = join(root, pack());
  process.env.BENCH_NODE = process.execPath;
  compileWorkbench();
  provideDsh();
  provideElectron();
  const folder = (process.env.BENCH_FOLDER = mkdtempSync(join(tmpdir(), 'codex-host-bench-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  run('cc', ['-O2', '-Wall', '-Werror', '-o', join(folder, 'server'), 'tests/bench/server.c']);
  runElectron('tests/bench/main.cjs', join(folder, 'user-data'), { withoutDisplay: [] });
} else {
  provideElectron({ virtualDisplay: true });
  nodeWithDisplay(process.argv.slice(1), { stdio: 'inherit' });
}
