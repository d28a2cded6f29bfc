// Every call, through each way that users reach it, beside the same requests on a bare pipe.
const { setTimeout: sleep } = require('node:timers/promises');
const { interleave } = require('./measure.cjs');
const { newFolder, startModel } = require('./model.cjs');
const { inColumns } = require('./rows.cjs');
const { storeConversation } = require('./stored.cjs');

const CALLERS = { API: 'api', Window: 'window', DSH: 'dsh', Bare: 'bare' };
const callers = Object.fromEntries(
  Object.entries(CALLERS).map(([name, file]) => [name, require(`./callers/${file}.cjs`)]),
);
/** For what Codex still does after the step before, such as writing its files. */
const PAUSE_MS = 50;

async function timeCalls(scale) {
  using model = await startModel();
  const codexHome = model.newHome();
  const scene = {
    codexHome,
    cwd: newFolder(),
    otherCwd: newFolder(),
    binding: await storeConversation(codexHome, 50 * scale),
    openThreads: 2 * scale,
    listed: 100 * scale,
    prompts: { plain: `Please ${'read "this", 读这个.\n'.repeat(100 * scale)}`, long: `burst ${300 * scale}` },
  };
  return await interleave(callers, 5, async (makeCalls) => {
    const times = {};
    await makeCalls(scene, async (name, call) => {
      await sleep(PAUSE_MS);
      const start = performance.now();
      const value = await call();
      times[name] = performance.now() - start;
      return value;
    });
    return times;
  });
}

module.exports = {
  calls: async () => inColumns('Call, ms', { '': await timeCalls(1), ' x10': await timeCalls(10) }),
};
