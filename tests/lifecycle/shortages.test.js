// When time, space or descriptors run short, that passes, and it harms no other thread.
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { exec, pause, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { bystander } from '../support/bystander.js';
import { deferred, failure } from '../support/events.js';
import { startApp } from '../support/processes.js';
import { VERSIONS, WORKSPACE, real } from '../support/real.js';
import { fixture } from '../support/scratch.js';

const appArguments = (name, { options, cwd }) => [fixture(name), JSON.stringify(options), cwd];

test.each(['while the app is suspended', 'just after the app wakes'])(
  'time spent suspended does not count against a call that Codex answers %s',
  async (when) => {
    const requestTimeoutMs = 3000;
    const [world, asked, mayFinish] = [await real({ requestTimeoutMs }), deferred(), deferred()];
    world.stub.push(text('done'), () => (asked.resolve(), [pause(mayFinish.promise), text('done')]));
    const app = startApp(process.execPath, appArguments('resumes-beside-a-turn.cjs', world));
    const [{ pid: server }] = await Promise.all([app.hear(), asked.promise]);

    // A frozen server keeps the call pending until the app is suspended.
    process.kill(server, 'SIGSTOP');
    app.tell('resume');
    await app.hear();
    app.child.kill('SIGSTOP');
    if (when === 'while the app is suspended') process.kill(server, 'SIGCONT');
    await sleep(requestTimeoutMs + 500);
    app.child.kill('SIGCONT');
    if (when === 'just after the app wakes') await sleep(200).then(() => process.kill(server, 'SIGCONT'));

    const resume = await app.hear();
    mayFinish.resolve();
    expect([resume, await app.hear()]).toEqual(['resumed', 'completed']);
  },
);

test("a host works after a shortage of descriptors has failed the app's first one", async () => {
  const args = appArguments('runs-out-of-descriptors.cjs', await real());
  const app = startApp('sh', ['-c', 'ulimit -n 128; exec "$@"', 'sh', process.execPath, ...args]);
  expect(await app.hear()).toEqual({ during: expect.stringMatching(/open files|descriptors/i), after: 'started' });
});

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(['setMode', 'release'])('after %s on a full disk, the thread works once there is space', async (how) => {
    const world = await real({ version, fallback: text('done') });
    const namespace = process.getuid() === 0 ? ['--mount'] : ['--mount', '--map-root-user'];
    const app = startApp('unshare', [
      ...namespace,
      process.execPath,
      ...appArguments('fills-its-disk.cjs', world),
      how,
    ]);
    expect(await app.hear()).toEqual({
      first: 'completed',
      filling: 'ENOSPC',
      narrowing: 'resolved',
      meanwhile: expect.stringMatching(how === 'release' ? /^THREAD_RELEASED/ : /^OVERLOADED.*is full/),
    });

    const { command, effects } = await world.trial();
    world.stub.push(exec(command));
    app.tell('go on');
    expect(await app.hear()).toBe('completed');
    expect(effects()).toEqual(WORKSPACE);
    // Only a thread that stays loaded keeps what could not be saved.
    expect(world.modelSaw()).toMatch(how === 'release' ? /apples/ : /apples.*pears/);
  });

  test("Codex's shortage of descriptors is no PERMISSION_MISMATCH, and passes", async () => {
    const { host, start, run, rights } = await real({ version, fallback: text('done') });
    const [{ pid }, thread] = [await host.start(), await start()];
    await run(thread);
    const limit = (count) => execFileSync('prlimit', [`--pid=${pid}`, `--nofile=${count}:`]);
    const inUse = readdirSync(`/proc/${pid}/fd`).length;

    // Each limit makes another of Codex's steps the one that fails.
    const errors = [];
    const note = (error) => errors.push(error);
    for (const count of [3, ...Array.from({ length: 8 }, (_, spare) => inUse - 2 + spare)]) {
      limit(count);
      await start().catch(note);
      // A turn would wait for the model until there is a descriptor to reach it with.
      await thread
        .startTurn('go')
        .then((turn) => turn.interrupt())
        .catch(note);
    }
    limit(1024);
    expect(errors.length).toBeGreaterThan(0);
    expect(errors.filter(({ code }) => code === 'PERMISSION_MISMATCH').map(({ message }) => message)).toEqual([]);
    expect([await rights(thread), await rights(await start())]).toEqual([WORKSPACE, WORKSPACE]);
  });

  test('a reply over maxMessageBytes fails only its request', async () => {
    const world = await real({ version, maxMessageBytes: 1 << 20 });
    const other = await bystander(world);
    const [large, small] = ['large', 'small'].map((name) => join(world.cwd, name));
    writeFileSync(large, Buffer.alloc(4 << 20));
    writeFileSync(small, 'hello');
    const read = (path) => world.host.request('fs/readFile', { path });

    const [error, beside] = await Promise.all([failure(read(large)), read(small)]);
    expect(error.code).toBe('MESSAGE_TOO_LARGE');
    expect([beside, await read(small)]).toMatchObject([{ dataBase64: btoa('hello') }, { dataBase64: btoa('hello') }]);
    await other.expectUnharmed();
  });
});
