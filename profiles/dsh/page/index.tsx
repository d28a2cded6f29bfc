// The Bundle's part of DSH's page. A stock session gets nothing from it but the review strip.
import { type FC, useEffect, useLayoutEffect } from 'react';
import { MODE_PROJECTION } from '../src/shared.mjs';
import { ApprovalCard, codexRequestOf } from './approval-card.js';
import { CallNotesRow } from './call-notes-row.js';
import { CALL_NOTES, callNotesDefinition } from './call-notes.js';
import type { Component, Context, SessionProps, SlotOptions } from './dsh.js';
import { connectTo } from './host.js';
import { ModePicker } from './mode-picker.js';
import { filterModels } from './model-list.js';
import styles from './page.css';
import { SandboxOffer } from './sandbox-offer.js';
import { SignIn } from './sign-in.js';
import { useStatus } from './status.js';
import { SubAgents } from './sub-agents.js';
import { DICTIONARIES, NAMESPACE } from './words.js';

export const inject = ['slots', 'locale', 'connection'];

export function apply(ctx: Context): void {
  connectTo(ctx);
  ctx.effect(() => ctx.locale.register(NAMESPACE, DICTIONARIES));
  ctx.effect(() => {
    const sheet = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: styles }));
    return () => sheet.remove();
  });
  const fill = (options: SlotOptions, component: Component) =>
    ctx.slots.inject(options.name, () => ctx.slots.register({ ...options, locale: NAMESPACE }, component));

  // DSH has one permission picker for all sessions, so ours is there only while a Codex session is on show.
  const replacePicker = whileNeeded(() =>
    fill({ name: 'conversation.input.permission', priority: -1 }, inCodex(ModePicker)),
  );
  function SessionWatcher(props: SessionProps) {
    const isCodex = useIsCodex(props);
    const { sessionId } = props;
    useLayoutEffect(() => (isCodex ? replacePicker() : undefined), [isCodex]);
    useEffect(() => {
      const directory = ctx.get('modelDirectories')?.directoryFor(sessionId);
      return directory && filterModels(directory, isCodex);
    }, [sessionId, isCodex]);
    return null;
  }

  fill({ name: 'conversation.input.left', id: NAMESPACE }, SessionWatcher);
  fill({ name: 'conversation.input.dock', id: NAMESPACE }, inCodex(Dock));
  fill({ name: 'conversation.composer', priority: 0, select: codexRequestOf }, ApprovalCard);
  fill({ name: 'conversation.chat.node', key: CALL_NOTES }, CallNotesRow);
  ctx.inject(['uiConversation'], ({ uiConversation }) => void uiConversation.events.register(callNotesDefinition));
}

function Dock({ sessionId, t, useProjection }: SessionProps) {
  const isCustom = useProjection(MODE_PROJECTION) === 'custom';
  const isReadOnly = useProjection<{ currentValue: string }>('permissions')?.currentValue === 'read-only';
  const status = useStatus(sessionId);
  if (!status) return null;
  return (
    <>
      {isCustom && isReadOnly && <div className="codex-dock">{t('mode.readOnly')}</div>}
      {status.login.isNeeded && <SignIn login={status.login} t={t} />}
      {status.sandbox.isNeeded && <SandboxOffer sandbox={status.sandbox} t={t} />}
      <SubAgents subAgents={status.subAgents} t={t} />
    </>
  );
}

function useIsCodex({ useProjection }: SessionProps): boolean {
  return Boolean(useProjection(MODE_PROJECTION));
}

/** Each Codex session gets a component of its own, so that no open menu or dialog passes to the next. */
function inCodex<Props extends SessionProps>(Inner: FC<Props>) {
  return (props: Props) => (useIsCodex(props) ? <Inner key={props.sessionId} {...props} /> : null);
}

/** Sets something up for the first who needs it, and takes it down after the last. */
function whileNeeded(setUp: () => () => void): () => () => void {
  let users = 0;
  let takeDown: () => void;
  return () => {
    if (users++ === 0) takeDown = setUp();
    return () => void (--users === 0 && takeDown());
  };
}
