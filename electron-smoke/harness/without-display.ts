// A worker, so that its checks have a log and clean-ups of their own, and their file copying holds up no other check.
import { parentPort, workerData } from 'node:worker_threads';
import { WITHOUT_DISPLAY, checksNamed } from './all-checks.js';
import { runChecks, withContext } from './runner.js';

const { tarball, words }: { tarball: string; words: string } = workerData;
void withContext(tarball, (context) => runChecks(context, checksNamed(WITHOUT_DISPLAY, words))).then((outcomes) =>
  // A worker's output is passed on later, and the harness exits as soon as it has the outcomes.
  process.stdout.write('', () => parentPort?.postMessage(outcomes)),
);
