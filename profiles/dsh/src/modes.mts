// A Codex session's mode, read from DSH's three permission events alone.

export const MODES = {
  'ask-for-approval': {
    sandbox: 'workspace-write',
    approval: 'ask',
    en: ['Ask for approval', 'Works in the workspace, and asks you before it goes further.'],
    zh: ['请批准', '在工作区内工作，需要更多权限时先询问你。'],
  },
  'approve-for-me': {
    sandbox: 'workspace-write',
    approval: 'ask',
    en: ['Approve for me', "The same sandbox; Codex's own reviewer answers in your place."],
    zh: ['帮我批准', '沙盒不变，由 Codex 的审核模型代你决定。'],
  },
  'danger-full-access': {
    sandbox: 'danger-full-access',
    approval: 'never',
    en: ['Full access', 'No sandbox, and nothing is asked.'],
    zh: ['完全权限', '没有沙盒，也不会询问。'],
  },
} as const;

export type SessionMode = keyof typeof MODES;

export interface Knobs {
  preset: string | null;
  sandbox: string | null;
  approval: string | null;
}

/** DSH's projection does not know a session's agent preset, so the logged name says which table applies. */
const TAG = 'codex/';
const ASK = 'ask-for-approval';

export const tagged = (mode: SessionMode | 'custom') => TAG + mode;
export const isTagged = ({ preset }: Knobs) => preset?.startsWith(TAG) ?? false;

/** Ask cannot be hidden, and a list that makes no sense offers nothing else. */
export function offeredModes(configured: unknown): SessionMode[] {
  const isOffered = (mode: string) =>
    configured === undefined || (Array.isArray(configured) && configured.includes(mode));
  return (Object.keys(MODES) as SessionMode[]).filter((mode) => mode === ASK || isOffered(mode));
}

/** All three events have to agree. Anything else is 'custom', in which no turn runs. */
export function modeOf(knobs: Knobs, offered: SessionMode[]): SessionMode | 'custom' {
  return offered.find((mode) => knobs.preset === tagged(mode) && fits(mode, knobs)) ?? 'custom';
}

/** For a session that enters the preset. It is never wider than before, and a mere default of Full access is not kept. */
export function modeOnEntry(knobs: Knobs, wasChosenHere: boolean, offered: SessionMode[]): SessionMode | 'custom' {
  if (fits('danger-full-access', knobs))
    return wasChosenHere && offered.includes('danger-full-access') ? 'danger-full-access' : ASK;
  return fits(ASK, knobs) ? ASK : 'custom';
}

function fits(mode: SessionMode, { sandbox, approval }: Knobs): boolean {
  return MODES[mode].sandbox === sandbox && MODES[mode].approval === approval;
}
