// A Codex session's mode, read from DSH's three permission events alone.
import type { SessionMode } from './shared.mjs';

/** The values of DSH's sandbox mode and approval policy that go with each mode. */
export const MODES: Record<SessionMode, { sandbox: string; approval: string }> = {
  'ask-for-approval': { sandbox: 'workspace-write', approval: 'ask' },
  'approve-for-me': { sandbox: 'workspace-write', approval: 'ask' },
  'danger-full-access': { sandbox: 'danger-full-access', approval: 'never' },
};
export const ALL_MODES = Object.keys(MODES) as SessionMode[];
export const ASK = 'ask-for-approval';
export const FULL = 'danger-full-access';

/** The latest value of each of the three events. */
export interface Knobs {
  preset: string | null;
  sandbox: string | null;
  approval: string | null;
}

/** Keeps the names of Codex's modes apart from those of DSH's presets in the log. */
const TAG = 'codex/';

export const tagged = (mode: SessionMode | 'custom') => TAG + mode;
export const isTagged = (preset: string | null) => preset?.startsWith(TAG) ?? false;

/** Ask cannot be hidden, and a list that makes no sense offers nothing else. */
export function offeredModes(configured: unknown): SessionMode[] {
  const isOffered = (mode: string) =>
    configured === undefined || (Array.isArray(configured) && configured.includes(mode));
  return ALL_MODES.filter((mode) => mode === ASK || isOffered(mode));
}

/** All three events have to agree. Anything else is 'custom', in which no turn runs. */
export function modeOf(knobs: Knobs, offered: SessionMode[]): SessionMode | 'custom' {
  return offered.find((mode) => knobs.preset === tagged(mode) && fits(MODES[mode], knobs)) ?? 'custom';
}

/** For a session that enters the preset. It is never wider than before, and a mere default of Full access is not kept. */
export function modeOnEntry(knobs: Knobs, wasChosenHere: boolean, offered: SessionMode[]): SessionMode | 'custom' {
  if (fits(MODES[FULL], knobs)) return wasChosenHere && offered.includes(FULL) ? FULL : ASK;
  return fits(MODES[ASK], knobs) ? ASK : 'custom';
}

export function fits(wanted: Omit<Knobs, 'preset'> | undefined, { sandbox, approval }: Knobs): boolean {
  return wanted?.sandbox === sandbox && wanted.approval === approval;
}
