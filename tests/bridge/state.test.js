import { existsSync } from 'node:fs';
import { join } from 'node:path';
import {
  addFile,
  call,
  exec,
  execEscalated,
  httpError,
  pause,
  plan,
  reasoning,
  requestUserInput,
  spawnAgent,
  text,
  usage,
  waitForAgent,
} from 'codex-host/testing';
import { expect, test } from 'vitest';
import { bridged, idle, lastItem, promptsOf, say, when } from '../support/bridged.js';
import { deferred, failure } from '../support/events.js';
import { VERSIONS } from '../support/real.js';

const unstored = (state) => ({ ...state, turns: state.turns.map(({ diff: _diff, plan: _plan, ...turn }) => turn) });
const statuses = ({ items }) => items.map(({ type, status }) => (status ? `${type} ${status}` : type));

test('a window that joins, and one after a relaunch, show what one that watched shows', async () => {
  const { create, window, stub, host, launch, cwd } = await bridged();
  const [watcher, goOn] = [await create(), deferred()];
  const { id } = watcher.getSnapshot();
  stub.push(
    [reasoning(['let me ', 'see']), addFile('a.txt', 'hello')],
    exec('sleep 0.6; echo late', { yield_time_ms: 250 }),
    execEscalated('touch approved'),
    [text(['All ', 'done.']), usage({ input: 1000, output: 7 }), pause(goOn.promise)],
  );
  await watcher.send('  Do the\nwork ');
  await when(watcher, ({ approvals, turns }) => approvals[0] && turns[0].items[3].status === 'completed');

  const client = window();
  const joiner = await client.open(id);
  await expect.poll(joiner.getSnapshot).toEqual(watcher.getSnapshot());
  expect(client.conversations.getSnapshot()).toEqual([
    { id, title: 'Do the work', cwd, isBusy: true, needsAnswer: true },
  ]);
  const [approval] = joiner.getSnapshot().approvals;
  expect(await joiner.answerApproval(approval.id, 'accept')).toBe(true);
  expect(joiner.getSnapshot().approvals).toEqual([]);
  expect(await watcher.answerApproval(approval.id, 'decline')).toBe(false);
  goOn.resolve();
  const state = await idle(watcher);
  expect(existsSync(join(cwd, 'approved'))).toBe(true);
  expect(state).toMatchObject({ mode: 'ask-for-approval', model: stub.requests[0].body.model, hasEarlier: false });
  expect(state.contextLeft).toBe(state.usage.modelContextWindow - 1007);
  expect(state.turns).toMatchObject([{ status: 'completed', diff: expect.stringContaining('+hello') }]);
  expect(state.turns[0].items).toMatchObject([
    { type: 'userMessage' },
    { summary: ['let me see'] },
    { type: 'fileChange', status: 'completed' },
    { aggregatedOutput: 'late\n' },
    { type: 'commandExecution', status: 'completed' },
    { text: 'All done.' },
  ]);

  await host.close();
  const relaunched = launch();
  expect((await relaunched.window().open(id)).getSnapshot()).toEqual(unstored(watcher.getSnapshot()));
  expect((await relaunched.host.inspect()).threads).toEqual([]);
});

test('deltas arrive as small patches, at most one a frame, and only where the conversation is open', async () => {
  const { window, stub, cwd } = await bridged();
  const [client, other] = [window(), window()];
  const conversation = await client.create({ cwd });
  await say(conversation, 'first');
  const words = Array.from({ length: 300 }, (_, index) => `word${index} "汉\n`);
  stub.push(text(words, { gapMs: 2 }));
  const snapshots = [];
  conversation.subscribe(() => snapshots.push(conversation.getSnapshot()));
  const [before, start] = [conversation.getSnapshot(), performance.now()];
  client.port.received.length = 0;
  await say(conversation, 'second');

  const frames = (performance.now() - start) / 16;
  // The reply to send() and the turn's end do not wait for a frame.
  expect(client.port.received.length).toBeLessThanOrEqual(frames + 3);
  const texts = snapshots.map((state) => lastItem(state)?.text).filter((text) => text?.startsWith('word'));
  expect(texts.length).toBeGreaterThan(5);
  expect(texts.filter((text) => !words.join('').startsWith(text))).toEqual([]);
  expect(texts.at(-1)).toBe(words.join(''));
  expect(client.port.received.join('').split('word7 ').length - 1).toBeLessThanOrEqual(2);
  expect(other.port.received.join('')).not.toContain('word');
  expect(snapshots.filter(({ turns, queue }) => turns[0] !== before.turns[0] || queue !== before.queue)).toEqual([]);
  expect(
    new Set(snapshots.filter((state) => lastItem(state)?.text).map(({ turns }) => turns[1]?.items[0])).size,
  ).toBeLessThan(3);
  expect(before.turns).toHaveLength(1);
  expect(conversation.getSnapshot()).toBe(conversation.getSnapshot());
});

test('a stalled window is sent little, holds up nobody, and catches up', async () => {
  const { create, window, stub } = await bridged();
  const [lively, frozen] = [await create(), window()];
  const stalled = await frozen.open(lively.getSnapshot().id);
  frozen.port.stall();
  for (let turn = 0; turn < 2; turn++) {
    stub.push(text(Array(100).fill('x'.repeat(10_000)), { gapMs: 10 }));
    await say(lively, 'go');
  }
  expect(frozen.port.held.length).toBeLessThanOrEqual(32);
  expect(frozen.port.held.join('').length).toBeLessThan(2 << 20);
  const heldBefore = frozen.port.held.length;
  await say(lively, 'once more');
  expect(frozen.port.held).toHaveLength(heldBefore);

  frozen.port.resume();
  expect(await when(stalled, ({ turns, isBusy }) => turns.length === 3 && !isBusy)).toEqual(lively.getSnapshot());
});

test.each(VERSIONS)('on %s, a lost server ends the turn, its items and its prompts, for good', async (version) => {
  const { create, stub, crash, host, launch } = await bridged({ version });
  const conversation = await create();
  stub.push(exec('sleep 0.2; echo partial; sleep 40', { yield_time_ms: 1000 }), [
    execEscalated('true'),
    text(['half ', 'never'], { gapMs: 40_000 }),
  ]);
  await conversation.send('go');
  await when(conversation, ({ approvals, commands, turns }) => {
    return approvals[0] && commands[0] && turns[0].items.some(({ text }) => text === 'half ');
  });
  await crash();
  const state = await when(conversation, ({ turns }) => turns[0].status !== 'inProgress');
  expect(state).toMatchObject({ approvals: [], commands: [], isBusy: false });
  expect(state.turns[0]).toMatchObject({ status: 'lost', error: { message: expect.stringContaining('SIGKILL') } });
  expect(statuses(state.turns[0]).toSorted()).toEqual([
    'agentMessage',
    'commandExecution failed',
    'commandExecution failed',
    'userMessage',
  ]);
  expect(state.turns[0].items[1].aggregatedOutput).toBe('partial\n');

  await say(conversation, 'again');
  await host.close();
  const later = (await launch().window().open(state.id)).getSnapshot();
  expect(later.turns.map(({ status }) => status)).toEqual(['lost', 'completed']);
  expect(JSON.stringify(later)).not.toContain('inProgress');
});

test('interrupt() ends what runs and what waits for approval, and a message on its way', async () => {
  const { create, stub, sleeper } = await bridged();
  const [conversation, job] = [await create(), sleeper()];
  stub.push(exec(job.command, { yield_time_ms: 250 }), execEscalated('true'));
  await conversation.send('go');
  await when(conversation, ({ approvals }) => approvals[0]);
  expect((await failure(conversation.send('too soon'))).code).toBe('TURN_ACTIVE');
  await conversation.interrupt();
  expect(job.isRunning()).toBe(false);
  expect(conversation.getSnapshot()).toMatchObject({ turns: [{ status: 'interrupted' }], approvals: [], commands: [] });
  expect(JSON.stringify(conversation.getSnapshot())).not.toContain('inProgress');

  stub.push(pause(), pause());
  const sent = conversation.send('never mind').catch(({ code }) => code);
  await Promise.all([conversation.interrupt(), conversation.setMode('read-only')]);
  expect([undefined, 'TURN_ENDED']).toContain(await sent);
  expect(conversation.getSnapshot()).toMatchObject({ isBusy: false, mode: 'read-only' });

  const controller = new AbortController();
  await conversation.send('with a signal', { signal: controller.signal });
  controller.abort();
  expect((await idle(conversation)).turns.at(-1).status).toBe('interrupted');
});

test('interrupt() also stops a turn that the queue is about to begin', async () => {
  const { create } = await bridged({ fallback: () => pause() });
  for (const isAwaited of [false, true, false]) {
    const conversation = await create();
    for (const begin of [() => conversation.queue('queued'), conversation.startQueue]) {
      const begun = begin().catch(({ code }) => code);
      if (isAwaited) await begun;
      await conversation.interrupt();
      expect([undefined, 'TURN_ENDED']).toContain(await begun);
      expect(conversation.getSnapshot().isBusy).toBe(false);
    }
  }
});

test('startQueue() behind a running turn does nothing, as after a double click', async () => {
  const conversation = await (await bridged({ fallback: pause() })).create();
  await conversation.send('running');
  await conversation.queue('waiting');
  await conversation.startQueue();
  expect(conversation.getSnapshot()).toMatchObject({ turns: [{ status: 'inProgress' }], queue: [{}] });
});

test("a message's signal stops its own turn, and never another window's", async () => {
  const { create, window, stub, host } = await bridged();
  const first = await create();
  const second = await window().open(first.getSnapshot().id);
  const sendAndAbort = () => {
    const controller = new AbortController();
    const sent = second.send('never mind', { signal: controller.signal });
    controller.abort(new Error('changed my mind'));
    return expect(sent).rejects.toThrow('changed my mind');
  };
  const held = deferred();
  stub.push([pause(held.promise), text('done')]);
  await first.send('go');
  await sendAndAbort();
  held.resolve();
  expect((await idle(first)).turns).toMatchObject([{ status: 'completed' }]);
  stub.push(pause());
  await sendAndAbort();
  expect(second.getSnapshot().isBusy).toBe(false);

  // This one has to wait for a server, so the model never hears of it.
  const { turns } = second.getSnapshot();
  await host.stop();
  await sendAndAbort();
  expect(second.getSnapshot()).toMatchObject({ isBusy: false, turns });
});

test('a command that outlasts its turn stays on show, and keeps its conversation from being released', async () => {
  const { window, stub, sleeper, cwd, boundThreads } = await bridged({ bridge: { releaseAfterMs: 0 } });
  const [client, job, daemon] = [window(), sleeper(), sleeper()];
  const first = await client.create({ cwd, mode: 'danger-full-access' });
  stub.push(exec(job.command, { yield_time_ms: 250 }), exec(`setsid ${daemon.command} >/dev/null 2>&1 & sleep 0.1`));
  await say(first, 'serve');
  const { id, turns } = await when(first, ({ commands }) => commands.length === 2);
  expect(statuses(turns[0])[1]).toBe('commandExecution inProgress');
  first.close();

  // A second conversation, which has no work, shows that the release has had its chance.
  (await client.create({ cwd })).close();
  await expect.poll(() => boundThreads()).toHaveLength(1);
  const again = await client.open(id);
  expect([job.isRunning(), daemon.isRunning()]).toEqual([true, true]);
  for (const { processId } of again.getSnapshot().commands) await again.stopCommand(processId);
  expect([job.isRunning(), daemon.isRunning(), again.getSnapshot().commands]).toEqual([false, false, []]);
  expect(JSON.stringify(again.getSnapshot())).not.toContain('inProgress');
  again.close();
  await expect.poll(() => boundThreads()).toEqual([]);
});

test('a turn and its prompt outlast every window, and only then is the conversation released', async () => {
  const { window, stub, cwd, boundThreads, modelSaw } = await bridged({ bridge: { releaseAfterMs: 0 } });
  const [first, second] = [window(), window()];
  const conversation = await first.create({ cwd });
  stub.push(addFile('a.txt', 'kept'), execEscalated('true'));
  await conversation.send('remember 42');
  first.port.close();
  const [{ id }] = await when(second.conversations, ([row]) => row?.needsAnswer);
  const reopened = await second.open(id);
  await reopened.answerApproval(reopened.getSnapshot().approvals[0].id, 'accept');
  const state = await idle(reopened);
  reopened.close();
  expect((await failure(reopened.send('closed'))).code).toBe('CLOSED');
  await expect.poll(() => boundThreads()).toEqual([]);

  const released = await second.open(id);
  expect([released.getSnapshot(), await boundThreads()]).toEqual([state, []]);
  expect(promptsOf(await say(released, 'which?'))).toEqual(['remember 42', 'which?']);
  expect(modelSaw()).toMatch(/remember 42.*which\?/);
});

test('plan mode asks its question in the window, and its settings survive a relaunch', async () => {
  const { create, stub, host, launch, modelSaw } = await bridged({ config: { features: {} } });
  const conversation = await create();
  await conversation.setModel('gpt-5.4', 'high');
  await conversation.setCollaborationMode('plan');
  stub.push(requestUserInput('Which shade?'), plan(['Paint ', 'it.']));
  await conversation.send('plan it');
  const { questions, id } = await when(conversation, (state) => state.questions[0]);
  expect(await conversation.answerApproval(questions[0].id, 'accept')).toBe(false);
  expect(await conversation.answerQuestion(questions[0].id, { answers: { q1: { answers: ['Charcoal'] } } })).toBe(true);
  expect((await idle(conversation)).turns[0].items).toContainEqual(expect.objectContaining({ type: 'plan' }));
  expect(modelSaw()).toContain('Charcoal');

  await host.close();
  const later = await launch().window().open(id);
  const settings = { model: 'gpt-5.4', effort: 'high', collaborationMode: 'plan' };
  expect(later.getSnapshot()).toMatchObject(settings);
  expect(await say(later, 'more')).toMatchObject(settings);
  expect(stub.requests.at(-1).body).toMatchObject({ model: 'gpt-5.4', reasoning: { effort: 'high' } });
  expect(await say(later, 'do it', { collaborationMode: { mode: 'default' } })).toMatchObject({
    collaborationMode: 'default',
  });
});

test("a turn shows its steps, its steering and the model's failure", async () => {
  const { create, stub, modelSaw } = await bridged({
    bridge: { threadOptions: () => ({ config: { 'tools.update_plan.enabled': true } }) },
  });
  const [conversation, steered] = [await create(), deferred()];
  expect((await failure(conversation.steer('nothing runs'))).code).toBe('TURN_ENDED');
  stub.push([call('update_plan', { plan: [{ step: 'Look', status: 'in_progress' }] }), pause(steered.promise)]);
  stub.push(httpError(400, 'no such model'));
  await conversation.send('go');
  await when(conversation, ({ turns }) => turns[0].plan);
  await conversation.steer('also this');
  steered.resolve();
  expect((await idle(conversation)).turns).toMatchObject([
    {
      status: 'failed',
      error: { message: expect.stringContaining('no such model') },
      plan: { steps: [{ step: 'Look', status: 'inProgress' }] },
    },
  ]);
  expect(modelSaw()).toContain('also this');
});

test('sub-agents are shown with their work and their prompts, also after a relaunch', async () => {
  const isAgent = ({ headers }) => headers['x-openai-subagent'] === 'collab_spawn';
  const [parent, agent] = [
    [spawnAgent('Count'), waitForAgent(), text('Done.')],
    [execEscalated('echo 3'), text('Three.')],
  ];
  const fallback = (request) => {
    const reply = (isAgent(request) ? agent : parent).shift() ?? text('ok');
    return typeof reply === 'function' ? reply(request) : reply;
  };
  const { create, host, launch } = await bridged({ fallback });
  const conversation = await create();
  await conversation.send('go');
  const { approvals, subAgents, id } = await when(conversation, (state) => state.approvals[0]);
  expect(subAgents).toMatchObject([{ id: approvals[0].threadId, status: 'inProgress' }]);
  await conversation.answerApproval(approvals[0].id, 'accept');
  const state = await idle(conversation);
  expect(state.subAgents).toMatchObject([{ status: 'completed', items: [{}, { exitCode: 0 }, { text: 'Three.' }] }]);
  expect(JSON.stringify(state.turns)).not.toContain('echo 3');
  await host.close();
  expect((await launch().window().open(id)).getSnapshot().subAgents).toEqual(state.subAgents);
});

test('the queue is shown, can be thinned, waits after a crash and a relaunch, and then goes on', async () => {
  const { create, stub, crash, host, launch } = await bridged();
  const conversation = await create();
  const queued = (store) => store.getSnapshot().queue.map(({ input }) => input[0].text);
  stub.push(pause());
  await conversation.send('first');
  for (const words of ['second', 'third', 'fourth']) await conversation.queue(words);
  expect(queued(conversation)).toEqual(['second', 'third', 'fourth']);
  const { id, queue } = conversation.getSnapshot();
  expect([await conversation.unqueue(queue[1].id), await conversation.unqueue(queue[1].id)]).toEqual([true, false]);
  expect(queued(conversation)).toEqual(['second', 'fourth']);
  await expect.poll(() => stub.requests).toHaveLength(1);
  await crash();
  await idle(conversation);
  await host.close();

  const later = await launch().window().open(id);
  expect(later.getSnapshot().queue).toEqual([queue[0], queue[2]]);
  await later.setModel('gpt-5.4');
  expect(later.getSnapshot().turns).toHaveLength(1);
  await later.startQueue();
  const state = await when(later, ({ turns, isBusy, queue }) => turns.length === 3 && !isBusy && !queue[0]);
  expect(promptsOf(state)).toEqual(['first', 'second', 'fourth']);
});
