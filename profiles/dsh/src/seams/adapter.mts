import { type ContentBlock, type GenerateOptions, LlmAdapter, LlmError, type StreamChunk } from '@deepseek-ai/dsh-llm';
import { CodexHostError } from 'codex-host';
import { TurnFailure } from '../names.mjs';
import type { Output } from '../stepped-turn.mjs';
import type { Catalog } from './catalog.mjs';

/** DSH's stock loop calls this once for each step. */
export function adapter(catalog: Catalog, step: (options: GenerateOptions) => AsyncIterable<Output>): LlmAdapter {
  return new (class extends LlmAdapter {
    override providerInfo(id: string) {
      return { id, name: 'Codex' };
    }

    override listModels() {
      return catalog.list();
    }

    override resolveModel(_: string, id: string) {
      return catalog.resolve(id);
    }

    override async *stream(options: GenerateOptions): AsyncGenerator<StreamChunk> {
      try {
        yield* chunksOf(step(options));
      } catch (error) {
        throw asLlmError(error);
      }
    }
  })();
}

async function* chunksOf(outputs: AsyncIterable<Output>): AsyncGenerator<StreamChunk> {
  let index = -1;
  let open: { itemId: string; block: Extract<ContentBlock, { text: string }> } | undefined;
  let reason: 'stop' | 'tool-calls' = 'stop';
  for await (const output of outputs) {
    if (open && !('itemId' in output && output.itemId === open.itemId)) {
      yield { type: 'block-end', index, block: open.block };
      open = undefined;
    }
    if (output.kind === 'call') {
      const { id, name, arguments: args } = output.call;
      yield { type: 'block-start', index: ++index, blockType: 'tool-call' };
      yield {
        type: 'block-end',
        index,
        block: { type: 'tool-call', id, name, arguments: JSON.stringify(args) },
      };
      reason = 'tool-calls';
    } else if (output.kind === 'usage') {
      const { uncachedInputTokens: inputTokens, totalTokens: _, ...counts } = output.usage;
      yield { type: 'usage', usage: { inputTokens, ...counts } };
    } else {
      if (!open) yield { type: 'block-start', index: ++index, blockType: output.kind };
      open ??= { itemId: output.itemId, block: { type: output.kind, text: '' } };
      open.block.text += output.text;
      yield { type: `${output.kind}-delta`, index, text: output.text };
    }
  }
  if (open) yield { type: 'block-end', index, block: open.block };
  yield { type: 'finish', reason: { kind: reason } };
}

/** With a code of our own, DSH does not retry, and so sends no prompt twice. */
function asLlmError(error: unknown): LlmError {
  if (error instanceof TurnFailure) return new LlmError(error.message, error.code);
  if (!(error instanceof CodexHostError)) return new LlmError(String(error), 'CODEX_INTERNAL');
  const howToLogIn =
    'Codex has no ChatGPT login. Sign in above the message box, or run `npx @openai/codex login` in a terminal, and send the message again. ' +
    "To use an API key or another provider, set requireLogin: false in the codex row's configuration.";
  const message = error.message.replace('Call setUpSandbox() to set it up', 'Set it up above the message box');
  return new LlmError(error.code === 'LOGIN_REQUIRED' ? howToLogIn : message, `CODEX_${error.code}`);
}
