import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Json } from './connection.js';

export const REVIEWER = { provider: 'deepseek-official', model: 'deepseek-v4-pro' };

const choice = { index: 0, delta: { content: 'stock answer' }, finish_reason: 'stop' };
/** An older DSH speaks Chat Completions, and is only ever given this. */
const OLDER_ANSWER = `data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`;

/**
 * A scripted DeepSeek, which speaks the Messages API. Each entry of `calls` has the arguments of one step's `bash`
 * calls, and `verdicts` has the reviewer's replies.
 */
export async function startStockModel() {
  const model = {
    calls: [] as (object | object[])[],
    verdicts: [] as (string | Promise<string>)[],
    steps: [] as Json[],
    reviews: [] as Json[],
  };

  async function blocksFor(body: Json): Promise<Json[]> {
    if (JSON.stringify(body.system ?? '').includes('user_authorization')) {
      model.reviews.push(body);
      return [{ type: 'text', text: (await model.verdicts.shift()) ?? 'no verdict' }];
    }
    if (body.tools) model.steps.push(body);
    const calls: object[] = [(body.tools && model.calls.shift()) || []].flat();
    if (calls.length === 0) return [{ type: 'text', text: 'stock answer' }];
    return calls.map((args, index) => ({
      type: 'tool_use',
      id: `call-${model.steps.length}-${index}`,
      name: 'bash',
      input: { description: 'A step', ...args },
    }));
  }

  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const events = eventsOf(await blocksFor(await json(request)));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (request.url?.endsWith('/chat/completions')) return void response.end(OLDER_ANSWER);
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    ...model,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close().closeAllConnections(),
  };
}

function eventsOf(blocks: Json[]): Json[] {
  const streamed = blocks.flatMap(({ text, input, ...block }, index) => [
    { type: 'content_block_start', index, content_block: input ? { ...block, input: {} } : { ...block, text: '' } },
    {
      type: 'content_block_delta',
      index,
      delta: input ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text },
    },
    { type: 'content_block_stop', index },
  ]);
  return [
    { type: 'message_start', message: { usage: { input_tokens: 5, output_tokens: 0 } } },
    ...streamed,
    {
      type: 'message_delta',
      delta: { stop_reason: blocks[0].input ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 3 },
    },
    { type: 'message_stop' },
  ];
}
