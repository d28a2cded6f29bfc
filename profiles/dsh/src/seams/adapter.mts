import {
  type ContentBlock,
  type GenerateOptions,
  CallId,
  LlmAdapter,
  LlmError,
  type LlmResolvedModelInfo,
  ReasoningEffortId,
  type StreamChunk,
} from '@deepseek-ai/dsh-llm';
import { type CodexHost, CodexHostError } from 'codex-host';
import type { Model } from 'codex-host/protocol';
import { DEFAULT_MODEL, PROVIDER, TurnFailure, complain } from '../names.mjs';
import type { Output } from '../stepped-turn.mjs';

const CATALOG_MS = 10 * 60_000;
const DEFAULT: LlmResolvedModelInfo = {
  provider: PROVIDER,
  id: DEFAULT_MODEL,
  name: 'Codex default',
  inputModalities: ['text', 'image'],
};

/** DSH's stock loop calls this once for each step. */
export function adapter(host: () => CodexHost, step: (options: GenerateOptions) => AsyncIterable<Output>): LlmAdapter {
  // Every page load lists the models, and should not start Codex each time.
  let catalog: { models: Promise<LlmResolvedModelInfo[]>; expires: number } | undefined;
  async function readCatalog() {
    try {
      return [DEFAULT, ...(await host().models()).map(infoOf)];
    } catch (error) {
      complain(`Could not list Codex's models: ${(error as Error).message}`);
      setTimeout(() => (catalog = undefined), 5000).unref();
      return [DEFAULT];
    }
  }

  return new (class extends LlmAdapter {
    override providerInfo(id: string) {
      return { id, name: 'Codex' };
    }

    override listModels() {
      if (!catalog || catalog.expires < Date.now())
        catalog = { models: readCatalog(), expires: Date.now() + CATALOG_MS };
      return catalog.models;
    }

    override async resolveModel(_: string, id: string) {
      if (id === DEFAULT_MODEL) return DEFAULT;
      return (await this.listModels()).find((model) => model.id === id) ?? { ...DEFAULT, id, name: id };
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

function infoOf(model: Model): LlmResolvedModelInfo {
  const efforts = model.supportedReasoningEfforts.map(({ reasoningEffort, description }) => ({
    id: ReasoningEffortId(reasoningEffort),
    name: reasoningEffort,
    description,
  }));
  return {
    provider: PROVIDER,
    id: model.model,
    name: model.displayName,
    description: model.description,
    inputModalities: model.inputModalities.filter((modality) => modality === 'text' || modality === 'image'),
    ...(efforts.length > 0 && {
      reasoning: { efforts, defaultEffort: efforts.find(({ id }) => id === model.defaultReasoningEffort)?.id },
    }),
  };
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
        block: { type: 'tool-call', id: CallId(id), name, arguments: JSON.stringify(args) },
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
    'Codex has no ChatGPT login. Run `npx @openai/codex login` in a terminal, then send the message again. ' +
    "To use an API key or another provider, set requireLogin: false in the codex row's configuration.";
  return new LlmError(error.code === 'LOGIN_REQUIRED' ? howToLogIn : error.message, `CODEX_${error.code}`);
}
