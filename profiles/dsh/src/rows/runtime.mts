// `codex-host/dsh`. A row that fails to load stops all of DSH, so no row imports DSH before it knows the version.
import type { Context } from '@deepseek-ai/cordis';
import type { RuntimeConfig } from '../host-config.mjs';
import { ROWS, SESSIONS_OFF, complain } from '../names.mjs';
import {
  compositionProblem,
  isFirstOfItsKind,
  isMounted,
  mountStockRows,
  versionProblem,
} from '../seams/composition.mjs';

export { createDshOneShotCompatibilityBackend } from '../approval-service.mjs';

export const inject = ['loader'];

export async function apply(ctx: Context, config: RuntimeConfig | null = {}): Promise<void> {
  if (!isFirstOfItsKind(ctx)) return;
  if (!isMounted(ctx, ROWS.stockRows)) await mountStockRows(ctx);
  const problem = versionProblem() ?? compositionProblem(ctx);
  if (problem) return complain(`${problem} ${SESSIONS_OFF}`);
  await ctx.plugin(await import('../seams/runtime.mjs'), config ?? {});
}
