// Usage: bench [--json] [WORD]. With a word, runs only the workloads whose names have it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from './lib/build.mjs';
import { provideElectron, runElectron } from './lib/electron.mjs';
import { install } from './lib/install.mjs';
import { fail, run } from './lib/run.mjs';

if (process.platform !== 'linux') fail('The benchmark reads /proc, so it runs on Linux only.');
if (process.env.CODEX_HOST_BUILD) fail('Unset CODEX_HOST_BUILD: the benchmark is for the release build.');
install();
build();
provideElectron();

const folder = (process.env.BENCH_FOLDER = mkdtempSync(join(tmpdir(), 'codex-host-bench-')));
process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
run('cc', ['-O2', '-Wall', '-Werror', '-o', join(folder, 'server'), 'tests/bench/server.c']);
runElectron('tests/bench/main.cjs', join(folder, 'user-data'), { withoutDisplay: [] });
