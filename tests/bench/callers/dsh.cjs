// The real DSH with the Bundle installed, driven through its API as its page does.
const assert = require('node:assert/strict');
const { CODEX, dshWorld } = require('../../../electron-smoke/build/harness/dsh/world.js');
const { newFolder } = require('../model.cjs');

module.exports = async ({ codexHome, openThreads, prompts }, step) => {
  const { BENCH_FOLDER: base, BENCH_TARBALL: tarball } = process.env;
  await using cleanUps = new AsyncDisposableStack();
  const context = {
    base,
    tarball,
    newProfile: async () => ({ folder: newFolder(), env: { HOME: newFolder() } }),
    afterCheck: (cleanUp) => cleanUps.defer(cleanUp),
  };
  const client = await (await dshWorld(context, { codex: { codexHome } })).boot();
  const { clientId } = await client.connection.stream('$events', {}, ({ event, eventId }) => {
    const outcome = { kind: 'result', value: 'allowed-once' };
    if (event === 'approval/request') void client.call('$events/result', { clientId, eventId, outcome });
  });

  async function open() {
    const sessionId = await client.create(CODEX);
    const request = { address: { kind: 'session', sessionId }, assistantStream: true };
    let listen = () => {};
    await client.connection.stream('session/follow', { request }, (value) => listen(value));
    const next = (holds) => new Promise((resolve) => (listen = (value) => holds(value) && resolve(value)));
    const untilEnd = async (act) =>
      (await Promise.all([next(({ event }) => event?.type === 'turn/end'), act()]))[0].event.data.reason.kind;
    return {
      say: async (prompt) => assert.equal(await untilEnd(() => client.prompt(sessionId, prompt)), 'completed'),
      hold: () => Promise.all([next(({ frame }) => frame?.chunk?.text === 'hm'), client.prompt(sessionId, 'hold')]),
      interrupt: () => untilEnd(() => client.rpc('session/cancel', { sessionId })),
      setMode: (mode) => client.command(sessionId, `/permission ${mode}`),
    };
  }
  for (let count = 0; count < openThreads; count++) await (await open()).say('Hi');

  const it = await open();
  // A session's thread starts with its first message.
  await step('First turn', () => it.say(prompts.plain));
  await step('Later turn', () => it.say(prompts.plain));
  await step('Turn with a long answer', () => it.say(prompts.long));
  await step('Turn with an approval', () => it.say('ask'));
  await it.hold();
  await step('Interrupt', it.interrupt);
  await step('Widen the mode, and a turn', () => it.setMode('danger-full-access').then(() => it.say('Hi')));
  await step('Narrow the mode, and a turn', () => it.setMode('ask-for-approval').then(() => it.say('Hi')));
  await client.stop();
};
