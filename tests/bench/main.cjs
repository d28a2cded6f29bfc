// The benchmark's Electron main process. It starts another for each workload, so that none inherits a grown heap.
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { cpus } = require('node:os');
const { join } = require('node:path');
const { app } = require('electron');
const { newFolder } = require('./model.cjs');
const { asMarkdown, headOf } = require('./rows.cjs');

const FILES = ['windows', 'turns', 'events', 'lifecycle', 'conversations', 'calls', 'command-line'];
const WORKLOADS = Object.assign({}, ...FILES.map((name) => require(`./${name}.cjs`)));
const WORKLOAD_MS = 15 * 60_000;
const isJson = process.argv.includes('--json');
const word = process.argv.slice(2).find((argument) => !argument.startsWith('-')) ?? '';

const rowsFile = join(process.env.BENCH_FOLDER, 'rows.json');

function inOwnProcess(name) {
  const args = [
    ...process.argv.slice(1),
    '--log-level=3',
    `--user-data-dir=${join(process.env.BENCH_FOLDER, 'workload')}`,
  ];
  execFileSync(process.execPath, args, {
    env: { ...process.env, BENCH_WORKLOAD: name },
    stdio: 'inherit',
    timeout: WORKLOAD_MS,
  });
  return JSON.parse(readFileSync(rowsFile, 'utf8'));
}

async function main() {
  // With no listener, Electron would quit between two runs.
  await app.on('window-all-closed', () => {}).whenReady();
  const workload = WORKLOADS[process.env.BENCH_WORKLOAD];
  if (workload) {
    // Codex would run the user's shell profile for each thread.
    process.env.HOME = newFolder();
    return writeFileSync(rowsFile, JSON.stringify(await workload()));
  }
  const chosen = Object.keys(WORKLOADS).filter((name) => name.includes(word));
  if (chosen.length === 0) throw new Error(`The workloads are: ${Object.keys(WORKLOADS).join(', ')}.`);
  const machine = `Electron ${process.versions.electron}, ${cpus().length} cores of ${cpus()[0].model}`;
  if (!isJson) console.log(machine);
  const rows = [];
  for (const name of chosen) {
    const own = inOwnProcess(name);
    if (!isJson && (rows.length === 0 || headOf(own[0]) !== headOf(rows.at(-1)))) console.log(`\n${headOf(own[0])}`);
    rows.push(...own);
    if (!isJson) console.log(own.map(asMarkdown).join('\n'));
  }
  if (isJson) console.log(JSON.stringify({ machine, rows }, undefined, 2));
}

main().then(
  () => app.exit(0),
  (error) => {
    console.error(error);
    app.exit(1);
  },
);
