import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Json } from './server.js';

export const REVIEW_MODEL = 'deepseek-v4-pro';

/** A scripted DeepSeek. `calls` holds the arguments of `bash` calls to make, and `verdicts` the reviewer's replies. */
export async function startStockModel() {
  const model = { calls: [] as object[], verdicts: [] as string[], steps: [] as Json[], reviews: [] as Json[] };
  const server = createServer(async (request, response) => {
    const body: Json = await json(request);
    const isReview = JSON.stringify(body.messages[0]).includes('user_authorization');
    if (isReview) model.reviews.push(body);
    else if (body.tools) model.steps.push(body);
    const args = body.tools && model.calls.shift();
    const bash = {
      index: 0,
      id: `call-${model.steps.length}`,
      type: 'function',
      function: { name: 'bash', arguments: JSON.stringify({ description: 'A step', ...args }) },
    };
    const delta = args
      ? { tool_calls: [bash] }
      : { content: isReview ? (model.verdicts.shift() ?? 'no verdict') : 'stock answer' };
    const chunks = [
      { choices: [{ index: 0, delta }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: args ? 'tool_calls' : 'stop' }],
        usage: { prompt_tokens: 5, completion_tokens: 3 },
      },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(
      [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    ...model,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close().closeAllConnections(),
  };
}
