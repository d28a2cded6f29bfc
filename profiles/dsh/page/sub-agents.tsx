import { DisclosureRow, type DotState, IconUsersOutlineRegular, StateDot } from '@deepseek-ai/dsh-client-ui-primitives';
import { useState } from 'react';
import type { Status, SubAgent } from '../src/shared.mjs';
import type { Translate } from './words.js';

const DOTS: Record<SubAgent['status'], DotState> = {
  running: 'ongoing',
  completed: 'done',
  interrupted: 'idle',
  failed: 'error',
};

export function SubAgents({ subAgents, t }: { subAgents: Status['subAgents']; t: Translate }) {
  const [isOpen, setOpen] = useState(true);
  const agents = Object.entries(subAgents);
  if (agents.length === 0) return null;
  const running = agents.filter(([, { status }]) => status === 'running').length;
  return (
    <div className="codex-dock codex-agents">
      <DisclosureRow
        icon={<IconUsersOutlineRegular size={14} />}
        title={t('agents.title', { running, all: agents.length })}
        open={isOpen}
        expandable
        expandOnRowClick
        onToggle={() => setOpen(!isOpen)}
      >
        <ul>
          {agents.map(([threadId, { title, status, latest }]) => (
            <li key={threadId}>
              <span className="codex-dot">
                <StateDot state={DOTS[status]} />
              </span>
              <strong title={title}>{title || t('agents.unnamed')}</strong>
              <span title={latest?.text}>{latest && t(`doing.${latest.kind}`, latest)}</span>
              <small>{t(`agents.${status}`)}</small>
            </li>
          ))}
        </ul>
      </DisclosureRow>
    </div>
  );
}
