import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import {
  addFile,
  call,
  exec,
  execEscalated,
  pause,
  requestPermissions,
  requestUserInput,
  text,
} from 'codex-host/testing';
import { expect, test } from 'vitest';
import { next } from '../support/events.js';
import { fake } from '../support/fake.js';
import { mcpCall, mcpConfig } from '../support/mcp.js';
import { ASK, AUTO, FULL, PINNED, READ_ONLY, VERSIONS, real } from '../support/real.js';
import { binaryOf, schemasOf } from '../support/schema.js';
import { root } from '../support/scratch.js';

const REPLIES = {
  'item/commandExecution/requestApproval': 'CommandExecutionRequestApprovalResponse',
  'item/fileChange/requestApproval': 'FileChangeRequestApprovalResponse',
  'item/permissions/requestApproval': 'PermissionsRequestApprovalResponse',
  'item/tool/call': 'DynamicToolCallResponse',
  'item/tool/requestUserInput': 'ToolRequestUserInputResponse',
  'mcpServer/elicitation/request': 'McpServerElicitationRequestResponse',
};
const readLines = (file) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

async function useEverything({ newHost, cwd, outside, run, stub, sleeper }, launch) {
  const host = newHost({ launch });
  const options = {
    config: mcpConfig(),
    tools: [{ name: 'own', description: 'own', inputSchema: { type: 'object' }, call: () => 'ok' }],
    writableRoots: [cwd],
    model: 'gpt-5.5',
    developerInstructions: 'Be brief.',
  };
  await host.models();
  for (const onApproval of [() => 'accept', undefined]) {
    const steps = [execEscalated('true'), addFile(join(outside, `${onApproval?.name}`), 'x'), call('own', {})];
    const asks = [requestPermissions({ network: { enabled: true } }), requestUserInput('?'), mcpCall('ask_colour')];
    await run(
      await host.startThread({ cwd, ...options, onApproval }),
      ...steps,
      ...asks,
      mcpCall('touch', { path: join(outside, 'x') }),
    );
  }
  const thread = await host.startThread({ cwd, trustProject: true });
  for (const mode of [FULL, AUTO, READ_ONLY, ASK]) await thread.setMode(mode).then(() => run(thread));
  await host.forkThread(thread.binding, { mode: ASK });
  await host.forkThread(thread.binding, { mode: ASK, beforeTurnId: thread.binding.turnId });
  stub.push(text('fine'), text('summary'), exec(sleeper().command, { yield_time_ms: 30_000 }), pause());
  await (
    await thread.review({ type: 'custom', instructions: 'look' })
  ).result;
  await (
    await thread.compact()
  ).result;
  const running = next(thread, 'notification', ({ params }) => params.item?.type === 'commandExecution');
  await thread.request('thread/goal/set', { objective: 'Go on.' });
  await running;
  await thread.activeTurn.steer('faster');
  // Stop kills a command itself, and asks Codex to end it only if Codex still lists it.
  await expect.poll(() => thread.commands()).toMatchObject([{ detached: false }]);
  await thread.stopCommand((await thread.commands())[0].processId);
  await thread.activeTurn.interrupt();
  await host.close();
}

test.each(VERSIONS)(
  'all that we send fits the schema of Codex %s, and has no field that it would ignore',
  async (version) => {
    const features = { request_permissions_tool: true, default_mode_request_user_input: true };
    const world = await real({ version, config: { features } });
    const [sentFile, heardFile] = [join(world.base, 'sent'), join(world.base, 'heard')];
    await useEverything(world, {
      command: 'sh',
      args: ['-c', 'tee "$1" | "$0" app-server | tee "$2"', binaryOf(version), sentFile, heardFile],
    });

    const [schema, ajv] = [schemasOf(version), new Ajv({ strict: false, validateFormats: false })];
    const requests = schema('ClientRequest');
    const validators = Object.fromEntries(
      ['ClientRequest', 'ClientNotification', ...Object.values(REPLIES)].map((name) => [
        name,
        ajv.compile(schema(name)),
      ]),
    );
    const asked = new Map(
      readLines(heardFile)
        .filter(({ id, method }) => id !== undefined && method)
        .map(({ id, method }) => [id, method]),
    );
    const used = new Set();
    for (const message of readLines(sentFile)) {
      const { id, method, params, result } = message;
      const name = method ? (id === undefined ? 'ClientNotification' : 'ClientRequest') : REPLIES[asked.get(id)];
      expect(validators[name](result ?? message), JSON.stringify(message)).toBe(true);
      used.add(method ?? name);
      if (!params) continue;
      const { $ref } = requests.oneOf.find(({ properties }) => properties.method.enum[0] === method).properties.params;
      const known = Object.keys(requests.definitions[$ref.split('/').at(-1)].properties);
      expect(known, method).toEqual(expect.arrayContaining(Object.keys(params)));
    }
    const methods = [
      'thread/resume',
      'thread/settings/update',
      'thread/unsubscribe',
      'thread/backgroundTerminals/terminate',
      'turn/interrupt',
    ];
    expect([...used]).toEqual(expect.arrayContaining([...methods, ...Object.values(REPLIES)]));
  },
);

test('every field of turn/start is either passed on or known to be a permission', async () => {
  const thread = await fake((server) => void (server.onTurn = (turn) => server.complete(turn))).start();
  const refused = [];
  for (const field of Object.keys(schemasOf(PINNED)('ClientRequest').definitions.TurnStartParams.properties)) {
    await thread.startTurn('hi', { [field]: null }).then(
      (turn) => turn.result,
      () => refused.push(field),
    );
  }
  const types = readFileSync(join(root, 'js/types/threads.ts'), 'utf8');
  const permissions = types.match(/type PermissionField =[^;]+/)[0].match(/(?<=')\w+(?=')/g);
  expect(refused.toSorted()).toEqual([...permissions, 'input', 'threadId'].toSorted());
});

test('every field of thread/start is either taken or known to be a permission', async () => {
  const { start, received } = fake();
  const values = { cwd: '/', config: {}, ephemeral: false };
  const refused = [];
  for (const field of Object.keys(schemasOf(PINNED)('ClientRequest').definitions.ThreadStartParams.properties)) {
    await start({ [field]: values[field] ?? 'x' }).then(
      () => expect(received('thread/start').at(-1).params).toMatchObject({ [field]: values[field] ?? 'x' }),
      ({ code, message }) => refused.push(code === 'INVALID_ARGUMENT' && message.includes(field) ? field : message),
    );
  }
  expect(refused.toSorted()).toEqual([
    'approvalPolicy',
    'approvalsReviewer',
    'dynamicTools',
    'environments',
    'permissions',
    'runtimeWorkspaceRoots',
    'sandbox',
  ]);
});
