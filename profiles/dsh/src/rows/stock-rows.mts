// Stands in for the three stock rows that the Bundle disables.
import type { Context } from '@deepseek-ai/cordis';
import { ROWS, SESSIONS_OFF, complain } from '../names.mjs';
import {
  compositionProblem,
  isFirstOfItsKind,
  isMounted,
  mountStockRows,
  versionProblem,
} from '../seams/composition.mjs';

export const inject = ['loader'];

export async function apply(ctx: Context): Promise<void> {
  if (!isFirstOfItsKind(ctx)) return;
  if (!isMounted(ctx, ROWS.runtime)) complain(`${compositionProblem(ctx)} ${SESSIONS_OFF}`);
  await mountStockRows(ctx, versionProblem() ? undefined : (await import('../seams/subclasses.mjs')).subclasses(ctx));
}
