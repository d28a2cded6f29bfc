import { type FileHandle, open, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { invalid, messageOf } from '../errors.js';

const VERSION = 1;
const CHUNK_BYTES = 2 ** 20;
/** No recording is that large. */
const MAX_LINE_LENGTH = 2 ** 27;
const POLL_MS = 100;

/** A JSON-RPC message, as it was on the wire except for its secrets. */
export interface RecordedMessage {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

/** One line. It has `format`, `sent`, `received`, `stderr` or `event`. */
export interface RecordingEntry {
  /** Its number in the file, from 1. */
  line: number;
  /** Milliseconds since 1970. */
  time: number;
  pid: number;
  /** The host's number within its process, and the server's within its host. */
  host?: number;
  server?: number;
  /** On the line with which a host begins. */
  format?: string;
  /** A line that is no JSON object is a string. */
  sent?: RecordedMessage | string;
  received?: RecordedMessage | string;
  stderr?: string;
  /** A step of the lifecycle, with the fields of a trace record. A damaged line becomes the event 'unreadable line'. */
  event?: string;
  [field: string]: unknown;
}

/**
 * The lines of a recording, or of a trace. With `follow`, it waits for the file to appear and to grow, and returns only
 * when `signal` is aborted.
 */
export async function* readRecording(
  file: string,
  { follow = false, signal }: { follow?: boolean; signal?: AbortSignal } = {},
): AsyncGenerator<RecordingEntry, void> {
  let previous: RecordingEntry | undefined;
  let isEmpty = true;
  for await (const batch of linesOf(file, follow, signal)) {
    for (const [line, text] of batch) {
      if (!text.trim()) continue;
      isEmpty = false;
      const entry = parse(text, line);
      if (entry?.format !== undefined && entry.v !== VERSION) {
        throw invalid(`Line ${line} of ${file} is of a later version of the format. Update codex-host.`);
      }
      previous = entry ?? previous;
      if (entry) yield entry;
      else if (previous)
        yield {
          line,
          time: previous.time,
          pid: previous.pid,
          appPid: previous.appPid,
          host: previous.host,
          level: 'warn',
          event: 'unreadable line',
        };
    }
    if (!previous && !isEmpty) {
      throw invalid(
        `${file} is no recording and no trace. Name a file that \`record\`, CODEX_HOST_RECORD or CODEX_HOST_TRACE has written, as it was written.`,
      );
    }
  }
}

function parse(text: string, line: number): RecordingEntry | undefined {
  try {
    const entry = JSON.parse(text);
    return Number.isFinite(entry.time) && typeof entry.pid === 'number' ? Object.assign(entry, { line }) : undefined;
  } catch {
    return undefined;
  }
}

/** A batch for each read. When a file is followed, the one that takes its place is read next. */
async function* linesOf(file: string, follow: boolean, signal?: AbortSignal): AsyncGenerator<[number, string][]> {
  const pause = () => sleep(POLL_MS, undefined, { signal }).catch(() => {});
  const isAborted = () => signal?.aborted === true;
  const goesOn = () => follow && !isAborted();
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const fail = (error: unknown): never => {
    throw invalid(`Could not read ${file}: ${messageOf(error)}. Name a recording or a trace.`);
  };
  do {
    const handle = await open(file).catch((error) => (follow && error.code === 'ENOENT' ? pause() : fail(error)));
    if (!handle) continue;
    try {
      const decoder = new TextDecoder();
      let [position, line, partial, isLastRead] = [0, 0, '', !follow];
      while (!isAborted()) {
        const { bytesRead } = await handle.read(buffer, 0, CHUNK_BYTES).catch(fail);
        position += bytesRead;
        if (bytesRead > 0) {
          const lines = decoder.decode(buffer.subarray(0, bytesRead), { stream: true }).split('\n');
          lines[0] = partial + lines[0];
          partial = (lines.pop() ?? '').slice(0, MAX_LINE_LENGTH);
          yield lines.map((text) => [++line, text]);
        } else if (isLastRead) {
          yield [[++line, partial]];
          break;
        } else {
          await pause();
          isLastRead = await isReplaced(file, handle, position);
        }
      }
    } finally {
      await handle.close();
    }
  } while (goesOn());
}

async function isReplaced(file: string, handle: FileHandle, position: number): Promise<boolean> {
  const [named, held] = await Promise.all([stat(file).catch(() => undefined), handle.stat()]);
  return named?.ino !== held.ino || held.size < position;
}
