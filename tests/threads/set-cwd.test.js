import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, pause, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { deferred, failure, record } from '../support/events.js';
import { mcpToml } from '../support/mcp.js';
import { enqueue, turnsEnded } from '../support/queue.js';
import { ASK, NO_WRITES, VERSIONS, real } from '../support/real.js';

test.each(VERSIONS)('on %s, the thread works in the new folder, and has lost the old one', async (version) => {
  const { host, start, run, rights, sleeper, outside, modelSaw } = await real({ version });
  const [thread, server] = [await start(), sleeper()];
  await run(thread, exec(server.command, { yield_time_ms: 250 }));
  const changes = record(thread, 'changed');
  await expect.poll(server.isRunning).toBe(true);
  await thread.setCwd(outside);
  expect([server.isRunning(), thread.cwd, changes.at(-1).binding.cwd]).toEqual([false, outside, outside]);
  expect(await rights(thread)).toEqual({ ...NO_WRITES, outside: true });
  await run(thread, exec('touch here'));
  expect([existsSync(join(outside, 'here')), modelSaw()]).toEqual([true, expect.stringContaining(server.command)]);
  await thread.release();
  expect((await host.request('thread/list', { useStateDbOnly: true })).data).toMatchObject([{ cwd: outside }]);
  expect(await rights(await host.resumeThread(thread.binding, { mode: ASK }))).toEqual({ ...NO_WRITES, outside: true });
});

test('trustProject does not follow it to another folder', async () => {
  const { start, run, cwd, outside, base } = await real();
  for (const [folder, mark] of [
    [cwd, 'trusted'],
    [outside, 'untrusted'],
  ]) {
    mkdirSync(join(folder, '.codex'));
    writeFileSync(join(folder, '.codex/config.toml'), mcpToml('--mark', join(base, mark)));
  }
  const thread = await start({ trustProject: true });
  await run(thread);
  await thread.setCwd(outside);
  await run(thread);
  expect([existsSync(join(base, 'trusted')), existsSync(join(base, 'untrusted'))]).toEqual([true, false]);
});

test('a bad folder, the same folder or a running turn changes nothing', async () => {
  const { start, run, sleeper, stub, cwd, outside } = await real();
  const [thread, server] = [await start(), sleeper()];
  await run(thread, exec(server.command, { yield_time_ms: 250 }));
  for (const folder of ['relative', join(outside, 'missing')]) {
    expect(await failure(thread.setCwd(folder))).toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining(folder),
    });
  }
  await thread.setCwd(cwd);
  stub.push(pause());
  await thread.startTurn('long');
  expect([(await failure(thread.setCwd(outside))).code, thread.cwd, server.isRunning()]).toEqual([
    'TURN_ACTIVE',
    cwd,
    true,
  ]);
});

test('a deleted folder is named, on the same server and on a new one, and the thread works once it is back', async () => {
  const { host, start, run, cwd } = await real();
  const thread = await start();
  await run(thread);
  rmSync(cwd, { recursive: true });
  expect((await failure(thread.startTurn('hi'))).message).toContain(cwd);
  await host.stop();
  expect((await failure(enqueue(thread, 'hi'))).message).toContain(cwd);
  mkdirSync(cwd);
  await run(thread, exec('touch back'));
  expect(existsSync(join(cwd, 'back'))).toBe(true);
});

test('a deleted writable root is named if the sandbox needs it', async () => {
  const { start, run, cwd, outside } = await real();
  const inner = join(cwd, 'inner');
  mkdirSync(inner);
  const thread = await start({ writableRoots: [outside, inner] });
  rmSync(outside, { recursive: true });
  await run(thread, exec('touch works'));
  rmSync(inner, { recursive: true });
  expect([existsSync(join(cwd, 'works')), (await failure(thread.startTurn('hi'))).message]).toEqual([
    true,
    expect.stringContaining(inner),
  ]);
});

test('a deleted folder fails a queued turn by name, and setCwd() is the way out', async () => {
  const { start, run, stub, cwd, outside } = await real({ fallback: pause() });
  const [thread, asked, gate] = [await start(), deferred(), deferred()];
  stub.push(() => (asked.resolve(), [pause(gate.promise), text('done')]));
  await thread.startTurn('long');
  await asked.promise;
  await enqueue(thread, 'next');
  const ended = turnsEnded(thread, 1);
  rmSync(cwd, { recursive: true });
  gate.resolve();
  expect((await failure(ended)).message).toContain(cwd);
  await thread.setCwd(outside);
  await run(thread);
});
