import type { Context } from '@deepseek-ai/cordis';
import { complain } from '../names.mjs';
import { isFirstOfItsKind, versionProblem } from '../seams/composition.mjs';
import type { ReviewConfig } from '../seams/review.mjs';

export const inject = ['loader'];

export async function apply(ctx: Context, config: ReviewConfig | null = {}): Promise<void> {
  if (Object.keys(config ?? {}).length === 0 || !isFirstOfItsKind(ctx)) return;
  if (versionProblem()) return complain('Automatic review is off, so every prompt goes to the user.');
  await ctx.plugin(await import('../seams/review.mjs'), config ?? {});
}
