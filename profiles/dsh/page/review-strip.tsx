import { type DotState, StateDot, Tag, TextShimmer } from '@deepseek-ai/dsh-client-ui-primitives';
import type { Review } from './call-notes.js';
import { spelledOut } from './text.js';
import { type Translate, isWord } from './words.js';

const DOTS: Record<string, DotState> = {
  reviewing: 'ongoing',
  ask: 'warning',
  withdrawn: 'idle',
  decline: 'error',
  cancel: 'error',
  denyHost: 'error',
};

interface Props {
  review: Review;
  /** A review without a result was cut off if its turn is over. */
  isTurnOver: boolean;
  /** A row above shows the call, unless it was declined: then it shows the error. */
  hasRow: boolean;
  t: Translate;
}

export function ReviewStrip({ review, isTurnOver, hasRow, t }: Props) {
  const { by, subject, rule, verdict, problem, granted } = review;
  const decision = review.decision ?? (isTurnOver ? 'withdrawn' : 'reviewing');
  const [outcome, risk] = [`decided.${decision}`, `risk.${verdict?.risk_level}`];
  const ground = rule ?? granted ?? problem ?? verdict?.rationale;
  return (
    <div className="codex-review" role="status">
      <header>
        <span className="codex-dot">
          <StateDot state={DOTS[decision] ?? 'done'} />
        </span>
        <span>{t(`by.${by}`)}</span>
        <strong>
          <TextShimmer active={decision === 'reviewing'}>{isWord(outcome) ? t(outcome) : decision}</TextShimmer>
        </strong>
        {isWord(risk) && <Tag>{t(risk)}</Tag>}
      </header>
      {(!hasRow || DOTS[decision] === 'error') && subject && <code>{spelledOut(subject)}</code>}
      {ground && <p>{spelledOut(String(ground))}</p>}
    </div>
  );
}
