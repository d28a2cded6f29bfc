// Reads and writes a Codex session's mode in its log.
import type { Context } from '@deepseek-ai/cordis';
import { setSandboxMode } from '@deepseek-ai/dsh-sandbox-policy';
import type { Session } from '@deepseek-ai/dsh-session';
import { setApprovalPolicy } from '@deepseek-ai/dsh-user-approval';
import { ASK, MODES, fits, isTagged, modeOf, modeOnEntry, tagged } from '../modes.mjs';
import type { SessionMode } from '../shared.mjs';
import { stateOf } from './session-state.mjs';

/** DSH's `/permission` popup offers its own presets in every session. A read-only Codex session runs no turn. */
export type Choice = SessionMode | 'read-only';

export function choiceOf(name: string, offered: SessionMode[]): Choice {
  if (name === 'read-only') return name;
  const mode = offered.find((candidate) => candidate === (name === 'workspace-write' ? ASK : name));
  if (!mode) throw new Error(`A Codex session has no mode "${name}". Choose one of: ${offered.join(', ')}.`);
  return mode;
}

/** `custom` leaves DSH's sandbox mode and approval policy as they are. */
export function recordMode(session: Session, choice: Choice | 'custom'): void {
  session.append('permission/preset', { preset: tagged(choice === 'read-only' ? 'custom' : choice) });
  if (choice === 'custom') return;
  const { sandbox, approval } = choice === 'read-only' ? { sandbox: choice, approval: 'ask' } : MODES[choice];
  setSandboxMode(session, sandbox);
  setApprovalPolicy(session, approval);
}

/** The one place where a mode comes from. A session that has just come to Codex, or was given one of DSH's presets, gets a mode first. */
export function settleMode(ctx: Context, session: Session, offered: SessionMode[]): SessionMode | 'custom' {
  const state = stateOf(ctx, session);
  // Codex is not told of DSH's plan mode, and would write while DSH shows that it only plans.
  if (state.isPlanMode) session.append('plan/mode', { active: false });
  if (!isTagged(state.preset)) recordMode(session, modeOnEntry(state, state.wasPresetChosen, offered));
  return modeOf(stateOf(ctx, session), offered);
}

/** For a session that has left Codex. The earlier choice comes back if it still fits, or strict review would be lost. */
export function restoreStockPreset(ctx: Context, session: Session): void {
  const state = stateOf(ctx, session);
  const table = ctx.get('permissionPresets');
  if (!table || state.isCodex || !isTagged(state.preset)) return;
  const { stockPreset } = state;
  const stillFits = stockPreset !== null && fits(table.presets[stockPreset], state);
  session.append('permission/preset', { preset: stillFits ? stockPreset : table.current(session) });
}
