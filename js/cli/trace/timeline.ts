// Turns the lines of a trace or a recording into rows to read, and into each host's story.
import { stripVTControlCharacters } from 'node:util';
import type { RecordedMessage, RecordingEntry } from '../../testing/recording.js';
import { shortened } from '../output.js';
import { followLifecycle } from './lifecycle.js';
import { Story } from './story.js';
import { followMessage, paramsOf } from './wire.js';

const MAX_TEXT = 160;
const STDERR_LINES = 5;

export interface Row {
  /** In the file. */
  line: number;
  time: number;
  /** The number of its story. */
  host: number;
  kind: 'sent' | 'received' | 'stderr' | 'event' | 'warning';
  text: string;
}

/** Deltas of one item that have come since the last other row. */
interface Fold {
  row: Row;
  count: number;
  text: string;
}

export class Timeline {
  readonly stories: Story[] = [];
  /** All times count from the first line. */
  origin: number | undefined;
  lastTime = 0;
  readonly #current = new Map<string, Story>();
  readonly #folds = new Map<string, Fold>();
  readonly #isWhole: boolean;

  /** With `isWhole`, each message is a row, and none is shortened. */
  constructor(isWhole = false) {
    this.#isWhole = isWhole;
  }

  /** Returns the rows that are complete now. */
  add(entry: RecordingEntry): Row[] {
    try {
      return this.#add(entry);
    } catch {
      // Its fields are of no known shape, or nested too deeply to be shown.
      const { line, time, pid, appPid, host } = entry;
      const where = {
        line,
        time,
        pid: Number.isInteger(appPid) ? Number(appPid) : pid,
        host: Number.isInteger(host) ? host : 1,
      };
      return this.#add({ ...where, level: 'warn', event: 'unreadable line' });
    }
  }

  #add(entry: RecordingEntry): Row[] {
    const { line, time } = entry;
    this.origin ??= time;
    this.lastTime = Math.max(this.lastTime, time);
    const story = this.#storyOf(entry);
    const row = (kind: Row['kind'], text: string): Row => ({
      line,
      time,
      host: story.number,
      kind,
      text: text.trimEnd(),
    });
    const finish = (kind: Row['kind'], text: string | undefined) =>
      text === undefined ? [] : [...this.flush(), row(kind, text)];

    if (entry.format !== undefined)
      return finish('event', `recording begins  codex-host ${entry.hostVersion} on ${entry.system}`);
    if (entry.stderr !== undefined) {
      const text = stripVTControlCharacters(String(entry.stderr)).replaceAll('\t', ' ');
      const { stderr } = story.server(entry.server, time);
      if (stderr.push(shortened(text, 2 * MAX_TEXT)) > STDERR_LINES) stderr.shift();
      return finish('stderr', this.#isWhole ? text : shortened(text, 4 * MAX_TEXT));
    }
    const message = entry.sent ?? entry.received;
    if (message === undefined || message === null) {
      return finish(
        ['warn', 'error'].includes(String(entry.level)) ? 'warning' : 'event',
        followLifecycle(story, entry),
      );
    }
    const kind = entry.sent ? 'sent' : 'received';
    if (kind === 'received') story.server(entry.server, time).lastHeard = time;
    if (typeof message !== 'object')
      return finish(kind, `no message: ${shortened(JSON.stringify(message), 4 * MAX_TEXT)}`);
    if (!this.#isWhole && this.#fold(message, row(kind, String(message.method)))) return [];
    return finish(
      kind,
      followMessage(story, message, { time, server: entry.server, isSent: kind === 'sent' }, this.#isWhole),
    );
  }

  /** The rows of the deltas that are being held. */
  flush(): Row[] {
    const folds = [...this.#folds.values()];
    this.#folds.clear();
    return folds.map(({ row, count, text }) => ({
      ...row,
      text: `${row.text} ×${count}  ${JSON.stringify(shortened(text, MAX_TEXT))}`,
    }));
  }

  #fold(message: RecordedMessage, row: Row): boolean {
    const { delta, threadId, itemId } = paramsOf(message);
    if (typeof delta !== 'string') return false;
    const key = `${row.host} ${row.text} ${threadId} ${itemId}`;
    const fold = this.#folds.get(key) ?? { row, count: 0, text: '' };
    fold.count += 1;
    if (fold.text.length <= MAX_TEXT) fold.text += delta;
    this.#folds.set(key, fold);
    return true;
  }

  #storyOf({ appPid, pid, host = 1, format, event, server }: RecordingEntry): Story {
    const key = `${appPid ?? pid} ${host}`;
    let story = this.#current.get(key);
    // In a container, each run of an app may have the same process id.
    const isNewRun = format !== undefined || (event === 'spawning' && server === 1 && story?.servers.length);
    if (!story || isNewRun) {
      story = new Story(this.stories.length + 1, Number(appPid ?? pid), format !== undefined);
      this.stories.push(story);
      this.#current.set(key, story);
    }
    return story;
  }
}
