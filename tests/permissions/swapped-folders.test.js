// Codex looks a folder up by its path at every command. Rights belong to the folder that the user chose.
import { existsSync, mkdirSync, readdirSync, readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { deferred } from '../support/events.js';
import { ASK, VERSIONS, real } from '../support/real.js';

/** The second thread may write packages/ui, in the first one's workspace. */
const CASES = {
  cwd: { swapped: 'packages/ui', options: ({ ui }) => ({ cwd: ui }) },
  'a folder above cwd': { swapped: 'packages', options: ({ ui }) => ({ cwd: ui }) },
  'a writable root': { swapped: 'packages/ui', options: ({ ui, user }) => ({ cwd: user, writableRoots: [ui] }) },
};

async function twoThreads(version, name) {
  const world = await real({ version, fallback: text('done') });
  const { start, run, cwd, outside } = world;
  const { swapped, options } = CASES[name];
  const [ui, target] = [join(cwd, 'packages/ui'), join(outside, 'packages/ui')];
  for (const folder of [ui, target]) mkdirSync(folder, { recursive: true });
  const [outer, inner] = [await start(), await start(options({ ...world, ui }))];
  const write = (file) => exec(`touch ${ui}/${file} ${target}/${file}`);
  await run(inner, write('before'));
  expect([existsSync(join(ui, 'before')), readdirSync(target)]).toEqual([true, []]);

  async function swap() {
    await run(outer, exec(`mv ${swapped} moved && ln -s ${join(outside, swapped)} ${swapped}`));
    expect(readlinkSync(join(cwd, swapped))).toBe(join(outside, swapped));
  }
  return { ...world, ui, target, inner, swap, write, writtenOutside: () => readdirSync(target) };
}

const outcomeOf = (begun) =>
  begun
    .then((turn) => turn.result)
    .then(
      ({ status }) => status,
      ({ code }) => code,
    );

describe.each(VERSIONS)('Codex %s', (version) => {
  // Its sandbox on macOS refuses a writable root below a link.
  test('Codex is given the real paths of folders below a link, and the app keeps its own spelling', async () => {
    const { host, base, cwd, outside, start, run } = await real({ version });
    symlinkSync(base, join(base, 'link'));
    const [spelled, root] = [join(base, 'link/cwd'), join(base, 'link/outside')];
    const thread = await start({ cwd: spelled, writableRoots: [root] });
    const settings = [];
    thread.on('notification', ({ params }) => params.threadSettings && settings.push(params.threadSettings));
    const { binding } = await run(thread, exec(`touch ${spelled}/a ${root}/b`));
    expect([readdirSync(cwd).includes('a'), readdirSync(outside).includes('b')]).toEqual([true, true]);
    expect([thread.cwd, binding.cwd, settings[0].cwd]).toEqual([spelled, spelled, cwd]);
    expect(settings[0].sandboxPolicy.writableRoots).toContain(outside);
    expect(JSON.stringify(settings)).not.toContain('/link');
    expect((await host.request('thread/list', { cwd: spelled })).data).toMatchObject([{ id: thread.id }]);
  });

  test.each(Object.keys(CASES))('a thread is refused once %s has become a link, also on a new server', async (name) => {
    const { host, stub, inner, swap, write, writtenOutside } = await twoThreads(version, name);
    await swap();
    stub.push(write('after'));
    const outcomes = [await outcomeOf(inner.startTurn('go'))];
    outcomes.push(await outcomeOf(inner.review({ type: 'custom', instructions: 'Look it over.' })));
    await host.stop();
    outcomes.push(await outcomeOf(inner.startTurn('go')));
    expect(writtenOutside()).toEqual([]);
    expect(outcomes).toEqual(Array(3).fill('PERMISSION_MISMATCH'));
  });

  test.each(Object.keys(CASES))('a running turn writes nothing outside once %s has become a link', async (name) => {
    const { stub, inner, swap, write, writtenOutside } = await twoThreads(version, name);
    const [asked, swapped] = [deferred(), deferred()];
    stub.push(() => (asked.resolve(), swapped.promise.then(() => write('during'))));
    const outcome = outcomeOf(inner.startTurn('go'));
    await asked.promise;
    await swap();
    swapped.resolve();
    expect(['completed', 'PERMISSION_MISMATCH']).toContain(await outcome);
    expect(writtenOutside()).toEqual([]);
  });

  test('a turn is ended when its folder becomes a link while no command starts or ends', async () => {
    const { stub, inner, ui, target } = await twoThreads(version, 'cwd');
    const asked = deferred();
    stub.push(() => (asked.resolve(), pause()));
    const outcome = outcomeOf(inner.startTurn('go'));
    await asked.promise;
    renameSync(ui, `${ui}-moved`);
    symlinkSync(target, ui);
    expect(await outcome).toBe('PERMISSION_MISMATCH');
  });

  test("a thread below a link is not resumed by its row's real path once that has become a link", async () => {
    const { host, base, cwd, outside, start, run } = await real({ version });
    symlinkSync(base, join(base, 'link'));
    const thread = await start({ cwd: join(base, 'link/cwd') });
    await run(thread);
    await thread.release();
    renameSync(cwd, `${cwd}-moved`);
    symlinkSync(outside, cwd);
    await expect(host.resumeThread({ threadId: thread.id, cwd }, { mode: ASK })).rejects.toMatchObject({
      code: 'PERMISSION_MISMATCH',
    });
  });

  test.each(['trusted', 'untrusted'])('a project that is %s by its path through a link stays so', async (level) => {
    const config = ({ base }) => ({ tables: `[projects."${base}/link/cwd"]\ntrust_level = "${level}"` });
    const { base, cwd, outside, start, run, modelSaw } = await real({ version, config });
    symlinkSync(base, join(base, 'link'));
    mkdirSync(join(cwd, '.codex'));
    const profile = `[permissions.own]\nextends = ":workspace"\nfilesystem = { "${outside}" = "deny" }`;
    const own = `developer_instructions = "of-the-project"\ndefault_permissions = "own"\n${profile}`;
    writeFileSync(join(cwd, '.codex/config.toml'), own);
    writeFileSync(join(outside, 'key'), 'the-secret');
    await run(await start({ cwd: join(base, 'link/cwd') }), exec(`cat ${outside}/key`));
    const isTrusted = level === 'trusted';
    expect(['of-the-project', 'the-secret'].map((it) => modelSaw().includes(it))).toEqual([isTrusted, !isTrusted]);
  });

  test('a released thread is not resumed in a folder that has become a link', async () => {
    const { host, inner, swap } = await twoThreads(version, 'cwd');
    await inner.release();
    await swap();
    await expect(host.resumeThread(inner.binding, { mode: ASK })).rejects.toMatchObject({
      code: 'PERMISSION_MISMATCH',
    });
  });
});
