import type { Context } from '@deepseek-ai/cordis';
import { complain } from '../names.mjs';
import { isDoubled, versionProblem } from '../seams/composition.mjs';
import type { ReviewConfig } from '../seams/review/answerers.mjs';

export const inject = ['loader'];

export async function apply(ctx: Context, config: ReviewConfig | null = {}): Promise<void> {
  if (Object.keys(config ?? {}).length === 0 || isDoubled(ctx)) return;
  if (versionProblem()) return complain('Automatic review is off, so every prompt goes to the user.');
  await ctx.plugin(await import('../seams/review/plugin.mjs'), config ?? {});
}
