// The real codex.exe is tried under Wine. These are the outcomes and orders that it will not show there.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failure } from '../support/events.js';
import { fake } from '../support/fake.js';
import { ASK, AUTO, FULL, READ_ONLY } from '../support/real.js';
import { scratch } from '../support/scratch.js';

const DECLINED = 'orchestrator_helper_launch_canceled: 1223';
const ALL = [READ_ONLY, ASK, AUTO, FULL];

/** As in Codex, readiness goes by the setting that the server started with. `errors` are by mode. */
function onWindows({ setting = '', errors = {}, isHeld = false } = {}) {
  const file = join(scratch().base, 'setting');
  writeFileSync(file, setting);
  const world = fake(
    (server, { file, errors, isHeld }) => {
      const fs = server.require('node:fs');
      const read = () => fs.readFileSync(file, 'utf8');
      const status = read() ? 'ready' : 'notConfigured';
      Object.assign(server.handlers, {
        initialize: () => ({ userAgent: 'fake/0.177.4', platformFamily: 'windows' }),
        'config/read': () => ({ config: { windows: read() ? { sandbox: read() } : null } }),
        'windowsSandbox/readiness': () => ({ status }),
        'windowsSandbox/setupStart'({ mode }) {
          server.finish = () => {
            if (!errors[mode]) fs.writeFileSync(file, mode);
            server.notify('windowsSandbox/setupCompleted', { mode, success: !errors[mode], error: errors[mode] });
          };
          if (!isHeld) server.finish();
          return { started: true };
        },
      });
    },
    { data: { file, errors, isHeld } },
  );
  const tried = () => world.received('windowsSandbox/setupStart').map(({ params }) => params.mode);
  return { ...world, tried, configure: (value) => writeFileSync(file, value) };
}

test('it sets up the elevated sandbox once, however many ask, and an open thread can then be narrowed', async () => {
  const { host, start, tried, received } = onWindows();
  const thread = await start({ mode: FULL });
  expect(await failure(thread.setMode(ASK))).toMatchObject({ message: expect.stringContaining('setUpSandbox()') });
  await Promise.all([host.setUpSandbox(), host.setUpSandbox()]);
  await host.setUpSandbox();
  expect([await host.allowedModes(), tried(), received('initialize').length]).toEqual([ALL, ['elevated'], 2]);
  await thread.setMode(ASK);
  expect(thread.mode).toBe(ASK);
});

test('where the elevated one cannot be set up, it takes the unelevated one and says so', async () => {
  const { host, tried } = onWindows({ errors: { elevated: 'helper_users_group_create_failed' } });
  const warnings = [];
  host.on('notification', ({ method, params }) => method === 'warning' && warnings.push(params.message));
  await host.setUpSandbox();
  expect([await host.allowedModes(), tried()]).toEqual([ALL, ['elevated', 'unelevated']]);
  expect(warnings).toEqual([expect.stringMatching(/network.*group_create_failed/)]);
});

test.each([
  ['the user declines the prompt', DECLINED, {}],
  ["the user's default is full access", 'only managed permission profiles can be enforced', {}],
  ['the app has named the mode', 'no firewall', { mode: 'elevated' }],
])('it does not fall back when %s', async (_, elevated, options) => {
  const { host, tried } = onWindows({ errors: { elevated } });
  expect(await failure(host.setUpSandbox(options))).toMatchObject({
    code: 'SERVER_ERROR',
    message: expect.stringMatching(`${elevated}.*mode: 'unelevated'`),
  });
  expect([await host.allowedModes(), tried()]).toEqual([[FULL], ['elevated']]);
});

test('a sandbox that works is kept, unless the app names the other', async () => {
  const { host, tried, received } = onWindows({ setting: 'unelevated' });
  await host.setUpSandbox();
  await host.setUpSandbox({ mode: 'unelevated' });
  expect(tried()).toEqual([]);
  await host.setUpSandbox({ mode: 'elevated' });
  expect([tried(), received('initialize').length]).toEqual([['elevated'], 2]);
});

test('a kind of sandbox that the user has chosen since the start is kept, also one that we do not know', async () => {
  const { host, start, inServer, tried, configure } = onWindows();
  await (await start({ mode: FULL })).startTurn('go');
  configure('mxc');
  const settingUp = host.setUpSandbox();
  expect(await host.allowedModes()).toEqual([FULL]);
  await inServer((server) => void server.complete(server.turn));
  await settingUp;
  expect([tried(), await host.allowedModes()]).toEqual([[], ALL]);
});

test('a running turn is waited for, and is not cut', async () => {
  const { host, start, inServer, received } = onWindows();
  const turn = await (await start({ mode: FULL })).startTurn('go');
  const completed = new Promise((resolve) => host.on('notification', resolve));
  const settingUp = host.setUpSandbox();
  await completed;
  expect([await host.allowedModes(), received('initialize').length]).toEqual([[FULL], 1]);
  await inServer((server) => void server.complete(server.turn));
  await settingUp;
  expect([(await turn.result).status, await host.allowedModes()]).toEqual(['completed', ALL]);
});

test('what a restart would lose is kept, and the error says how to go on', async () => {
  const { host, inServer } = onWindows();
  await inServer((server) => void (server.handlers['process/spawn'] = () => ({})));
  await host.request('process/spawn', { processHandle: 'terminal' }, { unchecked: true });
  expect((await failure(host.setUpSandbox())).message).toMatch(/is set up.*terminal.*stop\(\)/);
  await host.stop();
  expect(await host.allowedModes()).toEqual(ALL);
});

test('an aborted set-up still takes effect, and one that loses its server fails', async () => {
  const { host, inServer, tried } = onWindows({ isHeld: true });
  const lost = failure(host.setUpSandbox());
  await expect.poll(tried).toHaveLength(1);
  process.kill((await host.start()).pid, 'SIGKILL');
  expect((await lost).code).toBe('SERVER_EXITED');

  const controller = new AbortController();
  const aborted = failure(host.setUpSandbox({ signal: controller.signal }));
  await expect.poll(tried).toHaveLength(2);
  controller.abort();
  expect((await aborted).name).toBe('AbortError');
  await inServer((server) => server.finish());
  expect(await host.allowedModes()).toEqual(ALL);
});

test('a sandbox that is set up or switched off outside the app is noticed, also during a turn', async () => {
  const { host, start, configure } = onWindows();
  await host.start();
  configure('elevated');
  await (await start()).startTurn('go');
  configure('');
  expect(await host.allowedModes()).toEqual([FULL]);
  expect((await failure(start())).code).toBe('PERMISSION_MISMATCH');
});

test('elsewhere there is nothing to do, and a wrong option is refused', async () => {
  const { host, received } = fake();
  await host.setUpSandbox();
  expect(received('windowsSandbox/setupStart')).toEqual([]);
  for (const options of [{ mode: 'admin' }, { elevated: true }, 'elevated']) {
    expect((await failure(host.setUpSandbox(options))).code).toBe('INVALID_ARGUMENT');
  }
});
