// DSH saves each pick of a model as the default of new sessions, and a stock session cannot run on one of Codex's.
import type { Context } from '@deepseek-ai/cordis';
import type { ModelSelection } from '@deepseek-ai/dsh-llm';
import { complain, messageOf } from '../names.mjs';
import { PROVIDER } from '../shared.mjs';
import { guardConfig } from './config-guard.mjs';

export function keepStockDefault(ctx: Context): void {
  // Refused before it is saved, the default is never wrong, even for a moment or after a crash.
  guardConfig<ModelSelection>(ctx, '@deepseek-ai/dsh-agent-default-model', ({ provider }) =>
    provider === PROVIDER ? "Codex's models work in Codex sessions only, so none can be the default." : undefined,
  );

  // The default may have been written while this row was not running, or by a DSH that skips that check.
  let previous: ModelSelection | undefined;
  async function undo(): Promise<void> {
    const current = ctx.agentDefaultModel.currentSelection();
    if (current.provider !== PROVIDER) return void (previous = current);
    const stock = previous ?? (await firstStockModel(ctx));
    if (stock) await ctx.agentDefaultModel.saveSelection(stock);
  }
  const check = () =>
    void undo().catch((error) => complain(`Could not restore the default model: ${messageOf(error)}`));
  ctx.on('settings/document-updated', check);
  ctx.effect(() => ctx.get('appReady')?.onReady(check) ?? (() => {}));
}

async function firstStockModel(ctx: Context): Promise<ModelSelection | undefined> {
  for (const { id: provider } of ctx.llm.listProviders().filter(({ id }) => id !== PROVIDER)) {
    const [first] = await ctx.llm.listModels(provider).catch(() => []);
    if (first) return { provider, model: first.id };
  }
  return undefined;
}
