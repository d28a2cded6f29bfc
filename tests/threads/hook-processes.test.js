import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exec, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { FULL, PINNED, VERSIONS, real } from '../support/real.js';
import { scratch } from '../support/scratch.js';
import { writer } from '../support/writers.js';

/** Codex runs a hook only once its hash is trusted. */
async function withHooks(version, hooks, more = '') {
  const table = ([event, command]) =>
    `[[hooks.${event}]]\n[[hooks.${event}.hooks]]\ntype = "command"\ncommand = ${JSON.stringify(command)}\n${more}\n`;
  const config = { features: { hooks: true }, tables: Object.entries(hooks).map(table).join('') };
  const world = await real({ version, config });
  const { data } = await world.host.request('hooks/list', { cwds: [world.cwd] });
  const trust = ({ key, currentHash }) => `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`;
  world.configure({ ...config, tables: config.tables + data[0].hooks.map(trust).join('') });
  await world.host.stop();
  return world;
}

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(['interrupt', 'release'])('%s() ends a running hook, and lets the closing hooks run', async (way) => {
    const { files } = scratch('files');
    const [job, parting] = [writer(files, 'timeout'), writer(files, 'daemon')];
    const hooks = { PreToolUse: job.command, Interrupt: parting.command, SessionEnd: `sleep 0.4; touch ${files}/end` };
    const { start, stub } = await withHooks(version, hooks);
    const thread = await start({ mode: FULL });
    stub.push(exec('true'));
    const turn = await thread.startTurn('go');
    turn.result.catch(() => {});
    await job.started();
    await (way === 'interrupt' ? turn.interrupt() : thread.release());
    expect(job.isRunning()).toBe(false);
    await thread.release();
    await expect.poll(() => existsSync(join(files, 'end'))).toBe(true);
    // The oldest Codex has no hook for an interrupt.
    expect(parting.isRunning()).toBe(version === PINNED);
  });

  test('what a hook leaves when it times out ends with its thread', async () => {
    const job = writer(scratch('files').files, 'timeout');
    const { start, run } = await withHooks(version, { PreToolUse: job.command }, 'timeout = 1');
    const thread = await start({ mode: FULL });
    await run(thread, exec('true'));
    await thread.release();
    expect([job.hasWritten(), job.isRunning()]).toEqual([true, false]);
  });

  test("a finished hook's daemon is no command, and outlives another thread", async () => {
    const { files } = scratch('files');
    const daemon = writer(files, 'daemon');
    const hooks = { UserPromptSubmit: `if grep -q launch; then ${daemon.command}; fi` };
    const { host, start, run, stub, sleeper } = await withHooks(version, hooks);
    const [busy, thread] = [await start({ mode: FULL }), await start()];
    await run(busy, exec(sleeper().command, { yield_time_ms: 250 }));
    stub.push(text('done'));
    await (
      await thread.startTurn('launch')
    ).result;
    await busy.release();
    const row = (await host.inspect()).processes.find(({ pid }) => pid === daemon.pid());
    expect(row.role).toBe('other');
    expect(await thread.commands()).toEqual([]);
  });
});
