import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { record } from '../support/events.js';
import { mcpConfig } from '../support/mcp.js';
import { readProc, stateOf } from '../support/processes.js';
import { FULL, PINNED, VERSIONS, real } from '../support/real.js';
import { writer } from '../support/writers.js';

const rowOf = async (host, pid) => (await host.inspect()).processes.find((row) => row.pid === pid);

/** User and system time, which Linux gives in hundredths of a second. */
function cpuSecondsOf(pid) {
  const fields = readProc(pid, 'stat').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

describe.each(VERSIONS)('Codex %s', (version) => {
  test('inspect() gives each process its role, thread and item', async () => {
    const { host, start, run, base, cwd, outside } = await real({ version });
    const mark = join(base, 'mcp.pid');
    const [full, confined] = [await start({ mode: FULL, config: mcpConfig('--mark', mark) }), await start()];
    const heard = [record(full, 'notification'), record(confined, 'notification')];
    const [wrapped, daemon, sandboxed] = [writer(outside, 'timeout'), writer(outside, 'daemon'), writer(cwd)];
    await run(full, wrapped.step(), daemon.step());
    await run(confined, sandboxed.step());
    await Promise.all([wrapped.started(), sandboxed.started()]);

    const { processes } = await host.inspect();
    const row = (pid) => processes.find((each) => each.pid === pid);
    const withRole = (role) => processes.filter((each) => each.role === role);
    const server = row((await host.start()).pid);
    expect(withRole('server')).toEqual([server]);
    expect(withRole('guardian')).toEqual([row(row(server.parentPid).parentPid), row(server.parentPid)]);
    expect(withRole('mcp-server')).toEqual([row(Number(readFileSync(mark, 'utf8')))]);
    expect([undefined, full.id]).toContain(withRole('mcp-server')[0].threadId);
    expect(server.threadId).toBeUndefined();

    const items = heard.flat().map(({ params }) => params.item);
    for (const [{ name, pid }, role, thread] of [
      [wrapped, 'command', full],
      [daemon, 'detached', full],
      [sandboxed, 'command', confined],
    ]) {
      const itemId = items.find((item) => item?.command?.includes(name)).id;
      expect(row(pid())).toMatchObject({ role, threadId: thread.id });
      // The oldest Codex does not put the item in a command's environment.
      expect(version === PINNED ? [itemId] : [itemId, undefined]).toContain(row(pid()).itemId);
    }
  });
});

test('inspect() says which process is stopped, and how much processor time each has used', async () => {
  const { host, start, run, outside } = await real();
  const { step, pid } = writer(outside, 'daemon');
  await run(await start({ mode: FULL }), step());
  const daemon = pid();
  expect((await rowOf(host, daemon)).isStopped).toBe(false);
  process.kill(daemon, 'SIGSTOP');
  await expect.poll(() => stateOf(daemon)).toBe('T');
  expect((await rowOf(host, daemon)).isStopped).toBe(true);
  process.kill(daemon, 'SIGKILL');

  const server = (await host.start()).pid;
  const [before, { cpuSeconds }, after] = [cpuSecondsOf(server), await rowOf(host, server), cpuSecondsOf(server)];
  expect(cpuSeconds).toBeGreaterThan(Math.max(0, before - 0.02));
  expect(cpuSeconds).toBeLessThan(after + 0.02);
});
