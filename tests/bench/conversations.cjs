// Opening a long conversation through a bridge and its client, on the real Codex.
const assert = require('node:assert/strict');
const { CodexHost } = require('codex-host');
const { createBridge } = require('codex-host/bridge');
const { connect } = require('codex-host/client');
const { interleave, measure } = require('./measure.cjs');
const { startModel } = require('./model.cjs');
const { clientInfo, tuned } = require('./peers.cjs');
const { below, info } = require('./rows.cjs');
const { bridgeFile, storeConversation } = require('./stored.cjs');

const PAGE = 25;

async function openThroughBridge(codexHome, binding) {
  const host = new CodexHost({ clientInfo, codexHome });
  const { port1, port2 } = new MessageChannel();
  createBridge(host, { file: bridgeFile(binding), allow: () => false }).attach(port1);
  const client = connect(port2);
  await host.start();
  const { value: conversation, wallMs } = await measure(() => client.open('stored'));
  assert.equal(conversation.getSnapshot().turns.length, PAGE);
  return { wallMs, conversation, close: () => host.close() };
}

async function listOnBarePipe(codexHome, { threadId }) {
  const peer = tuned({ codexHome });
  await peer.start();
  const { wallMs } = await measure(() =>
    peer.request('thread/turns/list', { threadId, limit: PAGE, itemsView: 'full' }),
  );
  return { wallMs, close: peer.close };
}

module.exports = {
  async history() {
    using model = await startModel();
    const [codexHome, bindings, times] = [model.newHome(), new Map(), []];
    for (const turns of [50, 2000]) bindings.set(turns, await storeConversation(codexHome, turns));
    for (const [turns, binding] of bindings) {
      const whole = await openThroughBridge(codexHome, binding);
      while (whole.conversation.getSnapshot().hasEarlier) await whole.conversation.loadEarlier();
      assert.equal(whole.conversation.getSnapshot().turns.length, turns);
      await whole.close();

      const { wallMs } = await interleave({ host: openThroughBridge, tuned: listOnBarePipe }, 11, async (open) => {
        const { wallMs, close } = await open(codexHome, binding);
        return close().then(() => ({ wallMs }));
      });
      times.push(wallMs);
    }
    return [
      info('A window opens 50 turns, against a bare thread/turns/list, ms', times[0]),
      info('A window opens 2,000 turns, ms', times[1]),
      below('Opening 2,000 turns, as a multiple of opening 50', { host: times[1].host / times[0].host }, 1.5),
    ];
  },
};
