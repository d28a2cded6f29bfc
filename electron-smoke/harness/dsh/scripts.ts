// Pieces of scripts for Codex's model.
import { type ModelStub, type Reply, type Step, call, text } from 'codex-host/testing';

/** Holds a script at one point until the check opens it. */
export function gate<Value = void>() {
  let open!: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => (open = resolve));
  return { opened, open };
}

export const spawnAgent = (task: string): Step => call('spawn_agent', { message: task }, 'multi_agent_v1');

/** A parent and its sub-agent ask the model at the same time, so each request takes the next reply of its own script. */
export function pushWithSubAgent(model: ModelStub, parent: Reply[], child: Reply[]): void {
  const next: Reply = (request) => {
    const reply = (request.headers['x-openai-subagent'] ? child : parent).shift() ?? text('done');
    return typeof reply === 'function' ? reply(request) : reply;
  };
  model.push(...[...parent, ...child].map(() => next));
}
