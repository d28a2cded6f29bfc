import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from 'codex-host/testing';
import type { Checks } from '../check.js';
import type { Client } from '../dsh/client.js';
import type { Json } from '../dsh/connection.js';
import { REVIEWER as STOCK_MODEL } from '../dsh/stock-model.js';
import { CODEX, dshWorld, pluginRow } from '../dsh/world.js';
import { until } from '../run.js';

const defaultOf = async (client: Client) => (await client.call('session/modelCatalog')).default;

async function namedCodexModel(client: Client): Promise<Json> {
  const { models } = (await client.call('session/modelCatalog')).groups.find(({ id }: Json) => id === 'codex');
  return models.find(({ id }: Json) => !['default', 'gpt-5.5'].includes(id));
}

export const dshModelChecks: Checks = {
  async "DSH: Codex's models and efforts work in its sessions only"(context) {
    const { boot, codexModel } = await dshWorld(context);
    const client = await boot();
    const other = await namedCodexModel(client);
    assert.ok(other.reasoning.efforts.some(({ id }: Json) => id === 'high'));
    const sessionId = await client.create(CODEX);
    async function modelAfter(selection: object) {
      await client.rpc('session/selectModel', { sessionId, ...selection });
      await client.say(sessionId, 'hi');
      return codexModel.requests.at(-1)?.body as Json;
    }
    assert.equal((await modelAfter(STOCK_MODEL)).model, 'gpt-5.5');
    const picked = await modelAfter({ provider: 'codex', model: other.id, reasoningEffort: 'high' });
    assert.deepEqual([picked.model, picked.reasoning.effort], [other.id, 'high']);
    assert.equal((await modelAfter(STOCK_MODEL)).model, other.id);
    await client.untilProvider(sessionId, 'codex');
    assert.equal((await modelAfter({ provider: 'codex', model: 'default' })).model, 'gpt-5.5');

    const stock = await client.create();
    assert.equal((await client.turn(stock)).text, 'stock answer');
    await client.rpc('session/selectModel', { sessionId: stock, provider: 'codex', model: 'default' });
    assert.equal((await client.turn(stock)).ending, 'CODEX_RUNTIME_ONLY');
  },

  async 'DSH: a stock pick becomes the default model, and Codex never does'(context) {
    const { boot, home, configure } = await dshWorld(context);
    const client = await boot();
    const other = await namedCodexModel(client);
    const stock = await client.create();
    await client.rpc('session/selectModel', { sessionId: stock, ...STOCK_MODEL });
    await until('the pick is the default', async () => (await defaultOf(client)).model === STOCK_MODEL.model);
    const saved = () => readFileSync(join(home, 'profiles/web/cordis.patch.yml'), 'utf8');
    const before = saved();

    for (const sessionId of [await client.create(CODEX), stock]) {
      await client.rpc('session/selectModel', { sessionId, provider: 'codex', model: other.id });
      assert.equal((await client.turn(await client.create())).text, 'stock answer');
      assert.deepEqual([(await defaultOf(client)).model, saved()], [STOCK_MODEL.model, before]);
    }
    await client.stop();

    configure({ patch: [{ id: 'agent-default-model', config: { provider: 'codex', model: 'default' } }] });
    const again = await boot();
    await until('the default is a stock model again', async () => (await defaultOf(again)).provider !== 'codex');
    assert.equal((await again.turn(await again.create())).text, 'stock answer');
  },

  async 'DSH: without a DeepSeek key Codex works, and a session that leaves Codex asks for the key'(context) {
    const { boot, env } = await dshWorld(context);
    Reflect.deleteProperty(env, 'DEEPSEEK_API_KEY');
    const client = await boot();
    assert.equal((await client.say(await client.create(CODEX), 'hi')).text, 'heard hi');
    const sessionId = await client.create(CODEX);
    await client.call('agentPresets/select', { agentId: sessionId, agentPreset: 'standard' });
    await client.untilProvider(sessionId, 'deepseek');
    assert.equal((await client.turn(sessionId)).ending, 'MISSING_CREDENTIAL');
  },

  async "DSH: with a later DSH's traits simulated, the model is chosen on the agent and the workspace can move"(
    context,
  ) {
    const { boot, cwd, outside, codexSaw } = await dshWorld(context, { patch: [pluginRow('later-dsh')] });
    const client = await boot();
    const sessionId = await client.create(CODEX);
    assert.equal((await client.say(sessionId, 'apples')).text, 'heard apples');
    await client.rpc('session/selectModel', { sessionId, ...STOCK_MODEL });
    assert.equal((await client.say(sessionId, 'pears')).text, 'heard pears');

    await client.command(sessionId, `/move-workspace ${outside}`);
    await client.say(sessionId, 'moved', exec(`touch mark '${join(cwd, 'mark')}'`));
    assert.deepEqual(
      [outside, cwd].map((folder) => existsSync(join(folder, 'mark'))),
      [true, false],
    );
    assert.match(codexSaw(), /apples.*pears/);
  },
};
