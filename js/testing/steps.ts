import type { ModelRequest } from './model-stub.js';

/** `input` includes `cached` and `cacheWrite`; `output` includes `reasoning`. */
export interface TokenCounts {
  input?: number;
  cached?: number;
  cacheWrite?: number;
  output?: number;
  reasoning?: number;
}

/** One part of a model's reply. */
export type Step =
  | { text: string[]; phase: string; gapMs: number }
  | { reasoning: string[] }
  | { item: Record<string, unknown> }
  | { usage: TokenCounts }
  | { pause: number | Promise<unknown> }
  | { status: number; message: string };

export interface ExecOptions {
  tty?: boolean;
  /** How long Codex waits before it lets the command go on in the background. */
  yield_time_ms?: number;
  workdir?: string;
  [option: string]: unknown;
}

/** Assistant text. An array is streamed as one delta per element. */
export function text(parts: string | string[], { phase = 'final_answer', gapMs = 0 } = {}): Step {
  return { text: [parts].flat(), phase, gapMs };
}

/** A reasoning summary, streamed like text. */
export function reasoning(parts: string | string[]): Step {
  return { reasoning: [parts].flat() };
}

/** Any function tool; `namespace` selects MCP and sub-agent tools. */
export function call(name: string, args: unknown, namespace?: string): Step {
  return { item: { type: 'function_call', name, namespace, arguments: JSON.stringify(args) } };
}

/** A shell command. */
export function exec(cmd: string, options?: ExecOptions): Step {
  return call('exec_command', { cmd, login: false, ...options });
}

/** A shell command that asks to run outside the sandbox. */
export function execEscalated(cmd: string, options?: ExecOptions): Step {
  return exec(cmd, { sandbox_permissions: 'require_escalated', justification: 'stub asks to escalate', ...options });
}

export function applyPatch(input: string): Step {
  return { item: { type: 'custom_tool_call', name: 'apply_patch', input } };
}

/** A patch that adds one file. */
export function addFile(path: string, content: string): Step {
  return applyPatch(`*** Begin Patch\n*** Add File: ${path}\n${content.replace(/^/gm, '+')}\n*** End Patch\n`);
}

/** JavaScript for code-mode models, such as `await tools.exec_command({ cmd: 'ls' })`. */
export function codeMode(input: string): Step {
  return { item: { type: 'custom_tool_call', name: 'exec', input } };
}

/** Such as `{ network: { enabled: true }, file_system: { write: [dir] } }`. Needs the feature `request_permissions_tool`. */
export function requestPermissions(permissions: object): Step {
  return call('request_permissions', { permissions, reason: 'stub asks for more' });
}

/** The question's id is 'q1'. Outside plan mode, it needs the feature `default_mode_request_user_input`. */
export function requestUserInput(question: string, labels = ['Yes', 'No']): Step {
  const options = labels.map((label) => ({ label, description: label }));
  return call('request_user_input', { questions: [{ id: 'q1', header: 'Question', question, options }] });
}

/** A plan, as the model proposes one in plan mode. Codex makes it a `plan` item. */
export function plan(markdown: string | string[]): Step {
  return text(['<proposed_plan>\n', ...[markdown].flat(), '\n</proposed_plan>']);
}

/** Starts a sub-agent. Its requests take their replies from the stub's `subAgents` script. */
export function spawnAgent(message: string): Step {
  return call('spawn_agent', { message }, 'multi_agent_v1');
}

/** A reply that waits until the latest sub-agent that `spawnAgent` has started is finished. */
export function waitForAgent(): (request: ModelRequest) => Step {
  return ({ body }) => {
    const outputs = body.input.map(({ output }) => (typeof output === 'string' ? output : '')).join();
    const targets = [...outputs.matchAll(/"agent_id":"([^"]+)"/g)].map(([, id]) => id).slice(-1);
    return call('wait_agent', { targets, timeout_ms: 30_000 }, 'multi_agent_v1');
  };
}

/** The verdict in 'approve-for-me'. Codex's reviewer takes its reply from the same script. */
export function review(outcome: 'allow' | 'deny', rationale = 'stub verdict'): Step {
  return text(JSON.stringify({ outcome, rationale }));
}

/** Token counts for this reply. The default is 10 in and 5 out. */
export function usage(counts: TokenCounts): Step {
  return { usage: counts };
}

/** Holds the reply open for some milliseconds, until a promise settles, or by default until Codex hangs up. */
export function pause(until: number | Promise<unknown> = 2 ** 31 - 1): Step {
  return { pause: until };
}

/** Fails the request. It must be the first step of its reply. */
export function httpError(status: number, message = 'stub error'): Step {
  return { status, message };
}
