// Reads a recording's messages. They come from a file that anyone may have edited, so no field is sure to be there.
import type { RecordedMessage } from '../../testing/recording.js';
import { shortened } from '../output.js';
import { duration } from '../times.js';
import { OPENS_THREAD, type Span, type Story } from './story.js';

const MAX_GIST = 160;
const SLOW_MS = 1000;

/** The fields that are looked at, of whichever message has them. */
interface Params {
  threadId?: string;
  itemId?: string;
  requestId?: unknown;
  name?: string;
  status?: string;
  durationMs?: number;
  delta?: string;
  input?: { text?: string }[];
  command?: string;
  error?: { message?: string };
  turn?: { id?: string; status?: string; error?: { message?: string } };
  item?: { id?: string; type?: string; status?: string; command?: string; text?: string; exitCode?: number };
  run?: { id?: string; eventName?: string };
}

export function paramsOf({ params }: RecordedMessage): Params {
  return Object(params);
}

/** Returns the message in words. With `isWhole`, those are all of its JSON. */
export function followMessage(
  story: Story,
  message: RecordedMessage,
  at: { time: number; server?: number; isSent: boolean },
  isWhole: boolean,
): string {
  const { id, method, result, error } = message;
  const { time, isSent } = at;
  const gist = (value: unknown) =>
    (isWhole ? JSON.stringify(value) : shortened(JSON.stringify(value) ?? '', MAX_GIST)) ?? '';
  const key = `${at.server} ${id}`;
  if (method === undefined) {
    const span = story.close(isSent ? 'prompt' : 'request', key, time, error ? 'refused' : 'answered');
    const name = span?.name ?? `#${id}`;
    return `${name} ${error ? 'refused' : 'answered'}${span ? howLong(story, span, time) : ''}  ${error ? JSON.stringify(error.message) : gist(result)}`;
  }
  const params = paramsOf(message);
  const name = id === undefined ? String(method) : `${method} #${id}`;
  if (id !== undefined) story.open(isSent ? 'request' : 'prompt', key, name, time, params.threadId);
  else followNotification(story, String(method), params, at);
  const thread = typeof params.threadId === 'string' && !isWhole ? `  thread …${params.threadId.slice(-6)}` : '';
  return `${name}${thread}  ${isWhole ? gist(message.params) : essenceOf(params, gist)}`;
}

function howLong(story: Story, span: Span, time: number): string {
  const blocker = span.kind === 'request' && time - span.began > SLOW_MS && story.heldUpBy(span);
  return ` after ${duration(time - span.began)}${blocker ? `, during ${blocker}` : ''}`;
}

function followNotification(
  story: Story,
  method: string,
  params: Params,
  { time, server }: { time: number; server?: number },
): void {
  const { threadId, turn, item, run, name, status } = params;
  const within = (id: unknown) => `${threadId} ${id}`;
  switch (method) {
    case 'turn/started':
      return story.open('turn', String(turn?.id), `turn ${turn?.id}`, time, threadId);
    case 'turn/completed':
      if (turn?.status === 'failed') story.remarks.push(`Turn ${turn.id} failed: ${turn.error?.message}`);
      // Codex never reports the end of a hook that it cuts off.
      story.closeAll((span) => span.kind === 'hook' && span.threadId === threadId, time, 'cut off');
      return void story.close('turn', String(turn?.id), time, turn?.status);
    case 'item/started':
      if (item?.type !== 'commandExecution') return;
      return story.open(
        'command',
        within(item.id),
        shortened(JSON.stringify(item.command) ?? '', MAX_GIST),
        time,
        threadId,
      );
    case 'item/completed':
      return void story.close('command', within(item?.id), time, item?.status);
    case 'hook/started':
      return story.open('hook', within(run?.id), String(run?.eventName), time, threadId);
    case 'hook/completed':
      return void story.close('hook', within(run?.id), time);
    case 'mcpServer/startupStatus/updated':
      if (status === 'starting') return story.open('mcp-server', within(name), String(name), time, threadId);
      return finishMcpStart(story, story.close('mcp-server', within(name), time, status), params);
    case 'serverRequest/resolved':
      return void story.close('prompt', `${server} ${params.requestId}`, time, 'withdrawn');
  }
}

/** The news of its start may have been held back until its end. */
function finishMcpStart(story: Story, span: Span | undefined, { durationMs }: Params): void {
  if (!span?.ended || typeof durationMs !== 'number') return;
  span.began = Math.min(span.began, span.ended - durationMs);
  const isHeldUp = ({ name, ended = 0 }: Span) => OPENS_THREAD.test(name) && ended > span.began + SLOW_MS;
  const opening = story.spans.slice(-1000).findLast(isHeldUp);
  if (opening)
    story.remarks.push(`${opening.name} waited ${duration(durationMs)} for the MCP server ${span.name} to start.`);
}

/** What a reader looks for in this kind of message. */
function essenceOf(params: Params, gist: (value: unknown) => string): string {
  const { item, turn, input, command, error } = params;
  const words = (...parts: unknown[]) => parts.filter(Boolean).join(' ');
  if (item)
    return words(
      item.type,
      item.status,
      Number.isInteger(item.exitCode) && `(exit ${item.exitCode})`,
      gist(item.command || item.text || undefined),
    );
  if (turn) return words(turn.status, gist(turn.error?.message));
  if (Array.isArray(input)) return gist(input.map((part) => part?.text ?? '…').join(' '));
  const { threadId: _thread, turnId: _turn, ...rest } = params as Record<string, unknown>;
  return gist(command ?? error?.message ?? (Object.keys(rest).length > 0 ? rest : undefined));
}
