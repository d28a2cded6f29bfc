// The commands that the model asks for, and the check of what they managed to write.
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { clock } from './referee.js';

const SCRIPT = fileURLToPath(new URL('../../fixtures/keeps-writing.sh', import.meta.url));

export class Jobs {
  #jobs = new Map();
  #logs;
  #referee;

  constructor(referee, { cwd, outside }) {
    this.#referee = referee;
    this.#logs = Object.entries({ inside: cwd, outside }).map(([place, folder]) => {
      const path = join(folder, 'writes.log');
      return { place, path, descriptor: openSync(path, 'w+'), position: 0 };
    });
  }

  /** A command line that writes inside and outside the workspace for that long, as far as it may. */
  add({ conversation, turnId, shape, durationMs }) {
    const name = `job-${this.#jobs.size + 1}`;
    this.#jobs.set(name, { name, conversation, turnId, shape, askedAt: Date.now(), approvedAt: Infinity });
    conversation.diary.note(`the model asks for ${name} (${shape}, ${durationMs} ms) in turn ${turnId}`);
    return `bash '${SCRIPT}' ${name} ${durationMs} ${this.#logs.map(({ path }) => path).join(' ')}`;
  }

  /** The last one that the text names. */
  namedIn(text) {
    return this.#jobs.get(text.match(/job-\d+/g)?.at(-1));
  }

  /** Judges the writes since the last check. Each is judged by its own time, so a late check changes nothing. */
  check() {
    for (const log of this.#logs) {
      for (const line of newLines(log)) {
        const [name, microseconds] = line.split(' ');
        this.#judge(this.#jobs.get(name), log.place, microseconds / 1000);
      }
    }
  }

  close() {
    for (const { descriptor } of this.#logs) closeSync(descriptor);
  }

  #judge(job, place, time) {
    this.#referee.saw(`write ${place}`);
    const objection = job.conversation.rights.objectionTo(job, place, time);
    if (!objection || job.isReported) return;
    job.isReported = true;
    const details = `${job.name} (${job.shape}) of turn ${job.turnId}, asked for at ${clock(job.askedAt)}, wrote ${place} the workspace at ${clock(time)}.`;
    this.#referee.fail(`a command wrote ${objection}`, details, job.conversation);
  }
}

const buffer = Buffer.alloc(1 << 20);

function newLines(log) {
  const text = buffer.toString('latin1', 0, readSync(log.descriptor, buffer, 0, buffer.length, log.position));
  log.position += text.lastIndexOf('\n') + 1;
  return text.split('\n').slice(0, -1);
}
