// What the Bundle needs to know of a session's log. DSH folds it, and keeps it up to date.
import type { Context } from '@deepseek-ai/cordis';
import type { ModelSelection } from '@deepseek-ai/dsh-llm';
import type { Session, SessionEvent } from '@deepseek-ai/dsh-session';
import { ALL_MODES, type Knobs, isTagged, modeOf } from '../modes.mjs';
import { DEFAULT_MODEL, PRESET } from '../names.mjs';
import { MODE_PROJECTION, PROVIDER } from '../shared.mjs';

/** The `point` of the hook events that record a session's thread. */
export const BINDING_POINT = 'codex/turn';
/** DSH caches the state on disk. Raise this whenever the state or the fold changes. */
const STATE_VERSION = 1;

export interface SessionState extends Knobs {
  isCodex: boolean;
  /** The latest permission preset that was one of DSH's own. */
  stockPreset: string | null;
  /** The first permission preset is only the user's default. */
  wasPresetChosen: boolean;
  isPlanMode: boolean;
  openTurn: number | null;
  storedBinding: string | null;
  hasModelHistory: boolean;
  /** The latest model of each kind that was picked or used. */
  codexModel: ModelSelection | null;
  stockModel: ModelSelection | null;
  isOnCodexModel: boolean;
  hasUsedNamedModel: boolean;
  /** How many events a fork has copied from its source. */
  inheritedEvents: number;
  /** The ids of the messages that the source queued after the last turn that was copied. */
  sourcesMessages: string[];
}

export async function registerSessionState(ctx: Context): Promise<void> {
  const anything = { parse: (value: unknown) => value };
  await ctx.sessionProjections.register<SessionState>({
    key: MODE_PROJECTION,
    stateVersion: STATE_VERSION,
    stateSchema: anything,
    init: ({ agentPreset }, inheritedEvents) => ({
      isCodex: agentPreset === PRESET,
      preset: null,
      sandbox: null,
      approval: null,
      stockPreset: null,
      wasPresetChosen: false,
      isPlanMode: false,
      openTurn: null,
      storedBinding: null,
      hasModelHistory: false,
      codexModel: null,
      stockModel: null,
      isOnCodexModel: false,
      hasUsedNamedModel: false,
      inheritedEvents,
      sourcesMessages: [],
    }),
    apply(state, event) {
      const change = changeOf(state, event);
      return change ? { ...state, ...change } : state;
    },
    wire: { viewSchema: anything, view: (state) => (state.isCodex ? modeOf(state, ALL_MODES) : null) },
  });
}

export function stateOf(ctx: Context, session: Session): SessionState {
  return ctx.sessionProjections.stateOf(session, MODE_PROJECTION);
}

function changeOf(state: SessionState, { type, data, seq }: SessionEvent): Partial<SessionState> | undefined {
  switch (type) {
    case 'agent-preset/selected':
      return { isCodex: data.agentPreset === PRESET };
    case 'permission/preset':
      return {
        preset: data.preset,
        stockPreset: isTagged(data.preset) ? state.stockPreset : data.preset,
        wasPresetChosen: state.preset !== null,
      };
    case 'sandbox/mode':
      return { sandbox: data.mode };
    case 'approval/policy':
      return { approval: data.policy };
    case 'plan/mode':
      return { isPlanMode: data.active };
    case 'turn/start':
      return { openTurn: data.turn, ...(seq < state.inheritedEvents && { sourcesMessages: [] }) };
    case 'agent/inbox/spliced':
      return seq < state.inheritedEvents && state.openTurn === null
        ? { sourcesMessages: [...state.sourcesMessages, ...data.inserted.map(({ id }) => id)] }
        : undefined;
    case 'turn/end':
      return { openTurn: null };
    case 'hook/invoked':
      return data.point === BINDING_POINT ? { storedBinding: data.handlerId } : undefined;
    case 'assistant/message':
      return !state.hasModelHistory && data.message.content.length > 0 ? { hasModelHistory: true } : undefined;
    case 'model/selection':
      return modelChange(data);
    case 'request/header': {
      const { config } = data.header;
      const isNamed = config.provider === PROVIDER && config.model !== DEFAULT_MODEL;
      return { ...modelChange(config), hasUsedNamedModel: state.hasUsedNamedModel || isNamed };
    }
    default:
      return undefined;
  }
}

function modelChange({ provider, model, reasoningEffort }: ModelSelection): Partial<SessionState> {
  const selection = { provider, model, ...(reasoningEffort && { reasoningEffort }) };
  return provider === PROVIDER
    ? { isOnCodexModel: true, codexModel: selection }
    : { isOnCodexModel: false, stockModel: selection };
}
