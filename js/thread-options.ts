import { type Handlers, chainOf } from './prompts.js';
import { check, checkObject } from './errors.js';
import type { DynamicToolCallParams } from './protocol.js';
import type { ThreadOptions } from './types/threads.js';

/** The functions stay here; the data goes to the core. */
export function splitThreadOptions(given: ThreadOptions): { handlers: Handlers; options: object } {
  checkObject(given, 'options');
  const { onApproval, onQuestion, onElicitation, tools = [], ...plain } = given;
  for (const [name, handler] of Object.entries({ onQuestion, onElicitation })) {
    check(handler === undefined || handler === 'defer' || typeof handler === 'function', name, "a function or 'defer'");
  }
  const areTools = Array.isArray(tools) && tools.every((tool) => typeof tool?.call === 'function');
  check(areTools, 'tools', 'an array of { name, description, inputSchema, call }');
  const byName = new Map(tools.map((tool) => [tool.name, tool]));

  const handlers: Handlers = {
    approval: chainOf(onApproval),
    question: onQuestion,
    elicitation: onElicitation,
    async tool(params: DynamicToolCallParams, signal) {
      const tool = byName.get(params.tool);
      if (!tool) throw new Error(`The tool ${params.tool} is no longer available.`);
      return (await tool.call(params.arguments, { threadId: params.threadId, signal })) ?? '';
    },
  };
  const declarations = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return { handlers, options: { ...plain, tools: declarations } };
}
