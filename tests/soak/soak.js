// scripts/soak.mjs lists the options. The seed fixes the random choices; their timing is the machine's.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { OLDEST, PINNED } from '../support/codex.cjs';
import { onFakeServers } from './on-fake-servers.js';
import { realStorm } from './real-storm/storm.js';

const { values } = parseArgs({
  options: {
    short: { type: 'boolean' },
    seed: { type: 'string', default: '177' },
    calls: { type: 'string', default: '200000' },
    'real-only': { type: 'boolean' },
    oldest: { type: 'boolean' },
    'keep-going': { type: 'boolean' },
  },
});
const [seed, calls, isShort] = [Number(values.seed), Number(values.calls), values.short];
assert.ok(Number.isInteger(seed) && calls > 0, '--seed and --calls take whole numbers');

if (!values['real-only']) await onFakeServers({ seed, isShort });
const version = values.oldest ? OLDEST : PINNED;
const hasPassed = await realStorm({ seed, calls, isShort, version, keepsGoing: values['keep-going'] });
// A promise that hangs would keep Node alive.
if (!hasPassed) process.exit(1);
