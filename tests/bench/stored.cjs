// Conversations that Codex has stored, and a bridge's file that lists them.
const { randomUUID } = require('node:crypto');
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { CodexHost } = require('codex-host');
const { newFolder } = require('./model.cjs');
const { clientInfo } = require('./peers.cjs');

/** Three real turns, and copies of the second in Codex's own file. Running them all would take many minutes. */
async function storeConversation(codexHome, turns) {
  await using host = new CodexHost({ clientInfo, codexHome });
  const run = async (thread) => (await (await thread.startTurn('look')).result).binding;
  const thread = await host.startThread({ cwd: newFolder() });
  await run(thread);
  const { path } = (await thread.request('thread/read')).thread;
  const binding = await run(thread);
  await thread.release();

  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  const second = lines.slice(lines.findIndex((line) => line.includes(binding.turnId))).map((line) => JSON.parse(line));
  let { ordinal } = second.at(-1);
  for (let turn = 3; turn < turns; turn++) {
    const copy = second.map((line) => `${JSON.stringify({ ...line, ordinal: ++ordinal })}\n`).join('');
    appendFileSync(path, copy.replaceAll(binding.turnId, randomUUID()));
  }
  // Codex indexes what is new in the file when it next writes to it.
  return await run(await host.resumeThread(binding, { mode: 'read-only' }));
}

/** It lists this conversation as 'stored', among others that have had no turn. */
function bridgeFile(binding, others = 0) {
  const [file, { cwd }] = [join(newFolder(), 'conversations.json'), binding];
  const unused = Array.from({ length: others }, (_, serial) => ({ id: `c${serial}`, title: `Number ${serial}`, cwd }));
  writeFileSync(file, JSON.stringify({ v: 1, conversations: [{ id: 'stored', cwd, binding }, ...unused] }));
  return file;
}

module.exports = { bridgeFile, storeConversation };
