import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seeded } from '../support/random.js';
import { counts, measureAtRest } from './checks.js';
import { cycles } from './cycles.js';
import { fakeStorm } from './fake-storm.js';

const ROUNDS = 4;

/** Start and stop cycles, and a storm on the fake server. Neither may leak anything. */
export async function onFakeServers({ seed, isShort }) {
  const random = seeded(seed);
  const folder = mkdtempSync(join(tmpdir(), 'codex-host-soak-'));
  const violations = join(folder, 'violations');

  const rests = [];
  for (let round = 0; round < ROUNDS; round++) {
    await cycles(random, folder, (isShort ? 200 : 1000) / ROUNDS);
    await fakeStorm(random, violations, (isShort ? 24 : 240) / ROUNDS);
    rests.push(await measureAtRest(folder));
  }
  console.log(`seed ${seed}`, counts);
  console.table(rests);

  assert.equal(existsSync(violations) ? readFileSync(violations, 'utf8') : '', '');
  assert.ok(
    counts.turns > 100 && counts.SERVER_EXITED > 0 && counts.PERMISSION_MISMATCH > 0,
    'the storm was too mild to show anything',
  );
  // The first two rounds warm up Node's pools and the allocator.
  const [warm, last] = [rests[1], rests.at(-1)];
  assert.ok(last.descriptors <= warm.descriptors && last.threads <= warm.threads, 'descriptors or threads grew');
  assert.ok(last.heapKiB <= warm.heapKiB + 2048, "JavaScript's heap grew");
  assert.ok(last.rssMiB <= warm.rssMiB + 64, 'resident memory grew');
  rmSync(folder, { recursive: true });
}
