// Compiles and runs every TypeScript example in the docs.
import { execSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { format } from 'node:util';
import { addFile, call, exec, execEscalated, httpError, pause, plan, requestUserInput, text } from 'codex-host/testing';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { bundle } from '../../scripts/lib/build.mjs';
import { electronBinary, startElectron } from '../support/electron.js';
import { deferred, reach } from '../support/events.js';
import { fake } from '../support/fake.js';
import { OLDEST, launcherOf, real } from '../support/real.js';
import { newRecording, setEnv } from '../support/recordings.js';
import { fixture, remove, root } from '../support/scratch.js';
import { signedOut } from '../support/signed-in.js';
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

function notesServerIn(base) {
  const script = `#!/bin/sh\nexec "${process.execPath}" "${fixture('mcp-server.cjs')}"`;
  writeFileSync(join(base, 'notes-server'), script, { mode: 0o755 });
  return join(base, 'notes-server');
}

/** Those that the checks of a main process run too. */
const PARTS_OF_APPS = ['the-utility-process', 'the-page', 'sign-in-and-other-calls-of-your-own'];

/** Puts the examples of an Electron app together, under the file names that they use. */
function startExample({ main, host }, env, cwd = '') {
  const app = join(folder, main);
  mkdirSync(app);
  copyFileSync(join(folder, `${main}.mjs`), join(app, 'main.mjs'));
  if (host) copyFileSync(join(folder, `${host}.mjs`), join(app, 'host.mjs'));
  const given = `const cwd = ${JSON.stringify(cwd)}, render = (state) => console.log(JSON.stringify(state));`;
  bundle({
    entryPoints: [join(folder, 'the-page.mjs')],
    outfile: join(app, 'page.js'),
    format: 'esm',
    banner: { js: given },
  });
  writeFileSync(join(app, 'index.html'), '<script type="module" src="page.js"></script>');
  return startElectron('electron-example.cjs', join(app, 'main.mjs'), { env });
}

async function expectWindowToShowATurn(examples) {
  const { home, cwd } = await real({ fallback: text('In a window.') });
  const { turns } = await startExample(examples, { CODEX_HOME: home }, cwd).hear();
  expect(turns).toMatchObject([{ status: 'completed', items: [{ type: 'userMessage' }, { text: 'In a window.' }] }]);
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
  async 'how-do-i-test-my-app-without-an-account'(name) {
    setEnv({ ELECTRON_OVERRIDE_DIST_PATH: dirname(electronBinary()) });
    expect(await run(name, { appFolder: fixture('shows-an-answer.cjs') })).toBe('Hello from the model.\n');
  },
  async 'how-do-i-turn-a-bug-report-into-a-test'(name) {
    const bugReport = newRecording();
    const { host, start, stub, outside } = await real({ record: bugReport });
    stub.push(execEscalated('true'), text('They pass.'));
    await (
      await (await start({ onApproval: () => 'accept' })).startTurn('Run the tests')
    ).result;
    await host.close();
    expect(await run(name, { bugReport, cwd: outside })).toBe('They pass.\n');
  },
  async tracing(name) {
    const { host } = fake();
    const listen = vi.spyOn(host, 'on');
    expect(await run(name, { host })).toMatch(/server spawning \d+/);
    host.off(...listen.mock.lastCall);
  },
  'the-main-process': (main) => expectWindowToShowATurn({ main, host: 'the-utility-process' }),
  'the-host-in-the-main-process': (main) => expectWindowToShowATurn({ main }),
  async 'sign-in-and-other-calls-of-your-own-2'(main) {
    const { home, service, host } = await signedOut();
    const app = startExample(
      { main, host: 'sign-in-and-other-calls-of-your-own' },
      { CODEX_HOME: home, ...service.env },
    );
    await service.consent(await app.hear());
    expect(await app.hear()).toMatchObject({ account: { type: 'chatgpt' } });
    expect((await host.account()).account.type).toBe('chatgpt');
  },
  async 'test-without-an-account'(name) {
    const given = await real();
    expect(await run(name, given)).toBe('All done.\n');
    expect(readFileSync(join(given.cwd, 'hello.txt'), 'utf8')).toBe('hello\n');
  },
  async 'use-codexs-types'(name) {
    expect(await run(name, await world(exec('true')))).toBe('userMessage,commandExecution,agentMessage\n');
  },
  async 'test-sign-in-and-sub-agents'(name) {
    expect(await run(name, await real())).toBe('true\n');
  },
  async 'sign-in'(name) {
    const { host, service } = await signedOut();
    await run(name, { host, shell: { openExternal: service.consent } });
    expect((await host.account()).account.type).toBe('chatgpt');
  },
  async 'sign-in-with-a-device-code'(name) {
    const { host, service } = await signedOut();
    await run(name, { host, showMessage: (message) => service.consent(message.split(' ').at(-1)) });
    expect((await host.account()).account.type).toBe('chatgpt');
  },
  async 'sign-in-with-an-api-key'(name) {
    const given = await signedOut();
    await run(name, { host: given.host, pastedKey: 'not-a-key' });
    await given.run(await given.start());
    expect(given.bearer()).toBe('not-a-key');
  },
  async 'sign-in-with-the-apps-own-tokens'(name) {
    const given = await signedOut();
    const fetchMyTokens = vi.fn(given.service.issueTokens);
    given.stub.push(httpError(401), text('ok'));
    await run(name, { ...given, fetchMyTokens });
    expect(given.bearer()).toBe(fetchMyTokens.mock.results[1].value.accessToken);
  },
  async 'codexs-methods'(name) {
    const given = await world();
    await run(name, given);
    expect((await given.thread.request('thread/read')).thread.name).toMatch(/^\d+ skills$/);
  },
  async 'the-users-path'(name) {
    const given = await world(exec('my-tool', { login: true }));
    writeFileSync(join(given.outside, 'my-tool'), '#!/bin/sh\necho the tool $((6*7))', { mode: 0o755 });
    for (const profile of ['.profile', '.zprofile'])
      writeFileSync(join(given.user, profile), 'export PATH=/usr/bin:/bin');
    await run(name, { ...given, usersPath: `${given.outside}:/usr/bin:/bin` });
    expect(given.modelSaw()).toContain('the tool 42');
  },
  async 'undo-a-turn'(name) {
    const given = await world(addFile('CHANGELOG.md', 'News'));
    const { binding } = given.thread;
    expect(await run(name, given)).toContain('+News');
    expect(given.thread.binding).toEqual(binding);
  },
  async 'plan-first'(name) {
    const given = await world(requestUserInput('Which shade?'), plan('Paint it.'));
    const showQuestions = ([{ id }], onAnswer) => onAnswer({ [id]: { answers: ['Charcoal'] } });
    expect((await run(name, { ...given, showQuestions })).trim()).toBe('Paint it.');
    expect(given.modelSaw()).toMatch(/Charcoal.*Collaboration Mode: Default.*Implement the plan/);
  },
  async 'queue-messages'(name) {
    const [given, shown] = [await world(text('Fixed.'), text('Tested.')), []];
    await run(name, { ...given, showMessage: (message) => shown.push(message) });
    await expect.poll(() => shown).toEqual(['Fixed.', 'Tested.']);
  },
  async 'change-settings'(name) {
    expect(await run(name, await world())).toBe('gpt-5.4 high\nlow\n');
  },
  async 'add-an-mcp-server'(name) {
    const given = await world();
    expect(await run(name, { ...given, notesServer: notesServerIn(given.base) })).toBe('notes 2\n');
  },
  async 'open-a-terminal'(name) {
    const [given, closed, screen] = [await real(), deferred(), []];
    const onData = (type) => type('echo $((6*7)); exit 3\n');
    await run(name, { ...given, terminal: { write: (bytes) => screen.push(bytes), close: closed.resolve, onData } });
    expect([await closed.promise, screen.join('')]).toEqual([3, expect.stringContaining('42')]);
  },
  async 'work-in-a-git-worktree'(name) {
    const commit = 'git -c user.name=test -c user.email=test@example.test commit --allow-empty -m';
    const given = await world(exec(`touch new; git add new && ${commit} second`));
    const inMain = (command) => execSync(command, { cwd: given.cwd, encoding: 'utf8', stdio: 'pipe' });
    inMain(`git init && ${commit} first && git worktree add -b side ${given.outside}`);
    await run(name, { ...given, worktree: given.outside });
    expect(inMain('git log --format=%s side')).toBe('second\nfirst\n');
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
    expect(await run(name, { ...given, notesServer: notesServerIn(given.base) })).toBe('2\n');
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
  async 'the-sandbox'(name) {
    const { host } = fake((server) => {
      let status = 'updateRequired';
      server.handlers.initialize = () => ({ userAgent: 'fake/0.177.4', platformFamily: 'windows' });
      server.handlers['windowsSandbox/readiness'] = () => ({ status });
      server.handlers['windowsSandbox/setupStart'] = ({ mode }) => {
        status = 'ready';
        server.notify('windowsSandbox/setupCompleted', { mode, success: true });
      };
    });
    await run(name, { host });
    expect(await host.allowedModes()).toHaveLength(4);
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
  expect([...examples.keys()].toSorted()).toEqual([...Object.keys(CHECKS), ...PARTS_OF_APPS].toSorted());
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
