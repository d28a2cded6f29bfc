// `SEEDS` makes it longer.
import { addFile, exec, execEscalated, reasoning, text } from 'codex-host/testing';
import { expect, test, vi } from 'vitest';
import { bridged, idle, when } from '../support/bridged.js';
import { seeded } from '../support/random.js';
import { ASK, READ_ONLY } from '../support/real.js';

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 3) }, (_, index) => index + 1);
const STEPS = 70;
/** What a call may meet when other windows and crashes get in its way. */
const EXPECTED = ['TURN_ACTIVE', 'TURN_ENDED', 'SERVER_EXITED', 'CLOSED', 'NOT_ALLOWED'];

function modelOf(random) {
  let serial = 0;
  const streamed = (phase) =>
    text(
      Array.from({ length: 12 }, () => `${serial++}é `),
      { gapMs: 6, phase },
    );
  const replies = [
    () => [reasoning(['think ', `${serial++}`]), streamed('final_answer')],
    () => [streamed('final_answer')],
    () => [streamed('commentary'), exec('for n in 1 2 3; do sleep 0.05; echo $n; done')],
    () => [addFile(`file-${serial++}`, 'text')],
    () => [execEscalated('echo approved')],
  ];
  return () => random.pick(replies)();
}

/** What is certain to be stored: the turns that have completed. */
const completed = ({ turns }) =>
  turns.filter(({ status }) => status === 'completed').map(({ id, items }) => ({ id, items }));

async function whole(conversation) {
  while (conversation.getSnapshot().hasEarlier) await conversation.loadEarlier();
  return conversation;
}

test.each(SEEDS)('seed %i: windows that attach, stall, reload and detach all end with equal state', async (seed) => {
  const random = seeded(seed * 7919);
  const app = await bridged({ fallback: modelOf(seeded(seed)), bridge: { releaseAfterMs: 20 } });
  const watcher = await app.create();
  const { id } = watcher.getSnapshot();
  const [windows, calls, faults] = [[], [], []];
  const attempt = (call) => calls.push(call.catch((error) => EXPECTED.includes(error.code) || faults.push(error)));
  const attach = () => {
    const window = { client: app.window() };
    attempt(window.client.open(id).then((conversation) => (window.conversation = conversation)));
    windows.push(window);
  };
  const leave = () => {
    const [window] = windows.splice(random.below(windows.length), 1);
    (random.chance(0.5) ? window?.client : window?.client.port)?.close();
  };
  const someone = () => random.pick([watcher, ...windows.flatMap(({ conversation }) => conversation ?? [])]);
  const answer = (conversation) => {
    for (const approval of conversation.getSnapshot().approvals) {
      attempt(conversation.answerApproval(approval.id, random.pick(['accept', 'decline'])));
    }
  };
  const moves = [
    [4, attach],
    [2, leave],
    [3, () => (leave(), attach())],
    [3, () => random.pick(windows)?.client.port.stall()],
    [2, () => random.pick(windows)?.client.port.resume()],
    [6, () => attempt(someone().send(`message ${calls.length}`))],
    [1, () => attempt(someone().queue(`queued ${calls.length}`))],
    [5, () => answer(someone())],
    [1, () => attempt(someone().interrupt())],
    [1, () => attempt(someone().setMode(random.pick([ASK, READ_ONLY])))],
    [1, () => attempt(app.crash())],
  ].flatMap(([weight, move]) => Array(weight).fill(move));

  // Each move comes after the watcher's next change, so that they fall into the turns however fast the machine is.
  for (let step = 0; step < STEPS; step++) {
    const before = watcher.getSnapshot();
    if (!before.isBusy) await watcher.send(`step ${step}`).catch((error) => attempt(Promise.reject(error)));
    else if (before.approvals.length > 0 && random.chance(0.5)) answer(watcher);
    else if (before.approvals.length === 0) await when(watcher, (state) => state !== before);
    if (step === STEPS / 2) attempt(app.crash());
    random.pick(moves)();
  }
  for (const { client } of windows) client.port.resume();
  watcher.subscribe(() => answer(watcher));
  answer(watcher);
  await Promise.all(calls);
  attach();
  await Promise.all(calls);
  await idle(watcher);
  await app.host.stop();
  for (const { conversation } of windows) if (conversation) await whole(conversation);

  expect(faults).toEqual([]);
  const others = windows.flatMap(({ conversation }) => conversation ?? []);
  for (const other of others)
    await vi.waitFor(() => expect(other.getSnapshot()).toEqual(watcher.getSnapshot()), 20_000);
  const state = watcher.getSnapshot();
  expect(JSON.stringify(state)).not.toContain('inProgress');
  expect(state.turns.length).toBeGreaterThan(1);

  await app.host.close();
  const relaunched = (await whole(await app.launch().window().open(id))).getSnapshot();
  // Codex may have stored the end of a turn and crashed before it said so.
  expect(completed(relaunched)).toEqual(expect.arrayContaining(completed(state)));
  expect(relaunched).toMatchObject({ mode: state.mode, title: state.title });
  expect(JSON.stringify(relaunched)).not.toContain('inProgress');
});
