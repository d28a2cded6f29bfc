// How Codex's items appear as DSH tool calls. A mirror runs nothing; it shows what Codex did.
import type { PendingApproval } from 'codex-host';
import type { ThreadItem } from 'codex-host/protocol';
import { diffsOf } from './diffs.mjs';
import { effectOfChange } from './effects.mjs';
import { CALL_PREFIX, type FileDiff } from './shared.mjs';

/** The first three get DSH's own kinds of row. */
export const MIRROR_TOOLS = ['bash', 'edit', 'web_search', 'codex_tool'] as const;

export interface MirrorCall {
  id: string;
  name: (typeof MIRROR_TOOLS)[number];
  arguments: Record<string, unknown>;
}

export interface MirrorResult {
  output: string;
  exitCode?: number;
  diffs?: FileDiff[];
  isError?: true;
  /** The turn was stopped or lost before the item ended. */
  endsTurn?: true;
}

export const callIdOf = (itemId: string) => CALL_PREFIX + itemId;
/** The prompt for an MCP tool names no item. */
export const itemIdOf = ({ id, params }: PendingApproval) => String(Reflect.get(params, 'itemId') ?? id);

export function callOf(item: ThreadItem): MirrorCall | undefined {
  const call = (name: MirrorCall['name'], args: MirrorCall['arguments']) => ({
    id: callIdOf(item.id),
    name,
    arguments: args,
  });
  switch (item.type) {
    case 'commandExecution':
      return call('bash', { command: item.command, description: shortCommandOf(item), workdir: item.cwd });
    case 'fileChange': {
      // DSH's row reads one change from the arguments, and all of them from the result.
      const [first] = item.changes.slice(0, 1).flatMap(diffsOf);
      return call('edit', {
        file_path: first?.path ?? '',
        old_string: first?.oldText ?? '',
        new_string: first?.newText ?? '',
        files: item.changes.map(effectOfChange),
      });
    }
    case 'webSearch':
      return call('web_search', { queries: [item.query] });
    case 'mcpToolCall':
      return call('codex_tool', { tool: `${item.server}: ${item.tool}`, input: item.arguments });
    case 'collabAgentToolCall':
      return call('codex_tool', { tool: item.tool, input: item.prompt });
    case 'subAgentActivity':
      // A sub-agent's end is no call of its parent's, and may come in the middle of the answer.
      return item.kind === 'completed'
        ? undefined
        : call('codex_tool', { tool: `sub-agent ${item.kind}: ${item.agentPath}`, input: item.agentPath });
    case 'imageView':
      return call('codex_tool', { tool: 'view image', input: item.path });
    default:
      return undefined;
  }
}

export function resultOf(item: ThreadItem): MirrorResult {
  const status = 'status' in item ? item.status : 'completed';
  if (status === 'declined') return { output: 'Declined. It did not run.', isError: true };
  switch (item.type) {
    case 'commandExecution':
      if (item.exitCode === null)
        return { output: item.aggregatedOutput || 'It failed, or was stopped.', isError: true };
      return { output: item.aggregatedOutput ?? '', exitCode: item.exitCode };
    case 'mcpToolCall': {
      const parts = (item.result?.content ?? []).map((part) =>
        String(Reflect.get(Object(part), 'text') ?? '[not text]'),
      );
      return { output: item.error?.message ?? parts.join('\n'), ...(status === 'failed' && { isError: true }) };
    }
    case 'fileChange':
      if (status === 'failed') return { output: 'It failed.', isError: true };
      return { output: 'Done.', diffs: item.changes.flatMap(diffsOf) };
    case 'webSearch':
      return { output: `Searched for: ${item.query}` };
    default:
      return status === 'failed' ? { output: 'It failed.', isError: true } : { output: 'Done.' };
  }
}

/** Without the shell that Codex puts around it, where Codex could tell. */
export function shortCommandOf({ command, commandActions }: Extract<ThreadItem, { type: 'commandExecution' }>): string {
  const [only, ...more] = commandActions;
  return (more.length === 0 && only?.command.trim()) || command;
}
