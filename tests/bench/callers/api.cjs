const assert = require('node:assert/strict');
const { CodexHost } = require('codex-host');
const { clientInfo } = require('../peers.cjs');

module.exports = async ({ codexHome, cwd, otherCwd, binding, openThreads, prompts }, step) => {
  const host = new CodexHost({ clientInfo, codexHome });
  const tools = [{ name: 'lookup', description: 'Looks.', inputSchema: { type: 'object' }, call: () => 'found' }];
  const options = { cwd, mode: 'ask-for-approval', onApproval: () => 'accept', tools };
  const ended = async (turn) => assert.equal((await (await turn).result).status, 'completed');
  const say = (thread, prompt) => ended(thread.startTurn(prompt));
  await host.start();
  for (let count = 0; count < openThreads; count++) await host.startThread(options);

  const thread = await step('Start a thread', () => host.startThread(options));
  await step('First turn', () => say(thread, prompts.plain));
  await step('Later turn', () => say(thread, prompts.plain));
  await step('Turn with a long answer', () => say(thread, prompts.long));
  await step('Turn with an approval', () => say(thread, 'ask'));
  await step('Turn with a tool call', () => say(thread, 'tool'));
  const held = await thread.startTurn('hold');
  for await (const { params } of held) if (params.delta) break;
  await step('Interrupt', () => held.interrupt());
  await step('Narrow the mode, and a turn', () => thread.setMode('read-only').then(() => say(thread, 'Hi')));
  await step('Widen the mode, and a turn', () => thread.setMode('ask-for-approval').then(() => say(thread, 'Hi')));
  await step('Change the folder, and a turn', () => thread.setCwd(otherCwd).then(() => say(thread, 'Hi')));
  await step('Change the effort', () => thread.request('thread/settings/update', { effort: 'high' }));
  await say(thread, 'serve');
  const [{ processId }] = await step('List commands', () => thread.commands());
  await step('Stop a command', () => thread.stopCommand(processId));
  await step('Review', () => ended(thread.review({ type: 'custom', instructions: 'Hi' })));
  await step('Compact', () => ended(thread.compact()));

  const steered = await thread.startTurn('hold');
  for await (const { params } of steered) if (params.delta) break;
  const input = [{ type: 'text', text: prompts.plain }];
  const { queuedSubmission } = await step('Queue a message', () =>
    thread.request('thread/queue/add', { input, clientUserMessageId: 'queued' }),
  );
  await step('Unqueue it', () => thread.request('thread/queue/delete', { queuedSubmissionId: queuedSubmission.id }));
  await step('Steer', () => steered.steer(prompts.plain));
  await steered.interrupt();
  await step('Release', () => thread.release());

  const page = { threadId: binding.threadId, limit: 25, itemsView: 'full' };
  const { nextCursor: cursor } = await step('Read 25 turns', () => host.request('thread/turns/list', page));
  await step('Read the 25 before', () => host.request('thread/turns/list', { ...page, cursor }));
  const fork = await step('Fork, and read 25 turns', async () => {
    const fork = await host.forkThread(binding, { mode: 'read-only' });
    await fork.request('thread/turns/list', { limit: 25, itemsView: 'full' });
    return fork;
  });
  await step('Turn in a long conversation', () => say(fork, prompts.plain));
  await step('Rename', () => fork.request('thread/name/set', { name: 'A name' }));
  await step('Revert', () => fork.request('thread/revert', { beforeTurnId: fork.binding.turnId }));
  await step('Resume', () => host.resumeThread(binding, { mode: 'read-only' }));
  await step('List threads', () => host.request('thread/list', { useStateDbOnly: true }));
  await step('List models', () => host.models());
  await step('Read the account', () => host.account());
  await step('List allowed modes', () => host.allowedModes());
  await step('Inspect', () => host.inspect());
  await step('Close', () => host.close());
};
