// What Codex does not confirm counts as not done. The real one will not show these on demand.
import { expect, test } from 'vitest';
import { failure, record } from '../support/events.js';
import { fake } from '../support/fake.js';
import { ASK, FULL } from '../support/real.js';

const GAPS = {
  'no echo': null,
  'an echo without cwd': { cwd: null },
  'an echo without writable roots': { sandboxPolicy: { type: 'workspaceWrite' } },
};

test.each(Object.keys(GAPS))('a change of policy with %s fails its turn, and no other', async (gap) => {
  const script = (server, change) => {
    server.adopt = (params) => change && params.sandboxPolicy.type !== 'readOnly' && server.echo(params, change);
    server.onTurn = (turn, prompt) => prompt === 'work' && server.delta(turn, 'working');
  };
  const { host, start } = fake(script, { data: GAPS[gap] });
  const [exits, other] = [record(host, 'exit'), await start({ mode: 'read-only' })];
  const waiting = await other.startTurn('wait');
  expect((await failure((await (await start()).startTurn('work')).result)).code).toBe('PERMISSION_MISMATCH');
  expect([other.activeTurn, exits]).toEqual([waiting, []]);
});

test.each(['cwd', 'runtimeWorkspaceRoots'])('a thread that is opened without %s is refused', async (field) => {
  const script = (server, field) => {
    const { opened } = server;
    server.opened = (...args) => ({ ...opened(...args), [field]: undefined });
  };
  expect((await failure(fake(script, { data: field }).start())).code).toBe('PERMISSION_MISMATCH');
});

test('commands that cannot be listed are not taken for none', async () => {
  const { start, received } = fake((server) => {
    server.handlers['thread/backgroundTerminals/list'] = () => Promise.reject(new Error('process store not found'));
  });
  const thread = await start({ mode: FULL });
  const turn = await thread.startTurn('hi');
  expect((await failure(thread.commands())).code).toBe('SERVER_ERROR');
  await turn.interrupt();
  expect(received('thread/unsubscribe')).toHaveLength(1);
});

test('a goal that cannot be read is not taken for none', async () => {
  const { host, cwd, received } = fake((server) => {
    server.handlers['thread/goal/get'] = () => Promise.reject(new Error('database is locked'));
  });
  expect((await failure(host.resumeThread({ threadId: 'stored', cwd }, { mode: ASK }))).message).toContain('is locked');
  expect(received('thread/resume')).toEqual([]);
});

test('a login that ends right behind the reply that confirmed it does not pass requireLogin', async () => {
  const script = (server) => {
    const { send } = server;
    let account = { type: 'chatgpt' };
    server.handlers['account/read'] = () => ({ account, requiresOpenaiAuth: true });
    server.send = (message) => {
      if (!message.result?.account) return send(message);
      account = null;
      return server.write(`${JSON.stringify(message)}\n{"method":"account/updated","params":{"authMode":null}}\n`);
    };
  };
  expect((await failure(fake(script, { requireLogin: 'chatgpt' }).start())).code).toBe('LOGIN_REQUIRED');
});
