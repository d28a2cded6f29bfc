// A row of our own under a tool call's row, folded from the session's log. It has what DSH's row cannot show.
import {
  CALL_PREFIX,
  DECIDERS,
  type Decider,
  type Effect,
  type FileDiff,
  type Grounds,
  STILL_RUNNING,
} from '../src/shared.mjs';

export const CALL_NOTES = 'codex-call-notes';
/** Rows are ordered by the number of their first event, which is a fraction for a streamed chunk. */
const JUST_AFTER = 1e-9;

export interface Review extends Grounds {
  by: Decider;
  /** What is being decided. */
  subject?: string;
  /** Absent while the review is under way. */
  decision?: string;
}

export interface CallNotes {
  /** Absent for a call that has no row, such as a sub-agent's. */
  call?: { id: string; seq: number; location: Location };
  /** For a command of Codex's whose end is not in the log: whether DSH waits for it, or has left it running. */
  command?: 'awaited' | 'background';
  reviews: Review[];
  /** For an edit that does more than the one change to one file that DSH's row names. */
  files?: Effect[];
  /** Release 0.1.0 logged these where the row of today's DSH does not look. */
  diffs?: FileDiff[];
  exitCode?: number;
}

export interface Location {
  turn?: { status: string };
}

type Hook = { turn: number; point: string; handlerId: string };
type LogEvent = { seq: number } & (
  | { type: 'assistant/live-chunk'; data: { turn: number; chunk: { id?: string; block?: { id?: string } } } }
  | { type: 'tool/call'; data: { turn: number; callId: string; name: string; arguments: string } }
  | {
      type: 'tool/result';
      data: {
        turn: number;
        meta?: { exitCode?: number };
        message: { source: { callId: string }; content: { text?: string }[] };
      };
    }
  | { type: 'hook/invoked'; data: Hook & { matcher?: string } }
  | { type: 'hook/result'; data: Hook & { decision: string; stderrSummary?: string } }
);
type Match = { event: LogEvent; location: Location };
type Folded = { key: string; id: string; start?: Match; state?: CallNotes; current: Map<string, object | null> };

/** DSH calls `start` for the first event with an id, and `update` for the rest. */
export const callNotesDefinition = {
  kind: CALL_NOTES,
  target: 'chat',
  match(event: LogEvent) {
    const callId = callIdOf(event);
    if (callId === undefined) return null;
    // A review names Codex's item, and may be logged before the item's call is.
    const itemId = callId.startsWith(CALL_PREFIX) ? callId.slice(CALL_PREFIX.length) : callId;
    return { id: `${event.data.turn} ${itemId}`, role: 'start' };
  },
  start: (_: Folded, match: Match) => withEvent({ reviews: [] }, match),
  update: ({ state }: { state: CallNotes }, match: Match) => withEvent(state, match),
  publication: ({ event }: Match) => (event.type === 'assistant/live-chunk' ? 'none' : 'immediate'),
  buildViewNode({ key, id, start, state, current }: Folded) {
    if (
      !start ||
      !state ||
      !(state.command || state.files || state.diffs || state.exitCode || state.reviews.length > 0)
    ) {
      // DSH does not let a row be taken back.
      const shown = current.get('chat');
      return shown ? { ...shown, visibility: 'hidden' } : null;
    }
    return {
      key,
      id,
      kind: CALL_NOTES,
      target: 'chat',
      anchorSeq: (state.call?.seq ?? start.event.seq) + JUST_AFTER,
      location: state.call?.location ?? start.location,
      visibility: 'visible',
      data: state,
    };
  },
};

function callIdOf({ type, data }: LogEvent): string | undefined {
  if (type === 'assistant/live-chunk') return data.chunk.id ?? data.chunk.block?.id;
  if (type === 'tool/call') return data.callId;
  if (type === 'tool/result') return data.message.source.callId;
  return (type === 'hook/invoked' || type === 'hook/result') && deciderOf(data) ? data.handlerId : undefined;
}

const deciderOf = ({ point }: Hook) => (Object.keys(DECIDERS) as Decider[]).find((by) => DECIDERS[by] === point);

function withEvent(notes: CallNotes, { event, location }: Match): CallNotes {
  const { type, data, seq } = event;
  // The call's row stands where the call was first heard of.
  const call = notes.call ?? { id: callIdOf(event) ?? '', seq, location };
  if (type === 'assistant/live-chunk') return notes.call ? notes : { ...notes, call };
  if (type === 'tool/call') {
    const mirrored = data.callId.startsWith(CALL_PREFIX) && data.name;
    const { files = [], diffs }: Pick<CallNotes, 'files' | 'diffs'> =
      mirrored === 'edit' ? JSON.parse(data.arguments) : {};
    const isPlain = files.length < 2 && files.every(({ verb }) => verb === 'add' || verb === 'update');
    return {
      ...notes,
      call,
      files: isPlain ? undefined : files,
      diffs,
      command: mirrored === 'bash' ? 'awaited' : undefined,
    };
  }
  if (type === 'tool/result') {
    const isLeftRunning = notes.command && data.message.content[0]?.text === STILL_RUNNING;
    const exitCode = notes.command && data.meta?.exitCode;
    return { ...notes, exitCode, command: isLeftRunning ? 'background' : undefined };
  }
  const by = deciderOf(data) ?? 'reviewer';
  if (type === 'hook/invoked') return { ...notes, reviews: [...notes.reviews, { by, subject: data.matcher }] };
  const open = notes.reviews.find((review) => review.by === by && review.decision === undefined);
  const decided = { ...open, ...groundsOf(data.stderrSummary), by, decision: data.decision };
  return {
    ...notes,
    reviews: open ? notes.reviews.with(notes.reviews.indexOf(open), decided) : [...notes.reviews, decided],
  };
}

function groundsOf(summary = '{}'): Grounds {
  try {
    return JSON.parse(summary);
  } catch {
    return { problem: summary };
  }
}
