// Workloads of whole turns through the API, on the real Codex.
const assert = require('node:assert/strict');
const clients = require('./clients.cjs');
const { interleave, measure, settle } = require('./measure.cjs');
const { newFolder, startModel, wordsOf } = require('./model.cjs');
const { info, timesLess } = require('./rows.cjs');

/** Opens the threads, and then measures `converse` on all of them at once. */
async function onThreads(count, runs, converse) {
  using model = await startModel();
  return await interleave(clients, runs, async (make) => {
    const [client, cwd, threads] = [make({ codexHome: model.newHome() }), newFolder(), []];
    await client.start();
    while (threads.length < count) threads.push(await client.openThread(cwd));
    await settle();
    const result = await measure(() => Promise.all(threads.map(converse)));
    return client.close().then(() => result);
  });
}

module.exports = {
  async 'results only'() {
    const { cpuMs } = await onThreads(8, 3, async (startTurn, thread) => {
      assert.equal(await (await startTurn(`work t${thread}`)).done, wordsOf(`t${thread}`, 310).join(''));
    });
    return [timesLess('8 streaming turns, only the results awaited: JS CPU, ms', cpuMs, { usual: 10 })];
  },

  async 'short turns'() {
    const answers = [];
    const { wallMs, cpuMs } = await onThreads(32, 3, async (startTurn, thread) => {
      for (let turn = 0; turn < 10; turn++) {
        const answer = { name: `${thread}.${turn}`, text: '' };
        await (
          await startTurn(`short ${answer.name}`, (text) => (answer.text += text))
        ).done;
        answers.push(answer);
      }
    });
    for (const { name, text } of answers) assert.equal(text, wordsOf(name, 50).join(''));
    return [
      timesLess('32 threads of 10 short turns, iterated: JS CPU, ms', cpuMs, { usual: 4 }),
      info('The same: wall, ms', wallMs),
    ];
  },
};
