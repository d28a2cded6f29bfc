import { closeSync, openSync, readSync } from 'node:fs';

const KEPT_LENGTH = 20_000;

/** An app's output, read as it is written. */
export class GrowingFile {
  /** The last of what has been read. */
  end = '';
  readonly #file: string;
  readonly #decoder = new TextDecoder();
  readonly #buffer = Buffer.allocUnsafe(KEPT_LENGTH / 2);
  #position = 0;

  constructor(file: string) {
    this.#file = file;
  }

  /** Each new piece. When it is yielded, it is the last part of `end`. */
  *read(): Generator<string> {
    const descriptor = openSync(this.#file, 'r');
    try {
      let count;
      while ((count = readSync(descriptor, this.#buffer, 0, this.#buffer.length, this.#position)) > 0) {
        this.#position += count;
        const piece = this.#decoder.decode(this.#buffer.subarray(0, count), { stream: true });
        this.end = (this.end + piece).slice(-KEPT_LENGTH);
        yield piece;
      }
    } finally {
      closeSync(descriptor);
    }
  }
}
