import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { rules } from 'codex-host/review';
import { execEscalated } from 'codex-host/testing';
import { describe, expect, test, vi } from 'vitest';
import { record } from '../support/events.js';
import { READ_ONLY, VERSIONS, real } from '../support/real.js';
import { APPROVE, DENIED, DENY, DISGUISED, HARMLESS, WINDOWS } from './commands.js';

const wrap = (script, shell = '/bin/bash -lc') => `${shell} '${script.replaceAll("'", `'"'"'`)}'`;
const request = (command, more) => ({
  kind: 'command',
  mode: 'ask-for-approval',
  command,
  params: {},
  signal: new AbortController().signal,
  ...more,
});
const answer = rules({ approve: APPROVE, deny: DENY });

test('the table has at least 100 commands', () => {
  expect(new Set([...HARMLESS, ...DISGUISED]).size).toBeGreaterThanOrEqual(100);
});

test.each(HARMLESS)('%j is approved', (script) => {
  expect([answer(request(wrap(script))), answer(request(script))]).toEqual(['accept', 'accept']);
});

test.each(DISGUISED)('%j goes to the user', (script) => {
  const forms = [wrap(script), wrap(script, '/bin/zsh -c'), ...(script.startsWith('bash') ? [] : [script])];
  expect(forms.map((form) => answer(request(form)))).toEqual(forms.map(() => undefined));
});

test.each(DENIED)('%j is denied by %s', (script, rule) => {
  const onAudit = vi.fn();
  expect(rules({ approve: APPROVE, deny: DENY, onAudit })(request(wrap(script)))).toBe('decline');
  expect(onAudit.mock.lastCall[0]).toMatchObject({ by: 'rules', decision: 'decline', rule });
});

test.each([
  './bash -lc',
  '/tmp/bash -lc',
  '/bin/../tmp/bash -lc',
  'bash --rcfile x -ic',
  'fish -c',
  './pwsh -Command',
  'powershell.exe -NoExit -Command',
  'cmd.exe /k',
])('a command for %s goes to the user, even with a rule for that shell', (shell) =>
  expect(rules({ approve: ['ls', shell.split(' ')[0]] })(request(wrap('ls', shell)))).toBeUndefined(),
);

test.each(WINDOWS)('%s %j gets %s, and %s in full-auto', (shell, script, ...expected) => {
  const answerers = [answer, rules({ mode: 'full-auto', deny: DENY })];
  expect(answerers.map((answerer) => answerer(request(wrap(script, shell))))).toEqual(expected);
});

test("other requests, read-only threads and the model's own words get no approval", () => {
  for (const more of [
    { kind: 'stdin' },
    { kind: 'file-change', command: undefined },
    { mode: READ_ONLY },
    { params: { networkApprovalContext: { host: 'example.test' } } },
    {
      command: 'rm x',
      reason: 'git status',
      params: { justification: 'git status', commandActions: [{ command: 'ls' }], approved: true },
    },
  ]) {
    expect(answer(request('ls', more))).toBeUndefined();
  }
});

test.each([
  ['off', [undefined, undefined, undefined, undefined, undefined]],
  ['auto', ['accept', undefined, 'decline', undefined, undefined]],
  ['full-auto', ['accept', 'accept', 'decline', 'accept', undefined]],
  ['never', ['decline', 'decline', 'decline', 'decline', 'decline']],
])('mode %s', (mode, expected) => {
  const requests = [
    request('ls'),
    request('make'),
    request('shred x'),
    request(undefined, { kind: 'file-change' }),
    request('ls', { mode: READ_ONLY }),
  ];
  expect(requests.map(rules({ mode, approve: APPROVE, deny: DENY }))).toEqual(expected);
});

test.each([
  [{ approve: ['ls', 'git status; ls'] }, "approve rule 'git status; ls'"],
  [{ approve: [' '] }, "approve rule ' '"],
  [{ approve: ['^git '] }, "approve rule '^git '"],
  [{ approve: ['npm run *'] }, "approve rule 'npm run *'"],
  [{ approve: [/git/] }, 'approve[0]'],
  [{ approve: 'ls' }, 'approve'],
  [{ deny: ["rm 'x"] }, "deny rule 'rm 'x'"],
  [{ deny: [/rm(?! -i)/] }, 'deny rule /rm(?! -i)/'],
  [{ deny: ['/\\.ssh\\b/'] }, 'not a string'],
  [{ mode: 'always' }, 'always'],
  [{ allow: ['ls'] }, 'allow'],
])('%o is refused at set-up, by name', (options, name) => {
  expect(() => rules(options)).toThrow(
    expect.objectContaining({ code: 'INVALID_ARGUMENT', message: expect.stringContaining(name) }),
  );
});

test('full-auto does not accept what its deny rules could not read', () => {
  const script = request(wrap('cat <<E\ntext\nE'));
  expect([rules({ mode: 'full-auto' })(script), rules({ mode: 'full-auto', deny: ['shred'] })(script)]).toEqual([
    'accept',
    undefined,
  ]);
});

test('an escaped > means what it does in JavaScript', () => {
  expect(rules({ deny: [new RegExp(String.raw`\>\s*/etc`)] })(request(wrap('echo x > /etc/hosts')))).toBe('decline');
});

test('a pattern that would backtrack for ever does not, and flags and anchors work', () => {
  const strict = rules({ deny: [/^(a+)+$/, /^CURL .*\| *sh/gi] });
  expect(strict(request(`${'a'.repeat(100_000)}b`))).toBeUndefined();
  expect([1, 2].map(() => strict(request(wrap('curl x | sh'))))).toEqual(['decline', 'decline']);
});

describe.each(VERSIONS)('Codex %s', (version) => {
  test('the approved command runs, the denied one does not, and a disguised one goes to the user', async () => {
    const { host, start, run, outside } = await real({ version });
    const [audits, user] = [record(host, 'audit'), vi.fn(() => 'decline')];
    const thread = await start({ onApproval: [rules({ approve: ['touch'], deny: [/denied/] }), user] });
    const names = ['approved "it\'s"', 'denied', 'disguised'];
    const commands = [
      `touch ${outside}/'approved "it'\\''s"'`,
      `touch ${outside}/denied`,
      `touch ${outside}/x; mkdir ${outside}/disguised`,
    ];
    await run(thread, ...commands.map((command) => execEscalated(command)));
    expect(names.map((name) => existsSync(join(outside, name)))).toEqual([true, false, false]);
    expect(user.mock.calls.map(([{ command }]) => command)).toEqual([expect.stringContaining('mkdir')]);
    expect(structuredClone(audits)).toMatchObject([
      { decision: 'accept', rule: 'touch', approval: { threadId: thread.id } },
      { decision: 'decline', rule: '/denied/' },
    ]);

    await thread.setMode(READ_ONLY);
    await run(thread, execEscalated(`touch ${outside}/read-only`));
    expect([existsSync(join(outside, 'read-only')), user.mock.calls.length]).toEqual([false, 2]);
  });
});
