import {
  IconChevronDownOutlineRegular,
  IconShieldOutlineRegular,
  Menu,
  PermissionIconFullAccessRegular,
  PermissionIconReadOnlyRegular,
  PermissionIconWorkspaceWriteRegular,
  RiskConfirmation,
  Toast,
  Tooltip,
} from '@deepseek-ai/dsh-client-ui-primitives';
import { useState } from 'react';
import { FULL } from '../src/modes.mjs';
import { MODE_PROJECTION, type SessionMode } from '../src/shared.mjs';
import type { SessionProps } from './dsh.js';
import { callHost } from './host.js';
import { useStatus } from './status.js';
import type { Translate } from './words.js';

const SHIELDS = {
  'ask-for-approval': <PermissionIconWorkspaceWriteRegular />,
  'approve-for-me': <PermissionIconReadOnlyRegular />,
  [FULL]: <PermissionIconFullAccessRegular />,
  custom: <IconShieldOutlineRegular />,
};

export function ModePicker({ sessionId, locked, t, useProjection, useSession }: SessionProps & { locked: boolean }) {
  const logged = useProjection<SessionMode | 'custom' | null>(MODE_PROJECTION) ?? 'custom';
  const isWide = useProjection<{ currentValue: string }>('permissions')?.currentValue === FULL;
  const isRunning = useSession(({ running }) => running);
  const offered = useStatus(sessionId)?.modes;
  const [step, setStep] = useState<'closed' | 'menu' | 'confirming'>('closed');
  /** The mode that is being left. It stays on show until its rights are gone. */
  const [leaving, setLeaving] = useState<typeof logged>();
  const [problem, setProblem] = useState<string>();

  const mode = leaving ?? (offered && !offered.some((name) => name === logged) ? 'custom' : logged);
  const name = t(`mode.${mode}`);

  function change(next: string): void {
    setStep('closed');
    setLeaving(mode);
    callHost('setMode', { sessionId, mode: next })
      .catch((error: Error) => setProblem(error.message))
      .finally(() => setLeaving(undefined));
  }

  function choose(next: string): void {
    if (next === mode) setStep('closed');
    else if (next === FULL) setStep('confirming');
    else change(next);
  }

  const items = (offered ?? []).map((id) => ({
    id,
    icon: SHIELDS[id],
    disabled: isRunning,
    label: (
      <Tooltip label={t(`mode.${id}.hint`)} side="right" maxWidth={280} portal>
        <span className="codex-mode-option">{t(`mode.${id}`)}</span>
      </Tooltip>
    ),
  }));
  const trigger = (
    <Tooltip label={t(`mode.${mode}.hint`)} side="top" maxWidth={280} disabled={step !== 'closed'} portal>
      <button
        type="button"
        className="codex-mode"
        aria-label={t('mode.label', { name })}
        aria-haspopup="menu"
        aria-expanded={step === 'menu'}
        disabled={locked || !offered || leaving !== undefined}
        onClick={() => setStep(step === 'menu' ? 'closed' : 'menu')}
      >
        {SHIELDS[mode === 'custom' && isWide ? FULL : mode]}
        <span>{name}</span>
        <IconChevronDownOutlineRegular />
      </button>
    </Tooltip>
  );
  return (
    <>
      <Menu
        open={step === 'menu'}
        anchor={trigger}
        items={isRunning ? [{ id: 'wait', type: 'label', text: t('mode.wait') }, ...items] : items}
        selectedId={mode}
        side="top"
        portal
        onSelect={choose}
        onClose={() => setStep('closed')}
      />
      {step === 'confirming' && (
        <FullAccessWarning t={t} onCancel={() => setStep('closed')} onConfirm={() => change(FULL)} />
      )}
      {problem && <Toast text={problem} holdMs={10_000} onDone={() => setProblem(undefined)} />}
    </>
  );
}

function FullAccessWarning({ t, onCancel, onConfirm }: { t: Translate; onCancel(): void; onConfirm(): void }) {
  const [acknowledged, setAcknowledged] = useState(false);
  return (
    <RiskConfirmation
      open
      title={t('risk.title')}
      description={t('risk.description')}
      acknowledgeLabel={t('risk.acknowledge')}
      confirmLabel={t('risk.confirm')}
      cancelLabel={t('cancel')}
      closeLabel={t('close')}
      acknowledged={acknowledged}
      onAcknowledgedChange={setAcknowledged}
      onCancel={onCancel}
      onConfirm={onConfirm}
    />
  );
}
