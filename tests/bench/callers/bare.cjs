// The least that Codex has to be asked for each step. It checks nothing, and waits for no process to end.
const { tuned } = require('../peers.cjs');

const TOOL_REPLY = { success: true, contentItems: [{ type: 'inputText', text: 'found' }] };
const textOf = (text) => [{ type: 'text', text }];

module.exports = async ({ codexHome, cwd, otherCwd, binding, openThreads, prompts }, step) => {
  const onRequest = ({ method }) => (method === 'item/tool/call' ? TOOL_REPLY : { decision: 'accept' });
  const { start, request, follow, close } = tuned({ codexHome, onRequest });
  const dynamicTools = [{ type: 'function', name: 'lookup', description: 'Looks.', inputSchema: { type: 'object' } }];
  const options = { cwd, sandbox: 'read-only', approvalPolicy: 'on-request', dynamicTools };
  const [readOnly, workspace] = ['readOnly', 'workspaceWrite'].map((type) => ({ sandboxPolicy: { type } }));
  const run = async (threadId, method, params) =>
    (await Promise.all([request(method, { threadId, ...params }), follow(threadId)]))[0];
  const say = (threadId, text, more) => run(threadId, 'turn/start', { input: textOf(text), ...more });
  async function hold(threadId) {
    const firstWord = Promise.withResolvers();
    const done = follow(threadId, firstWord.resolve);
    const { turn } = await request('turn/start', { threadId, input: textOf('hold') });
    await firstWord.promise;
    return {
      id: turn.id,
      interrupt: () => Promise.all([request('turn/interrupt', { threadId, turnId: turn.id }), done]),
    };
  }
  await start();
  for (let count = 0; count < openThreads; count++) await request('thread/start', options);

  const threadId = (await step('Start a thread', () => request('thread/start', options))).thread.id;
  await step('First turn', () => say(threadId, prompts.plain, workspace));
  await step('Later turn', () => say(threadId, prompts.plain));
  await step('Turn with a long answer', () => say(threadId, prompts.long));
  await step('Turn with an approval', () => say(threadId, 'ask'));
  await step('Turn with a tool call', () => say(threadId, 'tool'));
  await step('Interrupt', (await hold(threadId)).interrupt);
  await step('Narrow the mode, and a turn', () => say(threadId, 'Hi', readOnly));
  await step('Widen the mode, and a turn', () => say(threadId, 'Hi', workspace));
  await step('Change the folder, and a turn', () => say(threadId, 'Hi', { cwd: otherCwd }));
  await step('Change the effort', () => request('thread/settings/update', { threadId, effort: 'high' }));
  await say(threadId, 'serve');
  const [{ processId }] = (await step('List commands', () => request('thread/backgroundTerminals/list', { threadId })))
    .data;
  await step('Stop a command', () => request('thread/backgroundTerminals/terminate', { threadId, processId }));
  const target = { type: 'custom', instructions: 'Hi' };
  await step('Review', () => run(threadId, 'review/start', { target, delivery: 'inline' }));
  await step('Compact', () => run(threadId, 'thread/compact/start'));

  const [steered, input] = [await hold(threadId), textOf(prompts.plain)];
  const { queuedSubmission } = await step('Queue a message', () =>
    request('thread/queue/add', { threadId, input, clientUserMessageId: 'queued' }),
  );
  await step('Unqueue it', () => request('thread/queue/delete', { threadId, queuedSubmissionId: queuedSubmission.id }));
  await step('Steer', () => request('turn/steer', { threadId, input, expectedTurnId: steered.id }));
  await steered.interrupt().catch(() => {});
  await step('Release', () => request('thread/unsubscribe', { threadId }));

  const read = (threadId, cursor) => request('thread/turns/list', { threadId, limit: 25, itemsView: 'full', cursor });
  const stored = { threadId: binding.threadId, excludeTurns: true };
  const { nextCursor } = await step('Read 25 turns', () => read(binding.threadId));
  await step('Read the 25 before', () => read(binding.threadId, nextCursor));
  const fork = await step('Fork, and read 25 turns', async () => {
    const { thread } = await request('thread/fork', stored);
    return read(thread.id).then(() => ({ threadId: thread.id }));
  });
  const { turn } = await step('Turn in a long conversation', () => say(fork.threadId, prompts.plain));
  await step('Rename', () => request('thread/name/set', { ...fork, name: 'A name' }));
  await step('Revert', () => request('thread/revert', { ...fork, beforeTurnId: turn.id }));
  await step('Archive', () => request('thread/archive', fork));
  await step('Unarchive', () => request('thread/unarchive', fork).then(() => read(fork.threadId)));
  await request('thread/archive', fork);
  await step('Delete', () => request('thread/delete', fork));
  await step('Resume', () => request('thread/resume', stored));
  await step('List threads', () => request('thread/list', { useStateDbOnly: true }));
  await step('List models', () => request('model/list', {}));
  await step('Read the account', () => request('account/read', {}));
  await step('List allowed modes', () => request('configRequirements/read'));
  await step('Close', close);
};
