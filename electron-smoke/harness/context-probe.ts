// An Electron main script. It runs the installed workbench's demo in one kind of JavaScript environment.
import { fork } from 'node:child_process';
import { join } from 'node:path';
import { Worker, isMainThread } from 'node:worker_threads';

const { PROBE_CONTEXT: wanted = '', PROBE_APP: installed = '', PROBE_DATA: userData } = process.env;
const here = !isMainThread
  ? 'worker'
  : ({ browser: 'main', utility: 'utility' }[process.type as string] ?? 'run-as-node');

async function runDemo(): Promise<void> {
  await require(join(installed, 'headless-demo.js')).printDemo(userData, false);
  console.log(`Ran in: ${here}`);
}

async function main(): Promise<void> {
  const { app, utilityProcess } = require('electron') as typeof import('electron');
  await app.whenReady();
  if (wanted === 'main') return runDemo().then(() => app.exit(0));
  const start = {
    worker: () => new Worker(__filename),
    utility: () => utilityProcess.fork(__filename, [], { stdio: 'inherit' }),
    'run-as-node': () => fork(__filename),
  }[wanted];
  const child: NodeJS.EventEmitter | undefined = start?.();
  child?.on('exit', (code: number) => app.exit(code));
}

// Only a utility process has to be told to end. The others must end by themselves, as an idle host holds nothing.
(here === 'main' ? main() : runDemo().then(() => here === 'utility' && process.exit(0))).catch((error) => {
  console.error(error);
  process.exit(1);
});
