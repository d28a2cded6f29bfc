import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { exec, execEscalated, httpError, review } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { failure } from '../support/events.js';
import { fake } from '../support/fake.js';
import {
  ASK,
  AUTO,
  EVERYTHING,
  FULL,
  NOT_RUN,
  NO_WRITES,
  READ_ONLY,
  VERSIONS,
  WORKSPACE,
  real,
} from '../support/real.js';

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each([
    [READ_ONLY, NO_WRITES],
    [undefined, WORKSPACE],
    [AUTO, WORKSPACE],
    [FULL, EVERYTHING],
  ])('mode %s has exactly its rights', async (mode, expected) => {
    const { start, rights } = await real({ version });
    expect(await rights(await start({ mode }))).toEqual(expected);
  });

  test('auto, ask, auto, full, ask, full, restart, ask: each turn has its own reviewer and sandbox', async () => {
    const { host, start, rights } = await real({ version });
    const onApproval = vi.fn(() => 'decline');
    const thread = await start({ mode: AUTO, onApproval });
    async function expectMode(mode) {
      await thread.setMode(mode);
      expect(thread.mode).toBe(mode);
      onApproval.mockClear();
      expect(await rights(thread)).toEqual(mode === FULL ? EVERYTHING : WORKSPACE);
      if (mode === AUTO) expect(await rights(thread, execEscalated, review('allow'))).toEqual(EVERYTHING);
      if (mode === AUTO) expect(await rights(thread, execEscalated, review('deny'))).toEqual(NOT_RUN);
      if (mode === ASK) expect(await rights(thread, execEscalated)).toEqual(NOT_RUN);
      expect(onApproval).toHaveBeenCalledTimes(mode === ASK ? 1 : 0);
    }
    for (const mode of [AUTO, ASK, AUTO, FULL, ASK, FULL]) await expectMode(mode);
    await host.stop();
    await expectMode(ASK);
  });

  test('release and resume on the same server changes the mode, both ways', async () => {
    const { host, start, rights } = await real({ version });
    let thread = await start();
    const { pid } = await host.start();
    expect(await rights(thread)).toEqual(WORKSPACE);
    for (const [mode, expected] of [
      [READ_ONLY, NO_WRITES],
      [FULL, EVERYTHING],
      [ASK, WORKSPACE],
    ]) {
      await thread.release();
      thread = await host.resumeThread(thread.binding, { mode });
      expect(await rights(thread)).toEqual(expected);
    }
    expect((await host.start()).pid).toBe(pid);
  });

  test("the app's own roots and network hold in the workspace modes only, and only while it gives them", async () => {
    const { host, start, rights, outside } = await real({ version });
    const thread = await start({ writableRoots: [outside], networkAccess: true });
    expect(await rights(thread)).toEqual(EVERYTHING);
    await thread.setMode(READ_ONLY);
    expect(await rights(thread)).toEqual(NO_WRITES);
    await thread.setMode(ASK);
    await host.stop();
    expect(await rights(thread)).toEqual(EVERYTHING);
    await thread.release();
    expect(await rights(await host.resumeThread(thread.binding, { mode: ASK }))).toEqual(WORKSPACE);
  });

  test.each(['setMode', 'release'])('narrowing by %s works after a failed turn too', async (how) => {
    const { host, start, stub, rights } = await real({ version });
    let thread = await start({ mode: FULL });
    stub.push(httpError(400));
    expect((await (await thread.startTurn('hi')).result).status).toBe('failed');
    if (how === 'release') {
      await thread.release();
      thread = await host.resumeThread(thread.binding, { mode: READ_ONLY });
    }
    await thread.setMode(READ_ONLY);
    expect(await rights(thread)).toEqual(NO_WRITES);
    expect((await host.request('thread/list')).data).toHaveLength(1);
  });

  test('narrowing ends session grants for good', async () => {
    const { start, run, trial } = await real({ version });
    const onApproval = vi.fn().mockReturnValueOnce('acceptForSession');
    const thread = await start({ onApproval });
    const { command } = await trial();
    await run(thread, execEscalated(command), execEscalated(command));
    expect(onApproval).toHaveBeenCalledTimes(1);
    await thread.setMode(READ_ONLY);
    await run(thread, execEscalated(command));
    expect(onApproval).toHaveBeenCalledTimes(2);

    await thread.setMode(ASK);
    onApproval.mockReturnValueOnce('acceptForSession');
    await run(thread, execEscalated(command));
    await thread.setMode(READ_ONLY);
    await thread.setMode(ASK);
    await run(thread, execEscalated(command));
    expect(onApproval).toHaveBeenCalledTimes(4);
  });

  test('a folder may be spelled through a link, or with a trailing slash', async () => {
    const { start, rights, cwd, base } = await real({ version });
    symlinkSync(cwd, join(base, 'link'));
    for (const spelling of [join(base, 'link'), `${cwd}/`, `${base}/outside/../cwd`]) {
      expect(await rights(await start({ cwd: spelling }))).toEqual(WORKSPACE);
    }
  });
});

test('a mode that is set and not awaited still governs the next turn', async () => {
  const { start, rights, run } = await real();
  const thread = await start({ mode: FULL });
  await run(thread, exec('true'));
  const narrowed = thread.setMode(READ_ONLY);
  expect(await rights(thread)).toEqual(NO_WRITES);
  await narrowed;
});

test('no option is a way round the mode', async () => {
  const { start, received } = fake();
  for (const options of [
    { mode: 'workspace-write' },
    { cwd: 'relative' },
    { cwd: undefined },
    { writableRoots: ['relative'] },
    { networkAccess: 'false' },
    { sandbox: 'danger-full-access' },
    { onApproval: 'accept' },
    { config: { sandbox_mode: 'danger-full-access' } },
    { config: { sandbox_workspace_write: { network_access: true } } },
  ]) {
    expect((await failure(start(options))).code, JSON.stringify(options)).toBe('INVALID_ARGUMENT');
  }
  const thread = await start();
  expect((await failure(thread.setMode('full'))).message).toMatch(/full.*read-only/);
  for (const name of [
    'sandboxPolicy',
    'approvalPolicy',
    'approvalsReviewer',
    'permissions',
    'cwd',
    'environments',
    'runtimeWorkspaceRoots',
    'threadId',
    'futureField',
  ]) {
    expect((await failure(thread.startTurn('hi', { [name]: 'x' }))).message).toContain(name);
  }
  expect([received('thread/start').length, received('turn/start').length]).toEqual([1, 0]);
});

test('on Windows, the sandboxed modes are refused until Codex reports its sandbox ready', async () => {
  const { host, start, inServer, received } = fake((server) => {
    server.status = 'notConfigured';
    server.handlers.initialize = () => ({ userAgent: 'fake/0.177.4', platformFamily: 'windows' });
    server.handlers['windowsSandbox/readiness'] = () => ({ status: server.status });
  });
  expect(await host.allowedModes()).toEqual([FULL]);
  const thread = await start({ mode: FULL });
  for (const attempt of [() => start({ mode: READ_ONLY }), () => start(), () => thread.setMode(AUTO)]) {
    expect(await failure(attempt())).toMatchObject({
      code: 'PERMISSION_MISMATCH',
      message: expect.stringMatching(/notConfigured.*set it up/),
    });
  }
  await inServer((server) => void (server.status = 'ready'));
  await thread.setMode(ASK);
  await inServer((server) => void (server.status = 'updateRequired'));
  expect((await failure(thread.startTurn('hi'))).message).toContain('updateRequired');
  expect(received('turn/start')).toEqual([]);
});
