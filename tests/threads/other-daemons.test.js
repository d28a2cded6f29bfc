// A daemon without Codex's ids is a command's only if its environment does not show that it came from elsewhere.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { mcpCall, mcpConfig } from '../support/mcp.js';
import { FULL, VERSIONS, real } from '../support/real.js';
import { fixture, scratch } from '../support/scratch.js';
import { writer } from '../support/writers.js';

const NO_IDS = 'env -u CODEX_THREAD_ID -u CODEX_SESSION_ID -u CODEX_TOOL_CALL_ID';

describe.each(VERSIONS)('Codex %s', (version) => {
  test("release() spares the daemons of another thread's MCP server, profile and notify program", async () => {
    const { files } = scratch('files');
    const daemons = [1, 2, 3].map(() => writer(files, 'daemon'));
    const [helper, agent, notifier] = daemons;
    const once = (daemon) => `if [ -e ${files}/armed ] && mkdir ${daemon.file}.once; then ${daemon.command}; fi\n`;
    writeFileSync(join(files, 'notify.sh'), once(notifier));
    const config = { top: `notify = ["bash", "${files}/notify.sh"]` };
    const { start, run, user, sleeper } = await real({ version, config });
    const [thread, own] = [await start({ mode: FULL }), sleeper()];
    await run(thread, exec(own.command, { yield_time_ms: 250 }));

    for (const name of ['.bashrc', '.bash_profile']) writeFileSync(join(user, name), once(agent));
    writeFileSync(join(files, 'armed'), '');
    const launcher = { command: process.execPath, args: [fixture('mcp-launcher.cjs')], required: true };
    const other = await start({ config: { 'mcp_servers.fixture': launcher } });
    await run(other, mcpCall('launch', { command: helper.command }));
    await Promise.all(daemons.map((daemon) => daemon.started()));

    expect((await thread.commands()).filter(({ detached }) => detached)).toEqual([]);
    await thread.release();
    expect([own, ...daemons].map((each) => each.isRunning())).toEqual([false, true, true, true]);
  });

  test.each([
    ['its ids', NO_IDS],
    ['its ids and CODEX_CI', `${NO_IDS} -u CODEX_CI`],
    ['all but PATH and HOME', 'env -i PATH="$PATH" HOME="$HOME"'],
  ])("a command's daemon that drops %s ends with its thread", async (_, prefix) => {
    const { start, run, outside } = await real({ version });
    const [thread, daemon] = [await start({ mode: FULL, config: mcpConfig() }), writer(outside, 'daemon')];
    await run(thread, exec(`${prefix} ${daemon.command}`, { yield_time_ms: 15_000 }));
    expect(daemon.isRunning()).toBe(true);
    await thread.release();
    expect(daemon.isRunning()).toBe(false);
  });
});
