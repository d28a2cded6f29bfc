import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, pause, plan, text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { deferred, failure, record } from '../support/events.js';
import { ASK, FULL, READ_ONLY, VERSIONS, real } from '../support/real.js';

const say = async (thread, options) => (await thread.startTurn('hi', options)).result;

async function withDefaults(options) {
  const world = await real({ fallback: text('ok'), config: { top: 'model_reasoning_effort = "low"' }, ...options });
  const body = () => world.stub.requests.at(-1).body;
  return { ...world, body, inForce: () => `${body().model}/${body().reasoning?.effort}` };
}

describe.each(VERSIONS)('on %s', (version) => {
  test('the model and the effort last over a relaunch and a restart, however they were set', async () => {
    const { host, start, newHost, inForce } = await withDefaults({ version });
    const first = await start({ model: 'gpt-5.4' });
    expect([first.model, first.effort]).toEqual(['gpt-5.4', 'low']);
    const { binding } = await say(first, { effort: 'medium' });
    await host.close();

    const later = newHost();
    const thread = await later.resumeThread(binding, { mode: ASK });
    expect([thread.model, thread.effort]).toEqual(['gpt-5.4', 'medium']);
    const changes = record(thread, 'changed');
    await thread.request('thread/settings/update', { effort: 'high' });
    expect([thread.effort, changes.length]).toEqual(['high', 1]);
    await later.stop();
    await say(thread);
    expect(inForce()).toBe('gpt-5.4/high');
  });

  test('the options of a turn that Codex refuses have no effect', async () => {
    const { host, start, inForce } = await withDefaults({ version });
    const thread = await start();
    await say(thread);
    await failure(thread.startTurn('x'.repeat(2e6), { model: 'gpt-5.4', effort: 'high' }));
    await failure(thread.startTurn('hi', { effort: 7 }));
    await host.stop();
    await say(thread);
    expect([inForce(), thread.model]).toEqual(['gpt-5.5/low', 'gpt-5.5']);
  });

  test('plan mode needs no model, keeps the effort, lasts over a restart, and gives its plan', async () => {
    const { host, start, stub, inForce } = await withDefaults({ version });
    const thread = await start({ model: 'gpt-5.4', effort: 'high' });
    stub.push(plan('1. Sort the shelves'));
    const proposed = await say(thread, { collaborationMode: { mode: 'plan' } });
    expect([proposed.text.trim(), proposed.plan.trim(), inForce()]).toEqual([
      '1. Sort the shelves',
      '1. Sort the shelves',
      'gpt-5.4/high',
    ]);
    await host.stop();
    stub.push([text('Here it is.'), plan('2. Dust')]);
    expect((await say(thread)).text.trim()).toBe('Here it is.\n\n2. Dust');
    expect((await say(thread, { collaborationMode: { mode: 'default' }, effort: 'low' })).plan).toBeUndefined();
    expect(inForce()).toBe('gpt-5.4/low');
  });

  test('changed instructions reach the model with the next turn, once', async () => {
    const { host, start, modelSaw } = await withDefaults({ version });
    const given = () =>
      modelSaw()
        .match(/(?<=Answer in )(rhyme|tables)/g)
        .join();
    const { binding } = await start({ developerInstructions: 'Answer in rhyme.' }).then(async (thread) => {
      return say(thread).finally(() => thread.release());
    });
    async function reopen(how, style) {
      await using thread = await host[how](binding, { mode: ASK, developerInstructions: `Answer in ${style}.` });
      await say(thread);
      await host.stop();
      await say(thread);
      return given();
    }
    expect(await reopen('resumeThread', 'rhyme')).toBe('rhyme');
    expect(await reopen('forkThread', 'rhyme')).toBe('rhyme');
    expect(await reopen('forkThread', 'tables')).toBe('rhyme,tables');
    expect(await reopen('resumeThread', 'tables')).toBe('rhyme,tables');
    expect(await reopen('resumeThread', 'tables')).toBe('rhyme,tables');
    expect(await reopen('resumeThread', 'rhyme')).toBe('rhyme,tables,rhyme');
  });
});

test('instructions outlast a revert of the turn that they came with, and their note goes with the thread', async () => {
  const { host, start, home, modelSaw } = await withDefaults();
  const first = await start({ developerInstructions: 'Answer in rhyme.' });
  await say(first);
  const { binding } = await say(first);
  await first.release();
  const thread = await host.resumeThread(binding, { mode: ASK, developerInstructions: 'Answer in tables.' });
  await thread.request('thread/revert', { beforeTurnId: binding.turnId });
  await say(thread);
  expect(modelSaw()).toContain('Answer in tables.');
  await thread.request('thread/delete');
  expect(readdirSync(join(home, 'codex-host/instructions'))).toEqual([]);
});

test('instructions that a compaction has dropped are given again', async () => {
  const { host, start, modelSaw } = await withDefaults();
  const developerInstructions = 'Answer in rhyme.';
  const first = await start({ developerInstructions });
  const { binding } = await say(first);
  await first.release();
  const without = await host.resumeThread(binding, { mode: ASK });
  await (
    await without.compact()
  ).result;
  await without.release();
  await say(await host.resumeThread(binding, { mode: ASK, developerInstructions }));
  expect(modelSaw()).toContain(developerInstructions);
});

test('a thread tells that it is in plan mode, and its fork and its resume are too', async () => {
  const { host, start, stub } = await withDefaults();
  const thread = await start();
  expect(thread.collaborationMode).toBe('default');
  const { binding } = await say(thread, { collaborationMode: { mode: 'plan' } });
  const fork = await host.forkThread(binding, { mode: ASK });
  stub.push(plan('Still planning.'));
  expect((await say(fork)).plan).toContain('Still planning.');
  await thread.release();
  const resumed = await host.resumeThread(binding, { mode: ASK });
  expect([thread, fork, resumed].map(({ collaborationMode }) => collaborationMode)).toEqual(['plan', 'plan', 'plan']);
});

test('a resume or a fork keeps whichever of the model and the effort it does not name', async () => {
  const { host, start } = await withDefaults();
  const first = await start({ model: 'gpt-5.4', effort: 'high' });
  const { binding } = await say(first);
  await first.release();
  async function opened(how, options) {
    await using thread = await host[how](binding, { mode: ASK, ...options });
    return `${thread.model}/${thread.effort}`;
  }
  expect(await opened('forkThread')).toBe('gpt-5.4/high');
  expect(await opened('forkThread', { model: 'gpt-5.5' })).toBe('gpt-5.5/high');
  expect(await opened('resumeThread', { model: 'gpt-5.4' })).toBe('gpt-5.4/high');
  expect(await opened('resumeThread', { config: { model_reasoning_effort: 'medium' } })).toBe('gpt-5.4/medium');
});

test('turn/settings/update changes the running turn, and not the thread', async () => {
  const { start, stub, body } = await withDefaults();
  const [thread, asked, gate] = [
    await start({ config: { 'features.step_model_switching': true } }),
    deferred(),
    deferred(),
  ];
  stub.push(() => (asked.resolve(), [pause(gate.promise), exec('true')]));
  const turn = await thread.startTurn('hi');
  await asked.promise;
  await thread.request('turn/settings/update', { turnId: turn.id, effort: 'high' });
  gate.resolve();
  await turn.result;
  expect([JSON.stringify(body()), thread.effort]).toEqual([expect.stringContaining('"effort":"high"'), 'low']);
});

test('the further fields of thread/start take effect, also after a narrowing', async () => {
  const { host, start, stub, home, body } = await withDefaults();
  const file = join(home, 'config.toml');
  const provider = `[model_providers.other]\nname = "other"\nbase_url = "${stub.url}/v1"\nhttp_headers = { x-provider = "other" }\n`;
  writeFileSync(file, readFileSync(file, 'utf8') + provider);
  const options = {
    baseInstructions: 'You sort mail.',
    modelProvider: 'other',
    serviceTier: 'priority',
    serviceName: 'mail',
  };
  const thread = await start(options);
  await say(thread);
  await thread.setMode(READ_ONLY);
  const { binding } = await say(thread);
  expect([stub.requests.at(-1).headers['x-provider'], body().service_tier]).toEqual(['other', 'priority']);
  expect(JSON.stringify(body())).toContain('You sort mail.');
  await thread.release();

  writeFileSync(file, readFileSync(file, 'utf8').replace('model_providers.other', 'model_providers.renamed'));
  expect((await host.request('thread/list', { modelProviders: [] })).data).toMatchObject([{ id: thread.id }]);
  expect(await failure(host.resumeThread(binding, { mode: ASK }))).toMatchObject({
    code: 'INVALID_CONFIG',
    message: expect.stringMatching(/other.*modelProvider/),
  });
  await say(await host.forkThread(binding, { ...options, mode: ASK, modelProvider: 'renamed' }));
  expect(stub.requests.at(-1).headers['x-provider']).toBe('other');
});

test('injected items reach the model after a restart, also in a thread that has had no turn', async () => {
  const { host, start, modelSaw } = await withDefaults();
  const thread = await start({ mode: FULL });
  await thread.setMode(ASK);
  const item = { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'The code is 7.' }] };
  await thread.request('thread/inject_items', { items: [item] });
  const { id } = thread;
  await host.stop();
  await say(thread);
  expect([thread.id, modelSaw()]).toEqual([id, expect.stringContaining('The code is 7.')]);
  expect(modelSaw()).not.toContain('Approval policy is currently never');
});
