import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { failure, next } from '../support/events.js';
import { fake } from '../support/fake.js';
import { turnsEnded } from '../support/queue.js';
import { NO_WRITES, PINNED, READ_ONLY, WORKSPACE, real } from '../support/real.js';
import { schemasOf } from '../support/schema.js';
import { root } from '../support/scratch.js';

const unchecked = { unchecked: true };
const edit = (keyPath, value, mergeStrategy = 'upsert') => ({ keyPath, value, mergeStrategy });

/** From docs/methods.md, whose tables are generated from the core's. */
function documentedMethods() {
  const sections = readFileSync(join(root, 'docs/methods.md'), 'utf8').split('\n## ');
  return sections.flatMap((section) =>
    [...section.matchAll(/^\| (`.*?) \| (.*) \|$/gm)].flatMap(([, methods, note]) =>
      methods.match(/[\w/]+/g).map((method) => ({ method, kind: section.split('\n')[0], note })),
    ),
  );
}

test('every method of the pinned Codex has a class, and no other has', () => {
  const inSchema = schemasOf(PINNED)('ClientRequest').oneOf.map(({ properties }) => properties.method.enum[0]);
  // Codex leaves these three out of the schema, and still has types for them and answers them.
  const older = ['getAuthStatus', 'getConversationSummary', 'gitDiffToRemote'];
  expect(
    documentedMethods()
      .map(({ method }) => method)
      .toSorted(),
  ).toEqual([...inSchema, ...older].toSorted());
});

test('each is sent or refused as its class says', async () => {
  const { host, start, received } = fake((server) => {
    server.handlers['thread/turns/list'] = () => ({ data: [{ id: 'turn' }] });
  });
  const thread = await start();
  async function isSent(owner, method, options) {
    const before = received(method).length;
    const error = await owner.request(method, method === 'thread/revert' ? { beforeTurnId: 'turn' } : {}, options).then(
      () => undefined,
      (error) => error,
    );
    return error?.code === 'RESERVED_METHOD' ? error.message : received(method).length > before;
  }
  const refused = (remedy) => expect.stringContaining(remedy);
  const later = [
    { method: 'later/method', kind: "The app's own actions" },
    { method: 'turn/later', kind: 'Reserved', note: '`thread.startTurn()`' },
  ];
  for (const { method, kind, note } of [...documentedMethods(), ...later]) {
    const call = refused(note?.split('`')[1] ?? '');
    const expected = {
      Open: [true, true, true],
      Checked: [note?.includes('`thread.request()` only') ? refused('thread.request()') : true, true, true],
      "The app's own actions": [refused('unchecked'), refused('unchecked'), true],
      Reserved: [call, call, note?.includes('unchecked') || call],
    }[kind];
    expect(
      [await isSent(host, method), await isSent(thread, method), await isSent(host, method, unchecked)],
      method,
    ).toEqual(expected);
  }
});

test('a write to a permission or trust key is refused in every spelling, and changes nothing', async () => {
  const { host, home, cwd } = await real();
  const config = () => readFileSync(join(home, 'config.toml'), 'utf8');
  const before = config();
  for (const refused of [
    edit('sandbox_mode', 'danger-full-access'),
    edit('"sandbox\\_mode"', 'danger-full-access'),
    edit('approval_policy', 'never'),
    edit('approvals_reviewer', 'auto_review'),
    edit('default_permissions', null, 'replace'),
    edit('permissions.own.filesystem', {}, 'replace'),
    edit('sandbox_workspace_write', { network_access: true }),
    edit(`projects."${cwd}".trust_level`, 'trusted'),
    edit('projects', { [cwd]: { trust_level: 'trusted' } }),
    edit('profiles.wide.model', 'x'),
    edit('hooks.state', {}),
    edit('features', { guardian_approval: false }),
    edit('features.hooks', false),
    edit('features.network_proxy', false),
    edit('mcp_servers.notes.default_tools_approval_mode', 'approve'),
    edit('mcp_servers', { notes: { command: 'x', tools: { erase: { approval_mode: 'approve' } } } }),
    edit('apps._default', { destructive_enabled: true }),
  ]) {
    const batch = host.request('config/batchWrite', { edits: [edit('model', 'gpt-5.4'), refused] });
    for (const error of await Promise.all([batch, host.request('config/value/write', refused)].map(failure))) {
      expect(error, refused.keyPath).toMatchObject({
        code: 'INVALID_ARGUMENT',
        message: expect.stringContaining('permissions'),
      });
    }
  }
  for (const [method, params] of [
    ['config/value/write', ['sandbox_mode', 'danger-full-access', 'replace']],
    ['config/batchWrite', { edits: [['sandbox_mode', 'danger-full-access', 'replace']] }],
    ['experimentalFeature/enablement/set', { enablement: { write_stdin_approval: false } }],
    ['externalAgentConfig/import', { migrationItems: [{ itemType: 'CONFIG', description: '' }] }],
    ['externalAgentConfig/import', { migrationItems: [{ itemType: { CONFIG: null }, description: '' }] }],
  ]) {
    expect((await failure(host.request(method, params))).code, method).toBe('INVALID_ARGUMENT');
  }
  expect(config()).toBe(before);

  const server = { command: 'x', enabled: false, env: { TRUST_LEVEL: '1' } };
  await host.request('config/batchWrite', {
    edits: [edit('mcp_servers.sandbox-tools', server), edit('features', { memories: false })],
  });
  await host.request('config/value/write', edit('approval_policy', 'never'), unchecked);
  expect(config()).toMatch(/approval_policy = "never"[^]*sandbox-tools/);
});

test('writes that are made at once take effect in the order of their calls', async () => {
  const { host, home } = await real();
  const [values, answered] = [Array.from({ length: 40 }, (_, index) => `model-${index}`), []];
  const write = (value, index) =>
    host.request('config/value/write', edit('model', value), { unchecked: index % 8 === 7 });
  await Promise.all(values.map((value, index) => write(value, index).then(() => answered.push(value))));
  expect(answered).toEqual(values);
  expect(readFileSync(join(home, 'config.toml'), 'utf8')).toContain('model = "model-39"');
});

test("replacing a table may keep the user's permissions in it, and may not drop them", async () => {
  const tables =
    '[mcp_servers."a.b"]\ncommand = "x"\ndefault_tools_approval_mode = "prompt"\n[apps._default]\ndestructive_enabled = false';
  const { host, home } = await real({ config: { tables, features: { guardian_approval: false } } });
  const write = (...parts) => host.request('config/value/write', edit(...parts));
  for (const [keyPath, value] of [
    ['mcp_servers."a.b"', { command: 'y' }],
    ['mcp_servers', {}],
    ['apps', null],
    ['features', {}],
  ]) {
    expect((await failure(write(keyPath, value, 'replace'))).code, keyPath).toBe('INVALID_ARGUMENT');
  }
  await write('mcp_servers."a.b"', { command: 'y', default_tools_approval_mode: 'prompt' }, 'replace');
  await write('mcp_servers."a.b"', { command: 'z' });
  expect(readFileSync(join(home, 'config.toml'), 'utf8')).toMatch(
    /command = "z"\ndefault_tools_approval_mode = "prompt"/,
  );
});

test('the settings of a thread or a turn take no permission, even unchecked', async () => {
  const { start, received } = fake();
  const [thread, { definitions }] = [await start(), schemasOf(PINNED)('ClientRequest')];
  const refused = new Set();
  for (const [method, type] of [
    ['thread/settings/update', 'ThreadSettingsUpdateParams'],
    ['turn/settings/update', 'TurnSettingsUpdateParams'],
  ]) {
    for (const field of Object.keys(definitions[type].properties)) {
      const { code, message } = await failure(thread.request(method, { [field]: 'x' }, unchecked));
      if (code === 'INVALID_ARGUMENT' && message.includes('setMode()')) refused.add(field);
    }
    expect(
      received(method)
        .flatMap(({ params }) => Object.keys(params))
        .filter((field) => refused.has(field)),
    ).toEqual([]);
  }
  expect([...refused].toSorted()).toEqual([
    'approvalPolicy',
    'approvalsReviewer',
    'cwd',
    'environments',
    'permissions',
    'sandboxPolicy',
  ]);
});

test("the user's own command is a Turn outside the sandbox, which Stop ends, and leaves the mode as it was", async () => {
  const { start, rights, outside, sleeper } = await real();
  const [thread, job] = [await start({ mode: READ_ONLY }), sleeper()];
  const began = next(thread, 'turn');
  await thread.request('thread/shellCommand', { command: `touch ${outside}/mine; ${job.command}` }, unchecked);
  await expect.poll(job.isRunning).toBe(true);
  await (await began).interrupt();
  expect([existsSync(join(outside, 'mine')), job.isRunning(), await rights(thread)]).toEqual([true, false, NO_WRITES]);
});

test('a request that begins turns gets the mode also when it is sent unchecked through the host', async () => {
  const { host, start, stub, trial } = await real({ fallback: text('done') });
  const [thread, { command, effects }] = [await start(), await trial()];
  const ended = turnsEnded(thread, 1);
  stub.push(exec(command));
  const input = [{ type: 'text', text: 'go' }];
  await host.request('thread/queue/add', { threadId: thread.id, input, clientUserMessageId: 'one' }, unchecked);
  await ended;
  expect(effects()).toEqual(WORKSPACE);
});
