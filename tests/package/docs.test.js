// Compiles and runs every TypeScript example in the docs.
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { format } from 'node:util';
import { call, exec, execEscalated, pause, text } from 'codex-host/testing';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { startElectron } from '../support/electron.js';
import { deferred, reach } from '../support/events.js';
import { fake } from '../support/fake.js';
import { OLDEST, launcherOf, real } from '../support/real.js';
import { fixture, remove, root } from '../support/scratch.js';
import { signsIn } from '../support/sign-in.js';
import { compile } from '../support/typescript.js';

const PAGES = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(root, page), 'utf8');
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');
// There, both codex-host and electron resolve.
const folder = join(root, 'electron-smoke/build/examples');

const examples = new Map();
for (const page of PAGES) {
  let heading;
  for (const [, title, code] of read(page).matchAll(/^#+ (.*)$|^```ts\n([^]*?)^```/gm)) {
    if (title) heading = anchorOf(title);
    else examples.set(examples.has(heading) ? `${heading}-2` : heading, code);
  }
}

let compiled;
beforeAll(() => {
  mkdirSync(folder, { recursive: true });
  const files = [...examples].map(
    ([name, code]) => (writeFileSync(join(folder, `${name}.mts`), `${code}\nexport {};`), join(folder, `${name}.mts`)),
  );
  writeFileSync(join(folder, 'given.d.ts'), readFileSync(fixture('example-globals.d.ts')));
  compiled = compile([...files, join(folder, 'given.d.ts')], '--skipLibCheck');
});
afterAll(() => remove(folder));

/** Runs an example with the names that it takes for granted, and gives what it printed. */
async function run(name, given) {
  let printed = '';
  onTestFinished(() => void (vi.unstubAllGlobals(), vi.unstubAllEnvs()));
  for (const [key, value] of Object.entries(given)) vi.stubGlobal(key, value);
  if (given.home) vi.stubEnv('CODEX_HOME', given.home).stubEnv('HOME', given.user).stubEnv('TMPDIR', given.user);
  const spies = [
    vi.spyOn(console, 'log').mockImplementation((...parts) => (printed += `${format(...parts)}\n`)),
    vi.spyOn(process.stdout, 'write').mockImplementation((part) => (printed += part)),
  ];
  await import(join(folder, `${name}.mjs`)).finally(() => spies.forEach((spy) => spy.mockRestore()));
  return printed;
}

async function world(...replies) {
  const parts = await real({ fallback: text('ok') });
  const thread = await parts.start();
  await (
    await thread.startTurn('The first message')
  ).result;
  parts.stub.push(...replies);
  return { ...parts, thread };
}

const CHECKS = {
  async 'codex-host'(name) {
    expect(await run(name, await world(text(['It hosts ', 'Codex.'])))).toBe('It hosts Codex.');
  },
  async answerers(name) {
    const given = await world(execEscalated('touch .git'));
    await run(name, { ...given, showCards: (prompts, onClick) => prompts.forEach(({ id }) => onClick(id, 'accept')) });
    expect(existsSync(join(given.cwd, '.git'))).toBe(true);
  },
  async 'the-apps-own-tools'(name) {
    expect(await run(name, { ...fake(), askTheUser: async () => 'acceptForSession' })).toBe('deploying\n');
  },
  async 'automatic-review'(name) {
    const given = await world(...['git status', 'git push', 'true'].map((command) => execEscalated(command)));
    const callMyModel = async () => '{"outcome":"allow","rationale":"Harmless."}';
    expect(await run(name, { ...given, callMyModel })).toBe('accept git status\ndecline git push\naccept Harmless.\n');
  },
  async tracing(name) {
    const { host } = fake();
    const listen = vi.spyOn(host, 'on');
    expect(await run(name, { host })).toMatch(/server spawning \d+/);
    host.off(...listen.mock.lastCall);
  },
  async integration(name) {
    const { home } = await world(text('over IPC'));
    const app = startElectron('electron-example.cjs', join(folder, `${name}.mjs`), { env: { CODEX_HOME: home } });
    expect(await app.hear()).toMatchObject({
      result: { text: 'over IPC' },
      joined: { items: [], approvals: [] },
      heard: true,
    });
  },
  async 'test-without-an-account'(name) {
    const given = await real();
    expect(await run(name, given)).toBe('All done.\n');
    expect(readFileSync(join(given.cwd, 'hello.txt'), 'utf8')).toBe('hello\n');
  },
  async 'use-codexs-types'(name) {
    expect(await run(name, await world(exec('true')))).toBe('userMessage,commandExecution,agentMessage\n');
  },
  async 'sign-in'(name) {
    const { host, inServer } = fake(signsIn);
    await run(name, {
      host,
      shell: { openExternal: () => inServer((server) => server.finishLogin({ success: true })) },
    });
    expect((await host.account()).account.type).toBe('chatgpt');
  },
  async 'keep-a-conversation'(name) {
    const given = await world();
    await run(name, given);
    expect(given.modelSaw()).toMatch(/number 42.*Which number/);
  },
  async 'list-read-rename-and-archive'(name) {
    const given = await world();
    await run(name, given);
    expect((await given.host.request('thread/list', { archived: true })).data).toMatchObject([
      { name: '1 recent turns' },
    ]);
  },
  async 'edit-a-message'(name) {
    const given = await world();
    await run(name, given);
    expect(given.modelSaw().match(/The (first|edited) message/g)).toEqual(['The edited message']);
  },
  async 'give-codex-the-apps-context'(name) {
    const given = await world(call('current_selection', {}), text('{"count":2}'));
    const notesServer = join(given.base, 'notes-server');
    writeFileSync(notesServer, `#!/bin/sh\nexec "${process.execPath}" "${fixture('mcp-server.cjs')}"`, { mode: 0o755 });
    expect(await run(name, { ...given, notesServer })).toBe('2\n');
    expect(given.modelSaw()).toMatch(/notes app.*milk, eggs/);
  },
  async 'review-compact-and-pursue-a-goal'(name) {
    const [given, stop] = [await world(text('No findings.'), text('summary'), pause()), deferred()];
    expect(await run(name, { ...given, onStopClicked: stop.resolve })).toContain('No findings.');
    await (
      await stop.promise
    )();
    expect((await given.thread.request('thread/goal/get')).goal.status).toBe('paused');
  },
  async 'let-a-window-join-in-the-middle-of-a-turn'(name) {
    const words = Array.from({ length: 30 }, (_, index) => `${index} `);
    const given = await world(text(words, { gapMs: 100 }));
    await reach(await given.thread.startTurn('count'), ({ params }) => params.delta);
    expect(await run(name, given)).toBe(`${words.join('')}\n`);
  },
  async 'stop-a-dev-server'(name) {
    const given = await world();
    const server = given.sleeper();
    await given.run(given.thread, exec(server.command, { yield_time_ms: 250 }));
    expect(await run(name, given)).toContain(server.command);
    await expect.poll(server.isRunning).toBe(false);
  },
  async 'change-the-proxy-or-use-the-users-own-codex'(name) {
    expect(await run(name, { ...(await real()), settings: { codexPath: launcherOf(OLDEST) } })).toBe(`${OLDEST}\n`);
  },
};

test('every example compiles, and has a check', () => {
  expect(compiled).toEqual({ status: 0, errors: '' });
  expect([...examples.keys()].toSorted()).toEqual(Object.keys(CHECKS).toSorted());
});

test.each(Object.keys(CHECKS))('the example %s works', (name) => CHECKS[name](name));

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const links = [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(root, target))) return true;
    return anchor && ![...read(target).matchAll(/^#+ (.*)$/gm)].some(([, title]) => anchorOf(title) === anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
