// The scripted model, in a process of its own so that its work is not counted. The prompt chooses the answer.
const { fork } = require('node:child_process');
const { once } = require('node:events');
const { mkdtempSync } = require('node:fs');
const { join } = require('node:path');
const testing = require('codex-host/testing');

const { call, exec, execEscalated, pause, reasoning, startModelStub, text, writeCodexConfig } = testing;
const IDLE_MS = 60_000;

const wordsOf = (name, count) => Array.from({ length: count }, (_, serial) => `${name}.${serial} `);

/** Each takes the rest of the prompt, and whether its tool call has been answered. */
const SCRIPTS = {
  /** About five seconds: reasoning, a command with 60 bursts of output, and 310 words. */
  work: (name, isAnswered) =>
    isAnswered
      ? text(wordsOf(name, 310), { gapMs: 12 })
      : [
          reasoning(wordsOf('think', 30)),
          exec('for n in $(seq 60); do echo "line $n"; sleep 0.02; done', { yield_time_ms: 30_000 }),
        ],
  short: (name) => text(wordsOf(name, 50), { gapMs: 2 }),
  burst: (count) => text(wordsOf('word', Number.parseInt(count))),
  letters: (count) => text('word '.repeat(Number.parseInt(count) / 5)),
  look: (_, isAnswered) => (isAnswered ? text('word '.repeat(200)) : exec('seq 200')),
  hold: () => [text('hm'), pause()],
  ask: (_, isAnswered) => (isAnswered ? text('Done.') : execEscalated('true')),
  tool: (_, isAnswered) => (isAnswered ? text('Done.') : call('lookup', {})),
  serve: (_, isAnswered) => (isAnswered ? text('Done.') : exec('sleep 50', { yield_time_ms: 250 })),
};

function reply({ body: { input } }) {
  // DSH adds its own notes to what the user has written.
  const [{ content }, ...since] = input.slice(input.findLastIndex(({ role }) => role === 'user'));
  const [script, rest] =
    content.map(({ text }) => text.split(' ', 2)).find(([word]) => Object.hasOwn(SCRIPTS, word)) ?? [];
  return (
    SCRIPTS[script]?.(
      rest,
      since.some((item) => 'output' in item),
    ) ?? text('Hello.')
  );
}

async function serve() {
  const idle = setTimeout(() => process.exit(), IDLE_MS);
  const intercept = (steps) => {
    stub.requests.length = 0;
    idle.refresh();
    return steps;
  };
  const stub = await startModelStub([], { fallback: reply, intercept });
  process.on('disconnect', () => process.exit()).send(stub.url);
}

async function startModel() {
  const child = fork(__filename, { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' } });
  const [url] = await once(child, 'message');
  return { url, newHome: () => newHome(url), [Symbol.dispose]: () => child.kill() };
}

const newFolder = () => mkdtempSync(join(process.env.BENCH_FOLDER, 'folder-'));

function newHome(url = 'http://127.0.0.1:9') {
  const codexHome = newFolder();
  writeCodexConfig(codexHome, url);
  return codexHome;
}

if (require.main === module) void serve();
module.exports = { newFolder, newHome, startModel, wordsOf };
