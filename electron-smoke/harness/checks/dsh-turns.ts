import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  addFile,
  call,
  exec,
  execEscalated,
  httpError,
  pause,
  reasoning,
  requestUserInput,
  text,
  usage,
  writeCodexConfig,
} from 'codex-host/testing';
import type { Checks } from '../check.js';
import type { Json } from '../dsh/connection.js';
import { gate, pushWithSubAgent, spawnAgent } from '../dsh/scripts.js';
import { CODEX, dshWorld } from '../dsh/world.js';
import { isRunning } from '../profile.js';
import { until } from '../run.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==';
const MCP_SERVER = join(__dirname, '../../../../tests/fixtures/mcp-server.cjs');

export const dshTurnChecks: Checks = {
  async "DSH: output appears in order with Codex's ids and token counts, and DSH's secrets stay out"(context) {
    const { profile, boot, cwd, codexModel, codexSaw } = await dshWorld(context, {
      codex: { env: { MY_TOKEN: 'named', PORT: 8080 } },
    });
    const tables = `[mcp_servers.fixture]\ncommand = ${JSON.stringify(process.execPath)}\nargs = [${JSON.stringify(MCP_SERVER)}]\nrequired = true`;
    writeCodexConfig(join(profile.folder, 'scripted codex'), codexModel.url, { tables });
    const client = await boot();
    const sessionId = await client.create(CODEX);
    const counts = usage({ input: 100, cached: 60, cacheWrite: 10, output: 20, reasoning: 5 });
    const search = {
      item: { type: 'web_search_call', id: 'ws_1', status: 'completed', action: { type: 'search', query: 'kumquats' } },
    };
    codexModel.push(
      [reasoning(['Let me ', 'look.']), exec('env > env.txt; echo output'), counts],
      [addFile('new.txt', 'fresh'), counts],
      [call('ask_colour', {}, 'mcp__fixture'), counts],
      [exec('sleep 40', { yield_time_ms: 250 }), counts],
      [search, text(['All ', 'done.']), counts],
    );
    const turn = await client.turn(sessionId, [
      { type: 'text', text: 'See this.' },
      { type: 'image', mediaType: 'image/png', data: PIXEL },
    ]);
    assert.deepEqual(
      turn.blocks.map((block) => block.name ?? block.text),
      ['Let me look.', 'bash', 'edit', 'codex_tool', 'bash', 'web_search', 'All done.'],
    );
    assert.deepEqual(turn.results, [
      'output\n',
      'Done.',
      'elicited decline undefined',
      'Still running in the background.',
      'Searched for: kumquats',
    ]);
    assert.ok(turn.events('tool/call').every(({ data }) => /^codex:\w+/.test(data.callId)));
    const reported = turn.events('assistant/message').flatMap(({ data }) => data.usage ?? []);
    const sumOf = (field: string) => reported.reduce((sum, counted) => sum + counted[field], 0);
    assert.deepEqual(
      ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'reasoningTokens'].map(sumOf),
      [150, 100, 300, 50, 25],
    );
    assert.match(codexSaw(), /See this.*input_image/);
    assert.doesNotMatch(codexSaw(), /Current working directory|DSH file policy/);
    const environment = readFileSync(join(cwd, 'env.txt'), 'utf8');
    assert.doesNotMatch(environment, /dsh-secret|^DSH_|^ELECTRON_/m);
    assert.match(environment, /^MY_TOKEN=named$/m);

    codexModel.push(httpError(400, 'no such luck'));
    const failed = await client.turn(sessionId);
    assert.deepEqual([failed.ending, failed.events('llm/retry')], ['CODEX_TURN_FAILED', []]);
  },

  async "DSH: a session's token count includes turns that failed, were cancelled or lost Codex"(context) {
    const { boot, codexModel } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    const counted = async () => (await client.projections(sessionId)).tokenUsage.outputTokens;
    /** Two model requests that finish, and a third that is under way. */
    async function beginSpending(output: number) {
      const spend = [exec('true'), usage({ output })];
      const words = `spent twice ${output}.`;
      codexModel.push(spend, spend, [text(words, { phase: 'commentary' }), pause()]);
      const turn = await client.begin(sessionId);
      await until('the third request has begun', () => JSON.stringify(turn.events('chunk')).includes(words));
      return turn;
    }

    codexModel.push([exec('true'), usage({ output: 1 })], httpError(400));
    assert.deepEqual([(await client.turn(sessionId)).ending, await counted()], ['CODEX_TURN_FAILED', 1]);

    const lost = await beginSpending(10);
    const [, , server] = await client.treePids();
    process.kill(server!, 'SIGKILL');
    assert.deepEqual([(await lost.end()).ending, await counted()], ['CODEX_SERVER_EXITED', 21]);

    const cancelled = await beginSpending(100);
    await client.rpc('session/cancel', { sessionId });
    assert.equal((await cancelled.end()).ending, 'aborted');
    codexModel.push([text('done'), usage({ output: 1000 })]);
    assert.deepEqual([(await client.turn(sessionId)).ending, await counted()], ['completed', 1221]);
  },

  async "DSH: a session's token count includes its sub-agents, also one that outlasts its turn"(context) {
    const { boot, codexModel } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    const counted = async () => (await client.projections(sessionId)).tokenUsage.outputTokens;
    const subAgentIs = (status: string) =>
      until(`the sub-agent is ${status}`, async () => {
        const { subAgents } = (await client.route('status', { sessionId })).status;
        return Object.values<Json>(subAgents).some((agent) => agent.status === status && agent.latest);
      });
    const [childIsBusy, turnIsOver] = [gate(), gate()];
    pushWithSubAgent(
      codexModel,
      [
        [spawnAgent('count'), usage({ output: 1 })],
        [pause(childIsBusy.opened), text('parent'), usage({ output: 2 })],
        [text('again'), usage({ output: 4 })],
      ],
      [
        [exec('true'), usage({ output: 100 })],
        () => (childIsBusy.open(), [pause(turnIsOver.opened), text('child'), usage({ output: 1000 })]),
      ],
    );
    await client.turn(sessionId);
    assert.equal(await counted(), 103);
    turnIsOver.open();
    await subAgentIs('completed');
    await client.turn(sessionId);
    assert.equal(await counted(), 1107);
  },

  async 'DSH: only what pre-step returns reaches Codex, also when steering'(context) {
    const { boot, codexModel, codexSaw } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    assert.equal((await client.turn(sessionId, 'REJECT')).ending, 'blocked');
    assert.equal((await client.turn(sessionId, 'EMPTY')).ending, 'completed');
    assert.equal(codexModel.requests.length, 0);

    const sent = gate();
    const allSent = pause(sent.opened);
    codexModel.push([text('working', { phase: 'commentary' }), allSent], [allSent, text(' steered')]);
    const turn = await client.begin(sessionId, 'RAW prompt');
    await turn.reach('chunk');
    for (const [index, words] of ['REJECT this', 'EMPTY this', 'RAW steer', 'EMPTY again'].entries()) {
      await client.prompt(sessionId, words, 'steer');
      await until('the steer has its step', () => turn.events('step/start').length === index + 2);
    }
    sent.open();
    const { ending, text: answer } = await turn.end();
    assert.deepEqual([ending, answer], ['completed', 'working steered']);
    assert.match(codexSaw(), /rewritten prompt.*rewritten steer/);
    assert.doesNotMatch(codexSaw(), /RAW|REJECT|EMPTY|A plugin kept/);
  },

  async 'DSH: a question is answered, and cancel withdraws a prompt and ends a command'(context) {
    const { boot, cwd, codexModel, codexSaw, trial } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    codexModel.push(requestUserInput('Colour?', ['teal', 'mauve']), text('ok'));
    const asking = await client.begin(sessionId);
    await asking.answer([{ id: 'q1', selected: ['mauve'] }]);
    await asking.end();
    assert.match(codexSaw(), /answers\\":\[\\"mauve/);

    const { step, reach } = trial(execEscalated);
    codexModel.push(step);
    const prompting = await client.begin(sessionId);
    await prompting.reach('approval/request');
    await client.rpc('session/cancel', { sessionId });
    assert.deepEqual([(await prompting.end()).ending, reach()], ['aborted', 'nowhere']);

    await client.command(sessionId, '/permission danger-full-access');
    writeFileSync(join(cwd, 'pid'), '');
    codexModel.push(exec('echo $$ > pid; exec sleep 40', { yield_time_ms: 30_000 }));
    const running = await client.begin(sessionId);
    await running.reach('tool/call');
    await until('the command has begun', () => readFileSync(join(cwd, 'pid'), 'utf8').endsWith('\n'));
    const pid = Number(readFileSync(join(cwd, 'pid'), 'utf8'));
    assert.ok(isRunning(pid));
    await client.rpc('session/cancel', { sessionId });
    assert.match((await running.end()).results.join(), /may have run/);
    await until('the command has ended', () => !isRunning(pid));
    assert.equal((await client.say(sessionId, 'next')).text, 'heard next');
  },

  async "DSH: a narrowing straight after a cancel has ended an earlier turn's command when it reports success"(
    context,
  ) {
    const { boot, cwd, codexModel } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    for (let round = 0; round < 3; round++) {
      await client.command(sessionId, '/permission danger-full-access');
      await client.say(sessionId, 'serve', exec('echo $$ > pid; exec sleep 40', { yield_time_ms: 500 }));
      const pid = Number(readFileSync(join(cwd, 'pid'), 'utf8'));
      codexModel.push(exec('sleep 40', { yield_time_ms: 30_000 }));
      await (await client.begin(sessionId)).reach('tool/call');
      assert.ok(isRunning(pid));
      await client.rpc('session/cancel', { sessionId });
      // DSH itself refuses a switch until it has logged the turn's end.
      let answer;
      do answer = await client.command(sessionId, '/permission ask-for-approval');
      while (answer.text.startsWith('Wait'));
      assert.deepEqual([answer.kind, isRunning(pid)], ['success', false]);
    }
  },

  async 'DSH: a question that nobody can show gets no answer, and the turn goes on'(context) {
    const { boot, codexModel, codexSaw } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    codexModel.push(requestUserInput('Colour?', ['teal', 'mauve']), text('went on'));
    const turn = await client.begin(sessionId);
    await turn.passQuestion();
    const { ending, text: answer } = await turn.end();
    assert.deepEqual([ending, answer], ['completed', 'went on']);
    assert.match(codexSaw(), /answers\\":{}/);
  },

  async 'DSH: a steer passes a long command, no call goes unlogged, and an instant cancel or an empty message harms nothing'(
    context,
  ) {
    const { boot, cwd, codexModel, codexSaw } = await dshWorld(context);
    const client = await boot();
    const sessionId = await client.create(CODEX);
    await assert.rejects(client.prompt(sessionId, ''));
    assert.equal(codexModel.requests.length, 0);

    // A steer makes Codex drop the request that its model has not answered.
    codexModel.push(exec('sleep 40', { yield_time_ms: 250 }), pause(), text('steered'));
    const long = await client.begin(sessionId);
    await until('Codex has left the command running', () => codexModel.requests.length === 2);
    await client.prompt(sessionId, 'enough', 'steer');
    assert.equal((await long.end()).text, 'steered');
    assert.match(codexSaw(), /enough/);

    codexModel.push([
      exec('sleep 40', { yield_time_ms: 30_000 }),
      pause(500),
      exec('touch second; sleep 0.5; touch announced; sleep 30'),
    ]);
    const held = await client.begin(sessionId);
    await until('the second command has run', () => existsSync(join(cwd, 'announced')));
    await client.rpc('session/cancel', { sessionId });
    assert.match((await held.end()).results.join(), /also begun[^]*touch second/);

    codexModel.push(...Array(12).fill(pause()));
    for (let delay = 0; delay < 120; delay += 10) {
      const turn = await client.begin(sessionId);
      await sleep(delay);
      await client.rpc('session/cancel', { sessionId });
      assert.equal((await turn.end()).ending, 'aborted');
    }
  },

  async "DSH: a tool guard stops the turn, and the log never says 'denied' of a command that ran"(context) {
    const { boot, cwd, codexModel, trial } = await dshWorld(context);
    const client = await boot();
    for (const kind of ['deny', 'ask']) {
      codexModel.push([exec(`touch GUARD-${kind}`), pause(1000)]);
      const turn = await client.turn(await client.create(CODEX));
      assert.deepEqual(
        [turn.ending, turn.timesAsked, existsSync(join(cwd, `GUARD-${kind}`))],
        ['CODEX_GUARD_POWERLESS', 0, true],
      );
      assert.match(turn.results.join(), /cannot stop Codex.*(has|have) run/);
      assert.doesNotMatch(JSON.stringify(turn.events()), /denied|rejected/i);
    }
    const { command, reach } = trial();
    codexModel.push(execEscalated(`${command} # GUARD-deny`), pause());
    const turn = await client.turn(await client.create(CODEX));
    assert.deepEqual([turn.ending, turn.timesAsked, reach()], ['CODEX_GUARD_POWERLESS', 0, 'nowhere']);
  },

  async 'DSH: Stop does not wait for a thread that is slow to open, and a reload of the row fails the turn'(context) {
    const { boot, configure, cwd, codexHome, codexModel } = await dshWorld(context);
    const client = await boot();
    codexModel.push(exec('sleep 40', { yield_time_ms: 30_000 }));
    const running = await client.begin(await client.create(CODEX));
    await running.reach('tool/call');
    const server = `touch '${cwd}/starting'; exec sleep 40`;
    const tables = `[mcp_servers.slow]\ncommand = "sh"\nargs = ["-c", ${JSON.stringify(server)}]\nrequired = true\nstartup_timeout_sec = 50`;
    writeCodexConfig(codexHome, codexModel.url, { tables });
    configure({ codex: { graceMs: 900 } });
    assert.match((await running.end()).ending, /^CODEX_(CLOSED|COMPOSITION)$/);

    await until('the row is back', async () => JSON.stringify(await client.call('agentPresets/list')).includes(CODEX));
    const sessionId = await client.create(CODEX);
    const opening = await client.begin(sessionId);
    await until('the MCP server is starting', () => existsSync(join(cwd, 'starting')));
    await client.rpc('session/cancel', { sessionId });
    assert.equal((await opening.end()).ending, 'aborted');
  },
};
