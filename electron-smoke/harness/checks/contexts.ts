import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Checks } from '../check.js';
import { electron } from '../profile.js';
import { run } from '../run.js';

const CONTEXTS = {
  main: 'the main process',
  utility: 'a utility process',
  worker: 'a worker',
  'run-as-node': 'an ELECTRON_RUN_AS_NODE child',
};

export const contextChecks: Checks = {};
for (const [kind, name] of Object.entries(CONTEXTS)) {
  contextChecks[`the addon runs a turn in ${name}`] = async (context) => {
    const { args: flags, env, userData } = await context.newProfile();
    const probe = { PROBE_CONTEXT: kind, PROBE_APP: await context.installed(), PROBE_DATA: userData };
    const printed = await run(electron, [join(__dirname, '../context-probe.js'), ...flags], {
      env: { ...env, ...probe },
      timeout: 60_000,
    });
    assert.match(printed, new RegExp(`ran outside the sandbox[^]*Stopped[^]*Ran in: ${kind}`));
  };
}
