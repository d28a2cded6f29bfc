// The Trace Event format, which Perfetto and chrome://tracing draw. Each host is a process there, and each span a bar.
import type { Kind, Span, Story } from './story.js';
import type { Row, Timeline } from './timeline.js';

/** In the order in which they are drawn. */
const TRACKS: Record<Kind, string> = {
  server: 'server process',
  stop: 'stop ladder',
  turn: 'turns',
  prompt: 'prompts',
  command: 'commands',
  'mcp-server': 'MCP servers starting',
  hook: 'hooks',
  request: 'requests',
};

/** `notes` become marks on the server's track. */
export function traceEventsOf({ stories, origin = 0, lastTime }: Timeline, notes: Row[]): object {
  const microseconds = (time: number) => Math.max(0, Math.round((time - origin) * 1000));
  const eventsOf = (story: Story) => {
    const pid = story.number;
    const tracks = Object.entries(TRACKS).flatMap(([kind, name]) =>
      inLanes(story.spans.filter((span) => span.kind === kind)).map((spans) => ({ name, spans })),
    );
    const bar = ({ kind, name, began, ended = lastTime, outcome, threadId }: Span, tid: number) => {
      const [ts, end] = [microseconds(began), microseconds(ended)];
      return { ph: 'X', cat: kind, name, pid, tid, ts, dur: Math.max(0, end - ts), args: { outcome, threadId } };
    };
    return [
      { ph: 'M', name: 'process_name', pid, args: { name: `host ${pid} of app ${story.appPid}` } },
      ...tracks.flatMap(({ name, spans }, index) => [
        { ph: 'M', name: 'thread_name', pid, tid: index + 1, args: { name } },
        { ph: 'M', name: 'thread_sort_index', pid, tid: index + 1, args: { sort_index: index } },
        ...spans.map((span) => bar(span, index + 1)),
      ]),
    ];
  };
  const marks = notes.map(({ kind, text, host, time }) => ({
    ph: 'i',
    s: 'p',
    cat: kind,
    name: text,
    pid: host,
    tid: 0,
    ts: microseconds(time),
  }));
  return { displayTimeUnit: 'ms', traceEvents: [...stories.flatMap(eventsOf), ...marks] };
}

/** Bars of one track may not overlap. */
function inLanes(spans: Span[]): Span[][] {
  const lanes: Span[][] = [];
  for (const span of spans.toSorted((one, other) => one.began - other.began)) {
    const free = lanes.find((lane) => (lane.at(-1)?.ended ?? Infinity) <= span.began);
    if (free) free.push(span);
    else lanes.push([span]);
  }
  return lanes;
}
