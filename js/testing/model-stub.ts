import { once } from 'node:events';
import { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.js';
import { type Step, type TokenCounts, httpError } from './steps.js';

export interface ModelRequest {
  method: string | undefined;
  path: string | undefined;
  headers: IncomingHttpHeaders;
  /** What Codex sent to the Responses API. */
  body: { model: string; input: Record<string, unknown>[]; [field: string]: unknown };
}

/** Each model request takes one reply. Codex asks again after a tool call, so a turn with one call takes two. */
export type Reply = Step | Step[] | ((request: ModelRequest) => Step | Step[] | Promise<Step | Step[]>);

export interface ModelStub extends AsyncDisposable {
  url: string;
  /** Every model request so far. */
  requests: ModelRequest[];
  push(...replies: Reply[]): void;
  close(): Promise<void>;
}

export interface ModelStubOptions {
  /** Answers once a script is used up. By default that fails the turn. */
  fallback?: Reply;
  /** A script of their own for sub-agents, which run beside their parent. Without it they share the parent's. */
  subAgents?: Reply[];
  /** Sees each reply before it is sent, and returns the steps to send. */
  intercept?(steps: Step[], request: ModelRequest): Step[];
}

/** Listens on loopback. */
export async function startModelStub(
  script: Reply[] = [],
  { fallback = httpError(400, 'model stub: script exhausted'), subAgents, intercept }: ModelStubOptions = {},
): Promise<ModelStub> {
  const replies = [...script];
  const subAgentReplies = subAgents ? [...subAgents] : replies;
  const requests: ModelRequest[] = [];
  let serial = 0;

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url: path, headers } = incoming;
    if (method !== 'POST' || path !== '/v1/responses') return fail(response, 404, 'model stub: unknown endpoint');
    const request = { method, path, headers, body: (await json(incoming)) as ModelRequest['body'] };
    requests.push(request);
    const reply = (headers['x-openai-subagent'] === 'collab_spawn' ? subAgentReplies : replies).shift() ?? fallback;
    const scripted = [typeof reply === 'function' ? await reply(request) : reply].flat();
    const steps = intercept?.(scripted, request) ?? scripted;
    if (steps[0] && 'status' in steps[0]) return fail(response, steps[0].status, steps[0].message);
    await stream(response, steps, (prefix) => `${prefix}_${++serial}`);
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else fail(response, 400, `model stub: ${messageOf(error)}`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () =>
    new Promise<void>((resolve) => {
      server.close(() => resolve());
      server.closeAllConnections();
    });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    push: (...more) => void replies.push(...more),
    close,
    [Symbol.asyncDispose]: close,
  };
}

function fail(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify({ error: { message } }));
}

async function stream(response: ServerResponse, steps: Step[], nextId: (prefix: string) => string): Promise<void> {
  const hungUp = new AbortController();
  response.on('close', () => hungUp.abort());
  const wait = (ms: number) => sleep(ms, undefined, { signal: hungUp.signal });
  const emit = (type: string, fields: object) =>
    response.write(`event: response.${type}\ndata: ${JSON.stringify({ type: `response.${type}`, ...fields })}\n\n`);

  const id = nextId('resp');
  let counts: TokenCounts = {};
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  emit('created', { response: { id } });
  for (const step of steps) {
    if ('usage' in step) {
      counts = step.usage;
    } else if ('pause' in step) {
      await (typeof step.pause === 'number' ? wait(step.pause) : step.pause);
    } else if ('item' in step) {
      emit('output_item.done', { item: { call_id: nextId('call'), ...step.item } });
    } else if ('reasoning' in step) {
      const item = { type: 'reasoning', id: nextId('rs'), summary: [] };
      const part = { item_id: item.id, summary_index: 0 };
      emit('output_item.added', { item });
      emit('reasoning_summary_part.added', part);
      for (const delta of step.reasoning) emit('reasoning_summary_text.delta', { ...part, delta });
      emit('output_item.done', {
        item: { ...item, summary: [{ type: 'summary_text', text: step.reasoning.join('') }] },
      });
    } else if ('text' in step) {
      const item = { type: 'message', id: nextId('msg'), role: 'assistant', phase: step.phase, content: [] };
      emit('output_item.added', { item });
      for (const delta of step.text) {
        emit('output_text.delta', { item_id: item.id, delta });
        if (step.gapMs) await wait(step.gapMs);
      }
      emit('output_item.done', { item: { ...item, content: [{ type: 'output_text', text: step.text.join('') }] } });
    }
  }
  emit('completed', { response: { id, usage: usageOf(counts) } });
  response.end();
}

function usageOf({ input = 10, cached = 0, cacheWrite = 0, output = 5, reasoning = 0 }: TokenCounts): object {
  return {
    input_tokens: input,
    input_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite },
    output_tokens: output,
    output_tokens_details: { reasoning_tokens: reasoning },
    total_tokens: input + output,
  };
}
