// Makes each public call, counts it, and reports whatever breaks the contract.

const HANG_MS = 60_000;
const RECENT_LINES = 60;
/** What any call may fail with, if the storm harmed the server while that call was pending. */
const SERVER_LOST = ['SERVER_EXITED', 'TIMEOUT', 'CLOSED'];

export const clock = (time = Date.now()) => new Date(time).toISOString().slice(11, 23);

/** The latest things that happened to one conversation, or to the server. */
export class Diary {
  #lines = [];

  note(line) {
    if (this.#lines.push([Date.now(), line]) > RECENT_LINES) this.#lines.shift();
  }

  toString() {
    return this.#lines.map(([time, line]) => `  ${clock(time)} ${line}`).join('\n');
  }
}

export class Referee {
  calls = 0;
  /** For each kind of call, how often it was made and how often it succeeded. */
  callCounts = {};
  /** For all else that has to happen, such as each fault. */
  eventCounts = {};
  failureCounts = {};
  server = new Diary();
  #pending = new Set();
  #harmedUntil = 0;
  #lastLoss;

  get hasFailed() {
    return Object.keys(this.failureCounts).length > 0;
  }

  get isServerHarmed() {
    return this.#harmedUntil === Infinity;
  }

  serverHarmed() {
    this.#harmedUntil = Infinity;
  }

  serverGone() {
    this.#harmedUntil = Date.now();
  }

  saw(event) {
    this.eventCounts[event] = (this.eventCounts[event] ?? 0) + 1;
  }

  /** Only the first failure of each kind is printed. */
  fail(kind, details, conversation) {
    this.failureCounts[kind] = (this.failureCounts[kind] ?? 0) + 1;
    if (this.failureCounts[kind] > 1) return;
    console.error(`\nFAILED at ${clock()}: ${kind}\n${details}`);
    if (conversation) console.error(`Thread ${conversation.id}:\n${conversation.diary}`);
    console.error(`The server:\n${this.server}`);
  }

  /** Counts a public call, and follows it. A quiet one stays out of the diary. */
  async call(kind, action, { detail = '', isQuiet, ...options } = {}) {
    const counts = (this.callCounts[kind] ??= { made: 0, succeeded: 0 });
    const name = `#${++this.calls} ${kind} ${detail}`.trim();
    const diary = isQuiet ? undefined : (options.conversation?.diary ?? this.server);
    counts.made++;
    diary?.note(name);
    const outcome = await this.follow(kind, action, options);
    if (!outcome.error) counts.succeeded++;
    diary?.note(`${name}: ${outcome.error ? outcome.error.code : 'resolved'}`);
    return outcome;
  }

  /** Resolves to `{ value }` or `{ error }`. `allows` says which errors a healthy server may cause. */
  async follow(kind, action, { conversation, allows } = {}) {
    const entry = { kind, conversation, since: Date.now() };
    const givenUp = new Promise((_, reject) => (entry.giveUp = reject));
    this.#pending.add(entry);
    try {
      return { value: await Promise.race([action(), givenUp]) };
    } catch (error) {
      const isLoss = SERVER_LOST.includes(error.code) && this.#harmedUntil >= entry.since;
      if (SERVER_LOST.includes(error.code)) this.#noteLoss(error.message);
      if (!isLoss && error.code !== 'HUNG' && !allows?.(error)) {
        this.fail(`${kind} failed with ${error.code}`, `Since ${clock(entry.since)}: ${error.stack}`, conversation);
      }
      return { error };
    } finally {
      this.#pending.delete(entry);
    }
  }

  checkForHangs() {
    for (const { kind, conversation, since, giveUp } of this.#pending) {
      if (Date.now() - since < HANG_MS) continue;
      this.fail(`${kind} hangs`, `It has been pending since ${clock(since)}.`, conversation);
      giveUp({ code: 'HUNG' });
    }
  }

  get isAnyPending() {
    return this.#pending.size > 0;
  }

  #noteLoss(message) {
    if (message !== this.#lastLoss) this.server.note(`a call fails: ${message.slice(0, 300)}`);
    this.#lastLoss = message;
  }
}
