import { exec, pause, reasoning, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { collect, deferred, reach } from '../support/events.js';
import { real } from '../support/real.js';

test('a window that joins at any notification ends up with the whole text, once', async () => {
  const { start, stub } = await real();
  const words = Array.from({ length: 60 }, (_, index) => `${index} `);
  stub.push(text(words, { gapMs: 3 }));
  const thread = await start();
  const [snapshots, notifications] = [[], []];
  thread.on('notification', (notification) => {
    notifications.push(notification);
    if (thread.activeTurn) snapshots.push(thread.snapshot());
  });
  await (
    await thread.startTurn('count')
  ).result;

  expect(snapshots.length).toBeGreaterThan(10);
  for (const { seq, items } of structuredClone(snapshots)) {
    const later = notifications.filter((later) => later.seq > seq && later.method === 'item/agentMessage/delta');
    const sofar = items.find(({ type }) => type === 'agentMessage')?.text ?? '';
    expect(sofar + later.map(({ params }) => params.delta).join('')).toBe(words.join(''));
  }
  expect(thread.snapshot()).toEqual({ seq: notifications.at(-1).seq, items: [] });
});

test('reasoning and the output of a running command are folded in, and notifications stay as sent', async () => {
  const { start, stub } = await real();
  const seen = deferred();
  stub.push([
    reasoning(['let me ', 'see']),
    exec('sleep 0.5; echo partial; sleep 30', { yield_time_ms: 30_000 }),
    pause(seen.promise),
  ]);
  const thread = await start();
  const turn = await thread.startTurn('go');
  await reach(turn, ({ method }) => method === 'item/commandExecution/outputDelta');
  expect(thread.snapshot().items).toMatchObject([
    { type: 'userMessage' },
    { type: 'reasoning', summary: ['let me see'] },
    { type: 'commandExecution', status: 'inProgress', aggregatedOutput: 'partial\n' },
  ]);
  const started = await reach(turn, ({ params }) => params.item?.type === 'commandExecution');
  expect(started.params.item.aggregatedOutput).toBeNull();
});

test('an app that folds deltas into what it was given changes nothing for other readers', async () => {
  const { start, stub } = await real();
  stub.push([reasoning(['one ', 'two ', 'three']), text(['a', 'b', 'c'], { gapMs: 20 })]);
  const thread = await start();
  const [pristine, summaries] = [[], []];
  const spoil = (value) => {
    for (const [key, part] of Object.entries(value)) {
      if (typeof part === 'string') value[key] = 'spoilt';
      else if (part && typeof part === 'object') spoil(part);
    }
    if (Array.isArray(value)) value.push('spoilt');
  };
  thread.on('notification', (notification) => {
    pristine.push(structuredClone(notification));
    spoil(notification);
    spoil(thread.snapshot());
    summaries.push(thread.snapshot().items.find(({ type }) => type === 'reasoning')?.summary);
  });
  const turn = await thread.startTurn('go');
  for await (const notification of turn) spoil(notification);

  const replayed = await collect(turn);
  expect(replayed.at(-1).method).toBe('turn/completed');
  expect(replayed).toEqual(pristine.filter(({ seq }) => replayed.some((other) => other.seq === seq)));
  expect(summaries.findLast(Boolean)).toEqual(['one two three']);
  expect(summaries.join()).not.toContain('spoilt');
});
