// To unload a thread on an older Codex, the host archives and unarchives it. Nothing that ends in between may leave it
// archived, whichever Codex comes next.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { next, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { FULL, NO_WRITES, OLDEST, READ_ONLY, VERSIONS, real, vendorOf } from '../support/real.js';

const notesIn = (home) => readdirSync(home).filter((name) => name.startsWith('.codex-host'));

const oldest = join(vendorOf(OLDEST), 'bin/codex');

describe.each(VERSIONS)('followed by Codex %s', (version) => {
  const codex = join(vendorOf(version), 'bin/codex');

  /** `other` is a second app on the same home, whose server was running all along. */
  async function leftArchived() {
    // Codex's input ends at that request, as it does when the app is killed.
    const launch = { command: 'sh', args: ['-c', `sed -u '/thread.unarchive/Q' | "$0" app-server`, oldest] };
    const world = await real({ launch });
    const other = world.newHost({ launch: { codexPath: codex } });
    await other.start();
    const thread = await world.start({ mode: FULL });
    world.stub.push(text('apples'));
    await (
      await thread.startTurn('go')
    ).result;
    const exited = next(world.host, 'exit');
    await Promise.all([thread.setMode(READ_ONLY), exited]);
    await world.host.close();
    expect(readdirSync(join(world.home, 'archived_sessions'))).toHaveLength(1);
    return { world, thread, other };
  }

  test('an app that was running already can resume a thread that another left archived', async () => {
    const { world, thread, other } = await leftArchived();
    await world.run(await other.resumeThread(thread.binding, { mode: READ_ONLY }));
    expect(notesIn(world.home)).toEqual([]);
  });

  test("a note that is left over does not undo the user's archiving", async () => {
    const { thread, other } = await leftArchived();
    for (const method of ['thread/unarchive', 'thread/archive']) await other.request(method, { threadId: thread.id });
    await other.stop();
    expect((await other.request('thread/list', { archived: true })).data).toMatchObject([{ id: thread.id }]);
  });

  test('the next launch restores a thread that the last one left archived', async () => {
    const { world, thread } = await leftArchived();
    const relaunched = world.newHost({ launch: { codexPath: codex } });
    const heard = record(relaunched, 'notification');
    expect((await relaunched.request('thread/list')).data).toMatchObject([{ id: thread.id }]);
    expect(await world.rights(await relaunched.resumeThread(thread.binding, { mode: READ_ONLY }))).toEqual(NO_WRITES);
    expect(world.modelSaw()).toContain('apples');
    expect(heard.filter(({ method }) => method.endsWith('archived'))).toEqual([]);
    expect(notesIn(world.home)).toEqual([]);
  });

  test('a thread that the user archives after an eviction stays archived', async () => {
    const world = await real({ version });
    const thread = await world.start({ mode: FULL });
    await world.run(thread);
    await thread.setMode(READ_ONLY);
    await world.run(thread);
    expect(notesIn(world.home)).toEqual([]);
    await thread.request('thread/archive');
    await world.host.close();
    expect((await world.newHost().request('thread/list', { archived: true })).data).toMatchObject([{ id: thread.id }]);
  });
});

test.each(['stop()', 'a crash'])('%s in the middle of an eviction leaves no thread archived', async (how) => {
  const script = (server, how) => {
    server.onTurn = (turn) => server.complete(turn);
    server.handlers.initialize = () => ({ userAgent: 'fake/0.149.1' });
    server.handlers['thread/archive'] = async () => {
      await server.notify('archiving', {});
      await new Promise((resolve) => setTimeout(how === 'a crash' ? process.exit : resolve, 200));
    };
    server.handlers['thread/unarchive'] = (params) => void server.notify('thread/unarchived', params);
  };
  const { host, start, received } = fake(script, { data: how });
  const thread = await start();
  await (
    await thread.startTurn('hi')
  ).result;
  const narrowed = thread.setMode('read-only');
  await next(host, 'notification');
  if (how === 'stop()') await host.stop();
  await narrowed;
  if (how === 'a crash') await thread.startTurn('once more');
  expect(received('thread/unarchive')).toHaveLength(1);
});
