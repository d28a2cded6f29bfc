import { expect, test, vi } from 'vitest';
import { failure } from '../support/events.js';
import { fake } from '../support/fake.js';
import { ASK } from '../support/real.js';

const LIES = {
  'network access': { sandbox: { type: 'workspaceWrite', writableRoots: [], networkAccess: true } },
  'a foreign root': { sandbox: { type: 'workspaceWrite', writableRoots: ['/home'] } },
  'another reviewer': { approvalsReviewer: 'auto_review' },
  'another policy': { approvalPolicy: 'never' },
  'an unknown sandbox': { sandbox: { type: 'externalSandbox' } },
  'no sandbox': { sandbox: null },
};

test.each(Object.keys(LIES))('a server that echoes %s on start, resume or fork gets no turn', async (lie) => {
  const script = (server, change) => {
    const { opened } = server;
    server.opened = (...args) => ({ ...opened(...args), ...change });
  };
  const { host, start, received, cwd } = fake(script, { data: LIES[lie] });
  const ref = { threadId: 'stored', cwd };
  for (const open of [start, () => host.resumeThread(ref, { mode: ASK }), () => host.forkThread(ref, { mode: ASK })]) {
    expect((await failure(open())).code).toBe('PERMISSION_MISMATCH');
  }
  expect([received('turn/start').length, received('thread/unsubscribe').length]).toEqual([0, 3]);
  expect((await host.inspect()).threads).toEqual([]);
});

test.each(['before', 'after'])('a wider echo %s the response interrupts and fails the turn', async (when) => {
  const script = (server, when) => {
    server.handlers['turn/start'] = (params) => {
      const echo = () =>
        server.echo(params, params.input[0].text === 'lie' && { sandboxPolicy: { type: 'dangerFullAccess' } });
      if (when === 'before') echo();
      server.onTurn = (turn, prompt) => {
        if (when === 'after') echo();
        if (prompt === 'lie') server.askApproval(0);
        else server.complete(turn);
      };
      return server.acceptTurn(params);
    };
  };
  const { start, received, replies } = fake(script, { data: when });
  const onApproval = vi.fn(() => 'accept');
  const thread = await start({ onApproval });
  const turn = await thread.startTurn('lie');
  expect(await failure(turn.result)).toMatchObject({
    code: 'PERMISSION_MISMATCH',
    message: expect.stringContaining('dangerFullAccess'),
  });
  expect(received('turn/interrupt')).toHaveLength(1);
  expect(onApproval).not.toHaveBeenCalled();
  expect(replies()).toEqual([{ id: 0, result: { decision: 'decline' } }]);

  expect((await (await thread.startTurn('honest')).result).status).toBe('completed');
  expect(received('thread/resume')).toHaveLength(1);
});

test('a lie on an automatic resume stops the next turn', async () => {
  const { host, start, received } = fake((server) => {
    server.onTurn = (turn) => server.complete(turn);
    server.handlers['thread/resume'] = (params) => ({
      ...server.opened(params, params.threadId),
      sandbox: { type: 'dangerFullAccess' },
    });
  });
  const thread = await start();
  await (
    await thread.startTurn('hi')
  ).result;
  await host.stop();
  expect((await failure(thread.startTurn('again'))).code).toBe('PERMISSION_MISMATCH');
  expect(received('turn/start')).toHaveLength(1);
});

test('a server that will not give up a thread is stopped, so that the narrowing holds', async () => {
  const { host, start } = fake((server) => {
    server.onTurn = (turn) => server.complete(turn);
    delete server.handlers['thread/unsubscribe'];
  });
  const thread = await start();
  await (
    await thread.startTurn('hi')
  ).result;
  await thread.setMode('read-only');
  expect(await host.inspect()).toMatchObject({ state: 'idle', threads: [{ mode: 'read-only' }] });
});
