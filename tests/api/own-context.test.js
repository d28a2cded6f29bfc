import { call, pause, text } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { deferred } from '../support/events.js';
import { mcpCall, mcpConfig } from '../support/mcp.js';
import { ASK, READ_ONLY, VERSIONS, real } from '../support/real.js';

const tool = (name, run) => ({ name, description: name, inputSchema: { type: 'object', properties: {} }, call: run });

describe.each(VERSIONS)('Codex %s', (version) => {
  test('instructions, MCP servers and tools survive a restart, a narrowing and a fork', async () => {
    const { host, start, run, modelSaw } = await real({ version });
    const lookUp = vi.fn(async ({ round }) => `looked up ${round}`);
    let colour;
    const context = {
      developerInstructions: 'Speak like a pirate.',
      config: mcpConfig(),
      tools: [tool('look_up', lookUp)],
      onElicitation: () => ({ action: 'accept', content: { colour } }),
    };
    async function expectContext(thread, round) {
      colour = round;
      await run(thread, call('look_up', { round }), mcpCall('ask_colour'));
      expect(modelSaw()).toMatch(new RegExp(`pirate.*looked up ${round}.*elicited accept ${round}`));
      expect(lookUp).toHaveBeenLastCalledWith({ round }, { threadId: thread.id, signal: expect.any(AbortSignal) });
    }
    const thread = await start(context);
    await host.stop();
    await expectContext(thread, 'afresh');
    await host.stop();
    await expectContext(thread, 'resumed');
    await thread.setMode(READ_ONLY);
    await expectContext(thread, 'narrowed');
    await expectContext(await host.forkThread(thread.binding, { ...context, mode: ASK }), 'forked');
  });

  test('a tool that throws, or is no longer bound, fails only its call', async () => {
    const { host, start, run, modelSaw } = await real({ version });
    const tools = [tool('broken', () => Promise.reject(new Error('out of ink'))), tool('data', () => ({ rows: 3 }))];
    const thread = await start({ tools });
    await run(thread, call('broken', {}), call('data', {}));
    expect(modelSaw()).toMatch(/out of ink.*rows\\":3/);
    await thread.release();
    await run(await host.resumeThread(thread.binding, { mode: ASK }), call('data', {}));
    expect(modelSaw()).toContain('data is no longer available');
  });

  test('turn options reach the model', async () => {
    const { start, stub } = await real({ version });
    const outputSchema = { type: 'object', properties: { z: { type: 'number' }, a: { type: 'number' } } };
    stub.push(text('{"z":1,"a":2}'));
    const turn = await (await start()).startTurn('count', { outputSchema, effort: 'low', summary: 'detailed' });
    expect(JSON.parse((await turn.result).text)).toEqual({ z: 1, a: 2 });
    expect(stub.requests[0].body).toMatchObject({
      text: { format: { schema: outputSchema } },
      reasoning: { effort: 'low' },
    });
  });
});

test("Stop aborts a tool's signal", async () => {
  const { start, stub } = await real({ fallback: pause() });
  const called = deferred();
  const thread = await start({ tools: [tool('slow', (_, { signal }) => new Promise(() => called.resolve(signal)))] });
  stub.push(call('slow', {}));
  const turn = await thread.startTurn('go');
  const signal = await called.promise;
  expect(signal.aborted).toBe(false);
  await turn.interrupt();
  expect(signal.aborted).toBe(true);
});
