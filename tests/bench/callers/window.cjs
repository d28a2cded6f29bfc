// A bridge and its client, in one process.
const assert = require('node:assert/strict');
const { CodexHost } = require('codex-host');
const { createBridge } = require('codex-host/bridge');
const { connect } = require('codex-host/client');
const { clientInfo } = require('../peers.cjs');
const { bridgeFile } = require('../stored.cjs');

const until = (store, holds) =>
  new Promise((resolve) => {
    const check = () => holds(store.getSnapshot()) && (unsubscribe(), resolve(store.getSnapshot()));
    const unsubscribe = store.subscribe(check);
    check();
  });

async function say(conversation, prompt) {
  await conversation.send(prompt);
  assert.equal((await until(conversation, ({ isBusy }) => !isBusy)).turns.at(-1).status, 'completed');
}

async function hold(conversation) {
  await conversation.send('hold');
  await until(conversation, ({ turns }) => turns.at(-1).items.at(-1)?.text === 'hm');
}

module.exports = async ({ codexHome, cwd, binding, openThreads, listed, prompts }, step) => {
  const host = new CodexHost({ clientInfo, codexHome });
  const tools = [{ name: 'lookup', description: 'Looks.', inputSchema: { type: 'object' }, call: () => 'found' }];
  const { port1, port2 } = new MessageChannel();
  const file = bridgeFile(binding, listed);
  createBridge(host, { file, allow: () => true, threadOptions: () => ({ tools }) }).attach(port1);
  const client = connect(port2);
  for (let count = 0; count < openThreads; count++) await client.create({ cwd });

  const it = await step('Start a thread', () => client.create({ cwd }));
  await step('First turn', () => say(it, prompts.plain));
  await step('Later turn', () => say(it, prompts.plain));
  await step('Turn with a long answer', () => say(it, prompts.long));
  const approve = ({ approvals: [{ id }] }) => it.answerApproval(id, 'accept');
  await step('Turn with an approval', () =>
    Promise.all([say(it, 'ask'), until(it, ({ approvals }) => approvals.length > 0).then(approve)]),
  );
  await step('Turn with a tool call', () => say(it, 'tool'));
  await hold(it);
  await step('Interrupt', it.interrupt);
  await step('Narrow the mode, and a turn', () => it.setMode('read-only').then(() => say(it, 'Hi')));
  await step('Widen the mode, and a turn', () => it.setMode('ask-for-approval').then(() => say(it, 'Hi')));
  await step('Change the effort', () => it.setModel(it.getSnapshot().model, 'high'));
  await say(it, 'serve');
  const { commands } = await until(it, ({ commands }) => commands.length > 0);
  await step('Stop a command', () => it.stopCommand(commands[0].processId));
  await hold(it);
  await step('Queue a message', () => it.queue(prompts.plain));
  await step('Unqueue it', () => it.unqueue(it.getSnapshot().queue[0].id));
  await step('Steer', () => it.steer(prompts.plain));
  await it.interrupt();

  const stored = await step('Read 25 turns', () => client.open('stored'));
  await step('Read the 25 before', stored.loadEarlier);
  const fork = await step('Fork, and read 25 turns', () => stored.fork());
  const { id } = fork.getSnapshot();
  await step('Turn in a long conversation', () => say(fork, prompts.plain));
  await step('Rename', () => fork.rename('A name'));
  await step('Revert', () => fork.revert(fork.getSnapshot().turns.at(-1).id));
  await step('Archive', fork.archive);
  await step('Unarchive', () => client.unarchive(id));
  await fork.archive();
  await step('Delete', () => client.delete(id));
  await step('List models', client.models);
  await step('List allowed modes', client.allowedModes);
  await step('Close', () => host.close());
};
