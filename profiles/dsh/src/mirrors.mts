// How Codex's items appear as DSH tool calls. A mirror runs nothing; it shows what Codex did.
import type { PendingApproval } from 'codex-host';
import type { FileUpdateChange, ThreadItem } from 'codex-host/protocol';

/** The first three get DSH's own kinds of row. */
export const MIRROR_TOOLS = ['bash', 'edit', 'web_search', 'codex_tool'] as const;
const CALL_PREFIX = 'codex:';

export interface MirrorCall {
  id: string;
  name: (typeof MIRROR_TOOLS)[number];
  arguments: Record<string, unknown>;
}

export interface MirrorResult {
  output: string;
  exitCode?: number;
  isError?: true;
  /** The turn was stopped or lost before the item ended. */
  endsTurn?: true;
}

export const callIdOf = (itemId: string) => CALL_PREFIX + itemId;
export const itemIdOf = ({ params }: PendingApproval) => String(Reflect.get(params, 'itemId'));

export function callOf(item: ThreadItem): MirrorCall | undefined {
  const call = (name: MirrorCall['name'], args: MirrorCall['arguments']) => ({
    id: callIdOf(item.id),
    name,
    arguments: args,
  });
  switch (item.type) {
    case 'commandExecution': {
      const [only, ...more] = item.commandActions;
      return call('bash', {
        command: item.command,
        description: only && more.length === 0 ? only.command : item.command,
        workdir: item.cwd,
      });
    }
    case 'fileChange':
      return call('edit', { file_path: item.changes[0]?.path ?? '', diffs: item.changes.map(diffOf) });
    case 'webSearch':
      return call('web_search', { query: item.query });
    case 'mcpToolCall':
      return call('codex_tool', { tool: `${item.server}: ${item.tool}`, input: item.arguments });
    case 'collabAgentToolCall':
      return call('codex_tool', { tool: item.tool, input: item.prompt });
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
    case 'webSearch':
      return { output: `Searched for: ${item.query}` };
    default:
      return status === 'failed' ? { output: 'It failed.', isError: true } : { output: 'Done.' };
  }
}

/** DSH shows two texts side by side. Codex gives a unified diff for an update, and the whole text otherwise. */
function diffOf({ path, kind, diff }: FileUpdateChange) {
  if (kind.type === 'add') return { path, oldText: null, newText: diff };
  if (kind.type === 'delete') return { path, oldText: diff, newText: '' };
  const side = (mark: string) =>
    diff
      .split('\n')
      .filter((line) => line.startsWith(' ') || line.startsWith(mark))
      .map((line) => line.slice(1))
      .join('\n');
  return { path, oldText: side('-'), newText: side('+') };
}
