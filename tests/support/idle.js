import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';

/** That something does not happen has no event, so this waits for several times the host's `idleMs`. */
export async function idleStopIsHeldOff(host, idleMs) {
  await sleep(4 * idleMs);
  expect((await host.inspect()).state).toBe('running');
}
