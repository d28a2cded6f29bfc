// A plugin that gives DSH 0.2.1 two traits that the source of later versions has. None of those can be run here.
import type { Json } from './connection.js';

export const inject = ['commands', 'sandboxPolicy'];

export function apply(ctx: Json): void {
  // The model is the agent's own, is fixed before `agent/pre-step`, and cannot be changed in `agent/request`.
  const [selected, fixed] = [new WeakMap(), new WeakMap()];
  const select = (agent: Json, model: object) => agent.session.append('model/selection', model);
  ctx.on(
    'session/event',
    (session: Json, { type, data }: Json) => type === 'model/selection' && selected.set(session, data),
  );
  ctx.on(
    'agent/created',
    ({ agent }: Json) => {
      agent.model = { select: (model: object) => select(agent, model) };
      agent.ctx.on('agent/pre-step', (_: Json, next: Json) => (fixed.set(agent, selected.get(agent.session)), next()), {
        prepend: true,
      });
      agent.ctx.on(
        'agent/request',
        async (_: Json, next: Json) => {
          const config = await next();
          if (config.isUntouched !== true) throw new Error('A listener changed the model.');
          return fixed.get(agent) ?? agent.options;
        },
        { prepend: true },
      );
      agent.ctx.on('agent/request', async (_: Json, next: Json) => ({ ...(await next()), isUntouched: true }));
    },
    { prepend: true },
  );

  // A session's workspace can move.
  const roots = new WeakMap();
  const stock = Object.getPrototypeOf(ctx.sandboxPolicy).resolve;
  ctx.sandboxPolicy.resolve = function (request: Json) {
    const root = request?.session && roots.get(request.session);
    return { ...stock.call(this, request), ...(root && { workspaceRoot: root }) };
  };
  ctx.commands.register({
    name: 'move-workspace',
    description: 'move-workspace',
    input: { hint: '<folder>' },
    handler: ({ agent, rawInput }: Json) => (
      roots.set(agent.session, rawInput.trim()),
      { kind: 'success', text: 'moved' }
    ),
  });
}
