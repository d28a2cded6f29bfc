import { call, pause, text } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { collect, deferred } from '../support/events.js';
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

test('half a surrogate pair becomes U+FFFD wherever the app gives it, and other text stays as it is', async () => {
  const { host, start, stub, modelSaw } = await real({ fallback: text('ok') });
  const [half, whole] = ['\ud83d', String.raw`😀 \ud83d`];
  const inputSchema = { type: 'object', properties: { [`schema${half}`]: { type: 'string' } } };
  const tools = [
    { name: 'own', description: `tool${half}`, inputSchema, call: () => ({ [`key${half}`]: `value${half}` }) },
  ];
  const thread = await start({ tools, developerInstructions: `rule${half}`, config: { [`notice.x${half}`]: true } });
  stub.push(call('own', {}));
  await (
    await thread.startTurn(`input\ude00 ${whole}`)
  ).result;
  for (const place of ['schema', 'tool', 'key', 'value', 'rule', 'input'])
    expect(modelSaw()).toContain(`${place}\uFFFD`);
  expect(modelSaw()).toContain(JSON.stringify(whole).slice(1, -1));

  const onApproval = ({ command }) => (command === 'echo \uFFFD 😀' ? 'accept' : 'decline');
  const rawJson = String.raw`{"threadId":"t","itemId":"i","command":"echo \uD83D \ud83d\ude00"}`;
  expect((await host.requestApproval({ rawJson, onApproval })).decision).toBe('accept');
});

test('the app chooses capabilities, but none that would blind the host', async () => {
  const { start, stub, newHost } = await real({
    capabilities: { optOutNotificationMethods: ['item/agentMessage/delta'] },
  });
  stub.push(text(['un', 'streamed']));
  const turn = await (await start()).startTurn('hi');
  expect((await collect(turn)).filter(({ params }) => params.delta)).toEqual([]);
  expect((await turn.result).text).toBe('unstreamed');
  for (const method of ['thread/settings/updated', 'turn/completed', 'process/exited']) {
    expect(() => newHost({ capabilities: { optOutNotificationMethods: [method] } })).toThrow(method);
  }
  for (const name of ['experimentalApi', 'requestAttestation', 'requiredHumanApproval']) {
    expect(() => newHost({ capabilities: { [name]: true } })).toThrow(name);
  }
});
