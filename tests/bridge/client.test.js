import { connect } from 'codex-host/client';
import { expect, onTestFinished, test } from 'vitest';
import { portTo, when } from '../support/bridged.js';
import { failure } from '../support/events.js';

/** A client, and a way to send it patches that a real bridge sends only after a long stall. */
function patchedClient(source = (port) => port) {
  let bridgeEnd;
  const port = portTo({ attach: (end) => (bridgeEnd = end) });
  const client = connect(source(port));
  onTestFinished(client.close);
  const send = (patch) => bridgeEnd.postMessage(JSON.stringify({ patches: [[0, patch]], reply: null, confirm: false }));
  return { client, send };
}

test('one patch with many operations on a list leaves the earlier snapshot alone, and shares the rest', async () => {
  const { client, send } = patchedClient();
  const ids = Array.from({ length: 30_000 }, (_, index) => String(index));
  send([['set', ['conversations'], ids.slice(0, 100).map((id) => ({ id, title: '' }))]]);
  const earlier = await when(client.conversations, (rows) => rows.length > 0);
  earlier.forEach(Object.freeze);
  Object.freeze(earlier);
  send([
    ...ids.slice(100).map((id) => ['set', ['conversations', id], { id, title: '' }]),
    ...ids.slice(1).map((id) => ['append', ['conversations', id, 'title'], id]),
    ['arrange', ['conversations'], ids.toReversed()],
    ['append', ['conversations', '7', 'title'], '!'],
  ]);
  const later = (await when(client.conversations, (rows) => rows !== earlier)).toReversed();
  expect(later.map(({ title }) => title)).toEqual(ids.with(0, '').with(7, '7!'));
  expect(later[0]).toBe(earlier[0]);
});

test('a page that gets no port is told why, until it gets one', async () => {
  let isBroken = true;
  const { client, send } = patchedClient((port) => () => (isBroken ? Promise.reject(new Error('no preload')) : port));
  expect(await failure(client.models())).toMatchObject({ code: 'LAUNCH_FAILED', message: 'no preload' });
  expect(client.status.getSnapshot()).toEqual({ state: 'connecting', problem: 'no preload' });
  isBroken = false;
  await expect.poll(() => (send([]), client.status.getSnapshot())).toEqual({ state: 'connected' });
});
