import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addFile, exec, execEscalated, requestPermissions, requestUserInput, text } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { nextPrompt, record } from '../support/events.js';
import { mcpCall, mcpConfig } from '../support/mcp.js';
import { EVERYTHING, NOT_RUN, VERSIONS, WORKSPACE, real } from '../support/real.js';

describe.each(VERSIONS)('Codex %s', (version) => {
  test('accept runs a command, decline does not, and cancel also ends the turn', async () => {
    const { start, rights, stub, trial, cwd } = await real({ version });
    const onApproval = vi
      .fn()
      .mockReturnValueOnce('accept')
      .mockReturnValueOnce('decline')
      .mockReturnValueOnce('cancel');
    const thread = await start({ onApproval });
    expect(await rights(thread, execEscalated)).toEqual(EVERYTHING);
    expect(await rights(thread, execEscalated)).toEqual(NOT_RUN);

    const { command, effects } = await trial();
    stub.push(execEscalated(command));
    expect((await (await thread.startTurn('go')).result).status).toBe('interrupted');
    expect(effects()).toEqual(NOT_RUN);
    const [request] = onApproval.mock.lastCall;
    expect(request).toMatchObject({
      kind: 'command',
      threadId: thread.id,
      rootThreadId: thread.id,
      cwd,
      reason: 'stub asks to escalate',
    });
    expect(request.command).toContain('touch');
    expect(request.decisions).toEqual(request.params.availableDecisions);
    expect(request.signal.aborted).toBe(true);
  });

  test('an accepted amendment becomes a standing rule', async () => {
    const { host, start, run, outside } = await real({ version });
    const onApproval = vi.fn(({ decisions }) => decisions.find((decision) => decision.acceptWithExecpolicyAmendment));
    const thread = await start({ onApproval });
    await run(thread, execEscalated(`touch ${outside}/one`, { prefix_rule: ['touch'] }), exec(`touch ${outside}/two`));
    expect([existsSync(join(outside, 'two')), onApproval.mock.calls.length]).toEqual([true, 1]);
    expect((await host.inspect()).threads[0].grants).toMatchObject([
      { kind: 'allow-rule', rule: expect.stringContaining('touch') },
    ]);
  });

  test('a file change comes with its paths and diffs', async () => {
    const { start, run, outside } = await real({ version });
    const onApproval = vi.fn(({ changes }) => (changes[0].path.endsWith('yes') ? 'accept' : 'decline'));
    await run(
      await start({ onApproval }),
      addFile(join(outside, 'no'), 'x'),
      addFile(join(outside, 'yes'), 'new text'),
    );
    expect(['no', 'yes'].map((name) => existsSync(join(outside, name)))).toEqual([false, true]);
    expect(onApproval.mock.lastCall[0]).toMatchObject({
      kind: 'file-change',
      changes: [{ diff: expect.stringContaining('new text') }],
    });
  });

  test('a permission grant holds what was asked, for that turn', async () => {
    const { start, stub, rights, outside } = await real({
      version,
      config: { features: { request_permissions_tool: true } },
    });
    const onApproval = vi.fn().mockReturnValueOnce('decline').mockReturnValueOnce('acceptForSession');
    const thread = await start({ onApproval });
    for (const expected of [WORKSPACE, { ...WORKSPACE, outside: true }]) {
      stub.push(requestPermissions({ file_system: { write: [outside] } }));
      expect(await rights(thread)).toEqual(expected);
    }
    expect(await rights(thread)).toEqual(WORKSPACE);
    expect(onApproval.mock.lastCall[0].kind).toBe('permissions');
  });

  test('MCP tool approvals reach the answerers, and other elicitations their handler', async () => {
    const { start, run, outside, modelSaw } = await real({ version });
    const onApproval = vi
      .fn()
      .mockReturnValueOnce('decline')
      .mockReturnValueOnce('accept')
      .mockReturnValueOnce('acceptForSession');
    const onElicitation = vi.fn(() => ({ action: 'accept', content: { colour: 'teal' } }));
    const thread = await start({ config: mcpConfig(), onApproval, onElicitation });
    const names = ['declined', 'accepted', 'for-session', 'unasked'];
    await run(thread, ...names.map((name) => mcpCall('touch', { path: join(outside, name) })), mcpCall('ask_colour'));
    expect(names.map((name) => existsSync(join(outside, name)))).toEqual([false, true, true, true]);
    expect(onApproval.mock.calls.map(([{ kind }]) => kind)).toEqual(['mcp-tool', 'mcp-tool', 'mcp-tool']);
    expect(onElicitation).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({ message: 'Which colour?' }),
      expect.any(AbortSignal),
    );
    expect(modelSaw()).toContain('elicited accept teal');

    await run(await start({ config: mcpConfig() }), mcpCall('ask_colour'));
    expect(modelSaw()).toContain('elicited decline');
  });

  test("the model's question goes to its handler, and gets no answer without one", async () => {
    const { start, run, modelSaw } = await real({
      version,
      config: { features: { default_mode_request_user_input: true } },
    });
    const onQuestion = ({ questions: [{ id, question }] }) => ({
      answers: { [id]: { answers: [`${question} Mauve.`] } },
    });
    await run(await start({ onQuestion }), requestUserInput('Colour?'));
    expect(modelSaw()).toContain('Colour? Mauve.');
    await run(await start(), requestUserInput('Colour?'));
    expect(modelSaw()).toContain('{\\"answers\\":{}}');
  });

  test('a prompt is withdrawn by an interrupt, and accepting it then runs nothing', async () => {
    const { host, start, stub, trial, run } = await real({ version });
    const thread = await start({ onApproval: 'defer' });
    const { command, effects } = await trial();
    stub.push(execEscalated(command));
    const turn = await thread.startTurn('go');
    const { id } = await nextPrompt(host);
    await turn.interrupt();
    expect([host.pendingApprovals(), host.answerApproval(id, 'accept')]).toEqual([[], false]);
    expect((await turn.result).status).toBe('interrupted');
    await run(thread);
    expect(effects()).toEqual(NOT_RUN);
  });
});

test('a deferred prompt can cross IPC and be answered by id, while other threads go on', async () => {
  const { host, start, stub, trial, run } = await real();
  const lists = record(host, 'approvals');
  const { command, effects } = await trial();
  stub.push(execEscalated(command));
  const turn = await (await start({ onApproval: [() => undefined, 'defer'] })).startTurn('go');
  await nextPrompt(host);
  await run(await start());

  const [reloaded] = structuredClone(host.pendingApprovals());
  expect(reloaded.deferred).toBe(true);
  stub.push(text('done'));
  expect([host.answerApproval(reloaded.id, 'accept'), host.answerApproval(reloaded.id, 'decline')]).toEqual([
    true,
    false,
  ]);
  await turn.result;
  expect(effects()).toEqual(EVERYTHING);
  expect(lists.at(-1)).toEqual([]);
});
