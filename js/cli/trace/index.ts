import { existsSync, statSync, writeFileSync } from 'node:fs';
import { check, invalid, messageOf } from '../../errors.js';
import { type RecordingEntry, readRecording } from '../../testing/recording.js';
import { interruption } from '../interruption.js';
import { asJson, print, write } from '../output.js';
import type { Outcome, Verb } from '../verb.js';
import { describeServer, listed, summaryOf, whyItEnded } from './summary.js';
import { type Row, Timeline } from './timeline.js';
import { traceEventsOf } from './trace-events.js';

const MARKS = { sent: '→', received: '←', stderr: 'stderr:', event: '·', warning: '!' };
const TICK_MS = 200;
/** After a silence this long, `--follow` says what is being waited for. */
const SILENCE_MS = 2000;

export const trace: Verb = {
  summary: 'Shows a trace or a recording as a timeline, with why each server ended and what is waiting.',
  help: `Usage: codex-host trace [options] FILE

  --follow        Go on as the file grows, until Ctrl+C. The file need not exist yet.
  --all           Show every message whole, and each delta by itself.
  --export FILE   Write the Trace Event format there, for ui.perfetto.dev, in place of the timeline.
  --json          Print the rows, the servers and what is waiting as JSON; with --follow, one line for each row.

FILE is what CODEX_HOST_TRACE, CODEX_HOST_RECORD or the option \`record\` has written.
Exit status: 0, or 2 if the file cannot be read.`,
  options: { follow: { type: 'boolean', short: 'f' }, all: { type: 'boolean' }, export: { type: 'string' } },
  takesArguments: true,

  async run({ follow, all, export: destination, json }, [file, ...extra]) {
    check(file !== undefined && extra.length === 0, 'arguments', 'one file');
    check(!follow || destination === undefined, '--export', 'no --follow with it');
    const timeline = new Timeline(all === true);
    if (follow) return keepFollowing(file, timeline, json === true);

    const rows: Row[] = [];
    for await (const entry of entriesOf(file)) for (const row of timeline.add(entry)) rows.push(row);
    rows.push(...timeline.flush());
    if (typeof destination === 'string') return exportTo(destination, file, timeline, rows);
    const lines = rows.flatMap(formatter(timeline));
    return {
      isOk: true,
      data: { origin: timeline.origin, hosts: hostsOf(timeline), rows },
      lines:
        lines.length > 0
          ? [...lines, '', ...summaryOf(timeline)]
          : [`${file} is empty. The app has started no server yet.`],
    };
  },
};

/** A trace that has outgrown its file begins in FILE.1. There a recording has earlier runs, which are another story. */
async function* entriesOf(file: string): AsyncGenerator<RecordingEntry> {
  let isFirst = true;
  for await (const entry of readRecording(file)) {
    if (isFirst && entry.format === undefined && existsSync(`${file}.1`)) yield* readRecording(`${file}.1`);
    isFirst = false;
    yield entry;
  }
}

function formatter(timeline: Timeline): (row: Row) => string[] {
  let shownHost: number | undefined;
  return ({ time, host, kind, text }) => {
    const { origin = time, stories } = timeline;
    const lines = shownHost === undefined ? [`Seconds since ${new Date(origin).toJSON()}`] : [];
    if (host !== shownHost) lines.push(`Host ${host}, in process ${stories[host - 1]?.appPid}:`);
    shownHost = host;
    return [...lines, `${((time - origin) / 1000).toFixed(3).padStart(9)} ${MARKS[kind]} ${text}`];
  };
}

function hostsOf({ stories, lastTime }: Timeline): object[] {
  return stories.map((story) => ({
    host: story.number,
    appPid: story.appPid,
    servers: story.servers.map((server) => Object.assign(server, { why: whyItEnded(server) })),
    waiting: story.waits(lastTime),
  }));
}

function exportTo(destination: string, source: string, timeline: Timeline, rows: Row[]): Outcome {
  const [from, to] = [statSync(source), statSync(destination, { throwIfNoEntry: false })];
  check(from.ino !== to?.ino || from.dev !== to.dev, '--export', 'another file than the one to read');
  const events = traceEventsOf(
    timeline,
    rows.filter(({ kind, text }) => kind === 'stderr' || kind === 'warning' || text.startsWith('process killed')),
  );
  try {
    // It has the commands that the recording has.
    writeFileSync(destination, JSON.stringify(events), { mode: 0o600 });
  } catch (error) {
    throw invalid(`Invalid --export: ${messageOf(error)}. Name a file in a folder that exists.`);
  }
  return {
    isOk: true,
    data: { exported: destination },
    lines: [`Wrote ${destination}. Open it at https://ui.perfetto.dev.`],
  };
}

async function keepFollowing(file: string, timeline: Timeline, isJson: boolean): Promise<undefined> {
  const format = formatter(timeline);
  const show = (rows: Row[]) =>
    isJson ? write(rows.map((row) => `${asJson(row)}\n`).join('')) : print(rows.flatMap(format));
  const explained = new WeakSet<object>();
  let hasToldWaits = false;
  const ticker = setInterval(() => {
    show(timeline.flush());
    if (isJson) return;
    for (const story of timeline.stories) {
      for (const server of story.servers.filter((each) => each.ended !== undefined && !explained.has(each))) {
        explained.add(server);
        print(describeServer(story, server, timeline.lastTime, timeline.stories.length > 1));
      }
    }
    if (hasToldWaits || Date.now() - timeline.lastTime < SILENCE_MS) return;
    hasToldWaits = true;
    print(timeline.stories.flatMap((story) => listed(story.waits(Date.now()), 'is waiting')));
  }, TICK_MS);
  try {
    if (!existsSync(file)) console.error('Waiting for the file to appear.');
    for await (const entry of readRecording(file, { follow: true, signal: interruption() })) {
      hasToldWaits = false;
      show(timeline.add(entry));
    }
  } finally {
    clearInterval(ticker);
  }
  return undefined;
}
