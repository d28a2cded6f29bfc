// The two permission presets that a reviewer adds for stock sessions.
import type { Context } from '@deepseek-ai/cordis';
import { guardConfig } from '../config-guard.mjs';
import { stateOf } from '../session-state.mjs';

const PERMISSION_ROW = '@deepseek-ai/dsh-permission-presets';
const SANDBOXED = { sandbox: 'workspace-write', approval: 'ask' };
export const REVIEW_PRESETS = {
  'approve-for-me': {
    ...SANDBOXED,
    name: 'Approve for me',
    description: 'A model reviews each request to leave the sandbox.',
  },
  'strict-review': {
    ...SANDBOXED,
    name: 'Strict review',
    description: 'A model reviews every tool call before it runs.',
  },
};

/**
 * DSH has no call that adds a preset, and a patch of its row would replace the user's whole table. So they go into the
 * running service's table, for as long as this row is loaded.
 */
export function offerReviewPresets(ctx: Context): void {
  const service = ctx.permissionPresets;
  const configured = service.presets;
  const added = Object.entries(REVIEW_PRESETS).filter(([name]) => !Object.hasOwn(configured, name));
  const entries = Object.entries(configured);
  const afterSandboxed = entries.findLastIndex(([, { sandbox }]) => sandbox !== 'danger-full-access') + 1;

  function setTable(presets: typeof configured): void {
    service.presets = presets;
    ctx.emit('permission-presets/catalog-changed');
    // A page reads a session's preset again only after an event, and must not go on showing a review that is gone.
    for (const session of ctx.root.get('sessions')?.list() ?? []) {
      const preset = stateOf(ctx.root, session)?.preset;
      if (preset && Object.hasOwn(REVIEW_PRESETS, preset)) session.append('permission/preset', { preset });
    }
  }
  ctx.effect(() => {
    setTable(Object.fromEntries(entries.toSpliced(afterSandboxed, 0, ...added)));
    return () => setTable(configured);
  });

  // At DSH's next start that row would fail, since it loads before ours.
  guardConfig<{ defaultPreset: string; presets: object }>(
    ctx,
    PERMISSION_ROW,
    ({ defaultPreset = '', presets = {} }) =>
      Object.hasOwn(REVIEW_PRESETS, defaultPreset) && !Object.hasOwn(presets, defaultPreset)
        ? `To make ${defaultPreset} the default, first add it to the presets of the permission row in cordis.patch.yml.`
        : undefined,
  );
}
