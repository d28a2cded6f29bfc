import { type RecordedMessage, type RecordingEntry, readRecording } from 'codex-host/testing';
import type { WireRow } from './api.js';

const MAX_ROWS = 1000;
const MAX_JSON_LENGTH = 8000;

/** The latest messages of this process's hosts, as they reach their recording. */
export class Wire {
  readonly #rows: WireRow[] = [];
  /** The methods of the requests that await their answers. */
  readonly #asked = new Map<string, string>();
  readonly #stop = new AbortController();

  constructor(file: string) {
    void this.#follow(file).catch((error) => console.error(error));
  }

  /** The rows from that line on. A row of deltas may have grown since it was last given. */
  since(line: number): WireRow[] {
    return this.#rows.filter((row) => row.line >= line);
  }

  close(): void {
    this.#stop.abort();
  }

  async #follow(file: string): Promise<void> {
    for await (const entry of readRecording(file, { follow: true, signal: this.#stop.signal })) {
      if (entry.pid === process.pid) this.#add(entry);
    }
  }

  #add({ line, time, sent, received, host, server, event }: RecordingEntry): void {
    const message = event === 'recording full' ? 'The recording is full. Relaunch to see more.' : (sent ?? received);
    if (message === undefined) return;
    const { id, method, params, error }: RecordedMessage = typeof message === 'string' ? { method: message } : message;
    const json = JSON.stringify(message, undefined, 1).slice(0, MAX_JSON_LENGTH);
    const last = this.#rows.at(-1);
    if (last && method?.toLowerCase().endsWith('delta') && last.name === method) return void (last.count += 1);

    const key = (isSent: boolean) => `${host} ${server} ${isSent} ${id}`;
    if (method && id !== undefined) this.#asked.set(key(sent !== undefined), method);
    const name = method ?? this.#asked.get(key(sent === undefined)) ?? '';
    if (!method) this.#asked.delete(key(sent === undefined));
    const note =
      id === undefined
        ? String(Object(params).item?.type ?? '')
        : `#${id}${method ? '' : error ? ' refused' : ' answered'}`;
    if (this.#rows.push({ line, time, isSent: sent !== undefined, name, note, count: 1, json }) > MAX_ROWS)
      this.#rows.shift();
  }
}
