import type { Context } from '@deepseek-ai/cordis';
import { type KnobState, applyKnobEvent } from '@deepseek-ai/dsh-permission-presets';
import { setSandboxMode } from '@deepseek-ai/dsh-sandbox-policy';
import type { Session, SessionEvent } from '@deepseek-ai/dsh-session';
import { setApprovalPolicy } from '@deepseek-ai/dsh-user-approval';
import type { RuntimeConfig } from '../host-config.mjs';
import { MODES, type SessionMode, isTagged, modeOf, modeOnEntry, offeredModes, tagged } from '../modes.mjs';
import { ROWS, TurnFailure } from '../names.mjs';
import { configOf } from './composition.mjs';
import { openTurnOf } from './session-log.mjs';

export function knobsOf(events: readonly SessionEvent[]): KnobState {
  return events.reduce(applyKnobEvent, { preset: null, sandbox: null, approval: null });
}

export function offeredBy(ctx: Context): SessionMode[] {
  return offeredModes(configOf<RuntimeConfig>(ctx, ROWS.runtime).modes);
}

/** The one place where a turn's mode comes from. */
export function modeForTurn(ctx: Context, session: Session): SessionMode {
  const mode = modeOf(knobsOf(session.events), offeredBy(ctx));
  if (mode !== 'custom') return mode;
  const message = `This session's permissions are none of Codex's modes. Choose one with /permission: ${offeredBy(ctx).join(', ')}.`;
  throw new TurnFailure('CODEX_PERMISSION', message);
}

export function chooseMode(ctx: Context, session: Session, name: string): SessionMode {
  const mode = offeredBy(ctx).find((offered) => offered === name);
  if (!mode) throw new Error(`A Codex session has no mode "${name}". Choose one of: ${offeredBy(ctx).join(', ')}.`);
  if (openTurnOf(session) !== undefined)
    throw new Error('Wait for this turn to end, or stop it, before changing permissions.');
  record(session, mode);
  return mode;
}

/** Keeps the session's table in step with its agent preset. True if it had to change. */
export function alignTable(ctx: Context, session: Session, isCodex: boolean): boolean {
  const knobs = knobsOf(session.events);
  if (isCodex === isTagged(knobs)) return false;
  if (isCodex) {
    // The first such event is only the user's default.
    const wasChosenHere = session.events.filter(({ type }) => type === 'permission/preset').length > 1;
    record(session, modeOnEntry(knobs, wasChosenHere, offeredBy(ctx)));
  } else {
    // The earlier choice comes back if it still fits, as strict review would otherwise be lost.
    const names = session.events.flatMap((event) => (event.type === 'permission/preset' ? [event.data.preset] : []));
    const preset = names.findLast((name) => !isTagged({ ...knobs, preset: name })) ?? null;
    session.append('permission/preset', { preset: ctx.permissionPresets.selectFor({ ...knobs, preset }).currentValue });
  }
  return true;
}

function record(session: Session, mode: SessionMode | 'custom'): void {
  session.append('permission/preset', { preset: tagged(mode) });
  if (mode === 'custom') return;
  setSandboxMode(session, MODES[mode].sandbox);
  setApprovalPolicy(session, MODES[mode].approval);
}
