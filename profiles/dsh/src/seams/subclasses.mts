import { fileURLToPath } from 'node:url';
import type { Context } from '@deepseek-ai/cordis';
import AgentDefaultModel from '@deepseek-ai/dsh-agent-default-model';
import { AgentPresets, scanRoot } from '@deepseek-ai/dsh-agent-presets';
import { type Config, type KnobState, PermissionPresetService } from '@deepseek-ai/dsh-permission-presets';
import type { Session, SessionEvent } from '@deepseek-ai/dsh-session';
import { settingsNamespace } from '@deepseek-ai/dsh-settings';
import { MODES, isTagged, modeOf } from '../modes.mjs';
import { PROVIDER, ROWS } from '../names.mjs';
import { type Subclasses, configOf } from './composition.mjs';
import { chooseMode, knobsOf, offeredBy } from './permissions.mjs';
import { type ReviewConfig, withReviewPresets } from './review.mjs';

const presets = {
  path: fileURLToPath(new URL('../../../profiles/dsh/presets', import.meta.url)),
  trust: 'system',
} as const;

export function subclasses(ctx: Context): Subclasses {
  // The launcher overwrites this row's roots.
  class Roster extends AgentPresets {
    override async list() {
      return [...(await super.list()), ...(await scanRoot(presets))];
    }
  }

  // DSH saves each pick as the default for new sessions, which cannot use a Codex model.
  class DefaultModel extends AgentDefaultModel {
    override async saveSelection(next: Parameters<AgentDefaultModel['saveSelection']>[0]) {
      if (next.provider !== PROVIDER) await super.saveSelection(next);
    }
  }

  class Permissions extends PermissionPresetService {
    override current(events: readonly SessionEvent[]) {
      const knobs = knobsOf(events);
      return isTagged(knobs) ? modeOf(knobs, offeredBy(ctx)) : super.current(events);
    }

    override selectFor(knobs: KnobState) {
      if (!isTagged(knobs)) return super.selectFor(knobs);
      const locale = ctx.get('settings')?.get(settingsNamespace('locale')) as { preference?: string } | undefined;
      const options = offeredBy(ctx).map((value) => {
        const [name, description] = MODES[value][locale?.preference === 'zh' ? 'zh' : 'en'];
        return { value, name, description };
      });
      const currentValue = modeOf(knobs, offeredBy(ctx));
      return { currentValue, options: currentValue === 'custom' ? [...options, this.optionOf('custom')] : options };
    }

    override set(session: Session, name: string) {
      if (isTagged(knobsOf(session.events))) chooseMode(ctx, session, name);
      else super.set(session, name);
    }
  }

  return {
    'agent-presets': (config) => [Roster, config],
    'agent-default-model': (config) => [DefaultModel, config],
    permission: (config: Config) => [Permissions, withReviewPresets(config, configOf<ReviewConfig>(ctx, ROWS.review))],
  };
}
