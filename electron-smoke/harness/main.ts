// Usage: main.js --tarball FILE [--deliver FOLDER | WORDS]. With words, runs only the checks whose names have them.
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { WITH_DISPLAY, checksNamed } from './all-checks.js';
import { deliver } from './deliver.js';
import { ARTIFACTS, type Outcome, runChecks, withContext } from './runner.js';

async function runWithoutDisplay(tarball: string, words: string): Promise<Outcome[]> {
  const worker = new Worker(join(__dirname, 'without-display.js'), { workerData: { tarball, words } });
  const [outcomes] = await once(worker, 'message');
  return outcomes;
}

function main(): Promise<number> {
  const options = { tarball: { type: 'string', default: '' }, deliver: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const words = values.deliver ? '' : positionals.join(' ');
  rmSync(ARTIFACTS, { recursive: true, force: true });
  mkdirSync(ARTIFACTS, { recursive: true });

  return withContext(values.tarball, async (context) => {
    const running = [runChecks(context, checksNamed(WITH_DISPLAY, words)), runWithoutDisplay(values.tarball, words)];
    const checks = (await Promise.all(running)).flat();
    if (checks.length === 0) throw new Error(`No check is named like '${words}'.`);
    const failures = checks.filter(({ ok }) => !ok).length;
    console.log(
      failures > 0 ? `${failures} of ${checks.length} checks failed.` : `All ${checks.length} checks passed.`,
    );
    if (failures > 0) return 1;
    if (values.deliver) {
      await deliver(context, values.deliver, checks);
      console.log(`Delivered to ${values.deliver}`);
    }
    return 0;
  });
}

void main().then((status) => process.exit(status));
