// Scripts a parent and its sub-agent side by side.
import { call, text } from 'codex-host/testing';
import { real } from './real.js';

/** Codex has two generations of sub-agent tools; which one a thread gets depends on its model. */
export const GENERATIONS = {
  v1: {
    features: {},
    spawn: (more) => [call('spawn_agent', { message: 'work', ...more }, 'multi_agent_v1')],
    wake: (id) => [
      call('resume_agent', { id }, 'multi_agent_v1'),
      call('send_input', { target: id, message: 'more' }, 'multi_agent_v1'),
    ],
  },
  v2: {
    features: { multi_agent_v2: true },
    spawn: (more) => [
      call(
        'spawn_agent',
        { message: 'work', task_name: `helper${++serial}`, fork_turns: 'none', ...more },
        'collaboration',
      ),
    ],
    wake: (id) => [call('followup_task', { target: id, message: 'more' }, 'collaboration')],
  },
};
let serial = 0;

export async function withAgents(generation, { config, ...options } = {}) {
  const { features, spawn, wake } = GENERATIONS[generation];
  const scripts = { parent: [], child: [] };
  const fallback = (request) => {
    const reply = scripts[request.headers['x-openai-subagent'] ? 'child' : 'parent'].shift() ?? text('done');
    return typeof reply === 'function' ? reply(request) : reply;
  };
  const world = await real({ fallback, config: (folders) => ({ ...config?.(folders), features }), ...options });
  async function turn(thread, parent, child = []) {
    scripts.parent.push(...parent);
    scripts.child.push(...child);
    return thread.startTurn('go');
  }
  return { ...world, spawn, wake, turn };
}

export const childEnded =
  (thread) =>
  ({ method, params }) =>
    method === 'turn/completed' && params.threadId !== thread.id;
