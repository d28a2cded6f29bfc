import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Binding, Mode } from 'codex-host';

/** Codex keeps the messages. The app keeps the binding, and the mode that the user chose. */
export interface Conversation {
  id: string;
  title: string;
  cwd: string;
  mode: Mode;
  model: string;
  binding?: Binding;
}

export class Store {
  readonly conversations: Conversation[] = [];
  readonly notice: string | undefined;
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
    if (!existsSync(file)) return;
    try {
      const stored: Conversation[] = JSON.parse(readFileSync(file, 'utf8'));
      if (!stored.every(({ id, title }) => typeof id === 'string' && typeof title === 'string'))
        throw new Error('bad entry');
      this.conversations = stored;
    } catch {
      const kept = `${file}.damaged-${Date.now()}`;
      renameSync(file, kept);
      this.notice = `The list of conversations could not be read, and was kept as ${kept}.`;
    }
  }

  /** Renamed into place, so that a crash leaves the old list or the new one. */
  save(): void {
    mkdirSync(dirname(this.#file), { recursive: true });
    writeFileSync(`${this.#file}.new`, JSON.stringify(this.conversations, undefined, 2), { flush: true });
    renameSync(`${this.#file}.new`, this.#file);
  }
}
