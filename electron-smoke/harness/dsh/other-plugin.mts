// Somebody else's DSH plugin. It acts on words in capitals.
import type { Json } from './connection.js';

export const inject = ['commands', 'sessions'];

export function apply(ctx: Json): void {
  ctx.on('agent/pre-step', async (_: Json, next: Json) => {
    const decision = await next();
    const said = JSON.stringify(decision.messages ?? []);
    if (said.includes('REJECT')) return { kind: 'reject' };
    if (said.includes('EMPTY')) return { kind: 'enter', messages: [] };
    return { ...decision, messages: JSON.parse(said.replaceAll('RAW', 'rewritten')) };
  });

  ctx.on('tools/pre-execute', (exec: Json, next: Json) => {
    const [, kind] = /GUARD-(deny|ask)/.exec(JSON.stringify(exec.arguments)) ?? [];
    return kind ? { kind, reason: 'denied by policy' } : next();
  });

  ctx.on('codex-approval/request', (prompt: Json, next: Json) => {
    if (!prompt.command?.includes('CLAIM')) return next();
    setImmediate(() => ctx.get('codexApproval').respond(prompt.requestId, 'acceptForSession'));
    return 'claimed';
  });

  const command = (name: string, run: (agent: Json) => unknown) =>
    ctx.commands.register({
      name,
      description: name,
      handler: async ({ agent }: Json) => ({ kind: 'success', text: JSON.stringify(await run(agent)) }),
    });
  command('own-tool', async () => {
    const broker = ctx.get('codexApproval');
    const ask = (text: string) =>
      broker.request({ params: { threadId: 't', itemId: 'i', command: text }, cache, cacheKeys: ['key'] });
    const cache = broker.createSessionCache();
    return { results: [await ask('unclaimed'), await ask('CLAIM'), await ask('again')], backends: broker.backends() };
  });
  command('make-read-only', ({ session }) => ctx.get('permissionPresets').set(session, 'read-only') ?? 'done');
  command('allow-for-session', () => {
    const broker = ctx.get('codexApproval');
    return broker.respond(broker.pending()[0].requestId, 'acceptForSession');
  });
  command('add-outer-guard', () => {
    const guard = async (_: Json, next: Json) => ({ ...(await next()), kind: 'ask' });
    ctx.on('tools/pre-execute', guard, { prepend: true });
    return 'added';
  });
  command('damage-binding', async ({ session }) => {
    const hook = { turn: 1, point: 'codex/turn', handlerId: '{"v":1,"thre' };
    session.append('hook/invoked', { ...hook, dialect: 'codex' });
    session.append('hook/result', { ...hook, decision: 'bound', durationMs: 0 });
    return 'damaged';
  });
}
