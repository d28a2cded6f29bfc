// `codex-host/dsh`. An older DSH stops if a row fails to load, so each row checks the version before it imports the rest.
import type { Context } from '@deepseek-ai/cordis';
import type { RuntimeConfig } from '../host-config.mjs';
import { complain } from '../names.mjs';
import { isDoubled, versionProblem } from '../seams/composition.mjs';

export { createDshOneShotCompatibilityBackend } from '../approval-service.mjs';

export const inject = ['loader'];

export async function apply(ctx: Context, config: RuntimeConfig | null = {}): Promise<void> {
  if (isDoubled(ctx)) return;
  const problem = versionProblem();
  if (problem) return complain(`${problem} Codex sessions are off; other sessions work as usual.`);
  await ctx.plugin(await import('../seams/runtime.mjs'), config ?? {});
}
