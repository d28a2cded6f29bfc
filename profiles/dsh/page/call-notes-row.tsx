import { DiffBlock, Tag, TerminalBlock } from '@deepseek-ai/dsh-client-ui-primitives';
import type { CallNotes, Location } from './call-notes.js';
import type { SessionProps } from './dsh.js';
import { ReviewStrip } from './review-strip.js';
import { useStatus } from './status.js';
import { blockLabels, effectsInWords } from './text.js';
import type { Translate } from './words.js';

type Props = SessionProps & { node: { data: CallNotes; location: Location } };

export function CallNotesRow({ node: { data, location }, sessionId, t }: Props) {
  const { call, command, reviews, files, diffs, exitCode } = data;
  const isTurnOver = location.turn?.status === 'closed';
  return (
    <>
      {files && <p className="codex-files">{effectsInWords(files, t)}</p>}
      {reviews.map((review, index) => (
        <ReviewStrip key={index} review={review} isTurnOver={isTurnOver} hasRow={call !== undefined} t={t} />
      ))}
      {call && command && <LiveOutput sessionId={sessionId} callId={call.id} isAwaited={command === 'awaited'} t={t} />}
      {diffs && <DiffBlock diffs={diffs} labels={blockLabels(t)} />}
      {exitCode ? <Tag>{t('block.exitCode', { count: exitCode })}</Tag> : null}
    </>
  );
}

interface OutputProps {
  sessionId: string;
  callId: string;
  isAwaited: boolean;
  t: Translate;
}

function LiveOutput({ sessionId, callId, isAwaited, t }: OutputProps) {
  const live = useStatus(sessionId)?.commands[callId];
  // Until it prints, the row above says all there is.
  if (!live || (isAwaited && !live.output)) return null;
  return (
    <TerminalBlock
      {...live}
      running={live.exitCode === undefined}
      maxLines={12}
      labels={blockLabels(t)}
      className="codex-output"
    />
  );
}
