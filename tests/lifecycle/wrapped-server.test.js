import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { FULL, READ_ONLY, VERSIONS, real, vendorOf } from '../support/real.js';
import { scratch } from '../support/scratch.js';
import { writer } from '../support/writers.js';

const WRAPPERS = {
  'a renamed Codex': (bin) => `${bin}/renamed "$@"`,
  timeout: (bin, codex) => `timeout 55 ${codex} "$@"`,
  'a pipe, timeout and a renamed Codex': (bin) => `cat | timeout 55 ${bin}/renamed "$@"`,
};

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(Object.keys(WRAPPERS))('behind a script named codex that runs %s, commands end', async (wrapper) => {
    const { bin } = scratch('bin');
    const [codex, codexPath] = [join(vendorOf(version), 'bin', 'codex'), join(bin, 'codex')];
    symlinkSync(codex, join(bin, 'renamed'));
    writeFileSync(codexPath, `#!/bin/sh\n${WRAPPERS[wrapper](bin, codex)}\nexit $?\n`, { mode: 0o755 });
    const { host, start, run, stub, outside } = await real({ version, launch: { codexPath } });
    await host.start();
    await host.inspect();
    const thread = await start({ mode: FULL });
    const [daemon, orphan, job] = ['daemon', 'orphan', 'timeout'].map((shape) => writer(outside, shape));
    await run(thread, daemon.step(), orphan.step());

    stub.push(exec(job.command, { yield_time_ms: 20_000 }));
    const turn = await thread.startTurn('go');
    await job.started();
    const row = (await host.inspect()).processes.find(({ pid }) => pid === job.pid());
    expect(row).toMatchObject({ role: 'command', threadId: thread.id });
    await turn.interrupt();
    expect([job, daemon, orphan].map((each) => each.isRunning())).toEqual([false, true, true]);
    await thread.setMode(READ_ONLY);
    expect([daemon, orphan].map((each) => each.isRunning())).toEqual([false, false]);
  });
});
