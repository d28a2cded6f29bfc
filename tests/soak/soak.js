// The seed fixes which faults strike and in what order; their timing is the machine's.
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { counts, measureAtRest, seeded } from './checks.js';
import { cycles } from './cycles.js';
import { storm } from './storm.js';

const { values } = parseArgs({ options: { short: { type: 'boolean' }, seed: { type: 'string', default: '177' } } });
const random = seeded(Number(values.seed));
const folder = mkdtempSync(join(tmpdir(), 'codex-host-soak-'));
const violations = join(folder, 'violations');
const ROUNDS = 4;

const rests = [];
for (let round = 0; round < ROUNDS; round++) {
  await cycles(random, folder, (values.short ? 200 : 1000) / ROUNDS);
  await storm(random, violations, (values.short ? 24 : 240) / ROUNDS);
  rests.push(await measureAtRest(folder));
}
console.log(`seed ${values.seed}`, counts);
console.table(rests);

assert.equal(existsSync(violations) ? readFileSync(violations, 'utf8') : '', '');
assert.ok(
  counts.turns > 100 && counts.SERVER_EXITED > 0 && counts.PERMISSION_MISMATCH > 0,
  'the storm was too mild to show anything',
);
// The first two rounds warm up Node's pools and the allocator.
const [warm, last] = [rests[1], rests.at(-1)];
assert.ok(last.descriptors <= warm.descriptors && last.threads <= warm.threads, 'descriptors or threads grew');
assert.ok(last.heapMiB <= warm.heapMiB + 4 && last.rssMiB <= warm.rssMiB + 64, 'memory grew');
rmSync(folder, { recursive: true });
