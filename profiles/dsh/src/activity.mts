// What a session's thread is doing that DSH's log cannot hold: the output of running commands, and its sub-agents.
import type { CodexNotification } from 'codex-host';
import type { ThreadItem } from 'codex-host/protocol';
import { callIdOf, shortCommandOf } from './mirrors.mjs';
import type { LiveCommand, Status, SubAgent } from './shared.mjs';

const MAX_COMMANDS = 32;
const MAX_OUTPUT = 8192;
const MAX_SUB_AGENTS = 64;
const MAX_TEXT = 300;

export class Activity {
  readonly #commands = new Map<string, LiveCommand>();
  readonly #subAgents = new Map<string, SubAgent>();
  readonly #isAwaited: (callId: string) => boolean;
  readonly #onChange: () => void;

  /** `isAwaited` tells whether DSH is still waiting for a call's result, and so will show the output itself. */
  constructor(isAwaited: (callId: string) => boolean, onChange: () => void) {
    this.#isAwaited = isAwaited;
    this.#onChange = onChange;
  }

  read(): Pick<Status, 'commands' | 'subAgents'> {
    return { commands: Object.fromEntries(this.#commands), subAgents: Object.fromEntries(this.#subAgents) };
  }

  notice(notification: CodexNotification, rootThreadId: string): void {
    const threadId: string | undefined = Reflect.get(notification.params, 'threadId');
    if (!threadId) return;
    const hasNamed =
      notification.method === 'item/completed' && this.#nameSubAgents(notification.params.item, rootThreadId);
    const hasChanged =
      threadId === rootThreadId ? this.#noticeOwn(notification) : this.#noticeSubAgent(threadId, notification);
    if (hasNamed || hasChanged) this.#onChange();
  }

  /** When the thread leaves its server, Codex reports no end for what was running. */
  endAll(): void {
    for (const command of this.#commands.values()) command.exitCode ??= null;
    for (const agent of this.#subAgents.values()) if (agent.status === 'running') agent.status = 'interrupted';
    this.#onChange();
  }

  #noticeOwn({ method, params }: CodexNotification): boolean {
    switch (method) {
      case 'turn/started':
        for (const [id, { status }] of this.#subAgents) if (status !== 'running') this.#subAgents.delete(id);
        return true;
      case 'item/started':
        if (params.item.type !== 'commandExecution') return false;
        this.#commands.set(callIdOf(params.item.id), { command: cut(shortCommandOf(params.item)), output: '' });
        dropOldest(this.#commands, MAX_COMMANDS, ({ exitCode }) => exitCode !== undefined);
        return true;
      case 'item/commandExecution/outputDelta': {
        const command = this.#commands.get(callIdOf(params.itemId));
        if (command) command.output = endOf(command.output + params.delta);
        return true;
      }
      case 'item/completed': {
        const { item } = params;
        const command = this.#commands.get(callIdOf(item.id));
        if (!command || item.type !== 'commandExecution') return false;
        if (this.#isAwaited(callIdOf(item.id))) this.#commands.delete(callIdOf(item.id));
        // Codex streams nothing of what a command prints in its first instants, but has it here.
        else
          Object.assign(command, { exitCode: item.exitCode, output: endOf(item.aggregatedOutput ?? command.output) });
        return true;
      }
      case 'thread/closed':
        this.endAll();
        return false;
      default:
        return false;
    }
  }

  #noticeSubAgent(threadId: string, { method, params }: CodexNotification): boolean {
    switch (method) {
      case 'turn/started':
        Object.assign(this.#subAgent(threadId), { status: 'running', latest: undefined });
        return true;
      case 'item/started':
      case 'item/completed': {
        const agent = this.#subAgents.get(threadId);
        const latest = doingOf(params.item);
        if (agent && latest) agent.latest = { kind: latest.kind, text: cut(latest.text) };
        return true;
      }
      case 'turn/completed': {
        const { status, error } = params.turn;
        const agent = this.#subAgent(threadId);
        agent.status = status === 'inProgress' ? 'running' : status;
        if (error) agent.latest = { kind: 'message', text: cut(error.message) };
        return true;
      }
      case 'thread/closed': {
        const agent = this.#subAgents.get(threadId);
        if (agent?.status === 'running') agent.status = 'interrupted';
        return true;
      }
      default:
        return false;
    }
  }

  /** The item that names a sub-agent may come before or after its first turn begins. */
  #nameSubAgents(item: ThreadItem, rootThreadId: string): boolean {
    const name = (threadId: string, title: string) => {
      if (threadId !== rootThreadId) this.#subAgent(threadId).title ||= cut(title);
    };
    if (item.type === 'subAgentActivity') name(item.agentThreadId, item.agentPath.replace(/^\/[^/]+\//, ''));
    else if (item.type === 'collabAgentToolCall' && item.prompt)
      for (const id of item.receiverThreadIds) name(id, item.prompt);
    else return false;
    return true;
  }

  #subAgent(threadId: string): SubAgent {
    // One that is only named is not at work until its turn begins.
    const agent = this.#subAgents.get(threadId) ?? { title: '', status: 'completed' };
    this.#subAgents.set(threadId, agent);
    dropOldest(this.#subAgents, MAX_SUB_AGENTS, ({ status }) => status !== 'running');
    return agent;
  }
}

function doingOf(item: ThreadItem): SubAgent['latest'] {
  switch (item.type) {
    case 'commandExecution':
      return { kind: item.status === 'declined' ? 'declined' : 'command', text: shortCommandOf(item) };
    case 'fileChange':
      return {
        kind: item.status === 'declined' ? 'declined' : 'edit',
        text: item.changes.map(({ path }) => path).join(', '),
      };
    case 'webSearch':
      return { kind: 'search', text: item.query };
    case 'mcpToolCall':
      return { kind: 'tool', text: `${item.server}: ${item.tool}` };
    case 'reasoning':
      return { kind: 'thinking', text: item.summary.join(' ') };
    case 'agentMessage':
      return { kind: 'message', text: item.text };
    default:
      return undefined;
  }
}

/** One that is over goes first. */
function dropOldest<Value>(map: Map<string, Value>, limit: number, isOver: (value: Value) => boolean): void {
  if (map.size <= limit) return;
  const entries = [...map];
  const [key] = entries.find(([, value]) => isOver(value)) ?? entries[0] ?? [''];
  map.delete(key);
}

const cut = (text: string) => (text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).toWellFormed()}…` : text);

/** From the start of a line, unless one line fills it. */
function endOf(output: string): string {
  return output.length > MAX_OUTPUT ? output.slice(-MAX_OUTPUT).replace(/^.*\n(?=.)/, '') : output;
}
