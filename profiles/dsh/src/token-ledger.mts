import type { Thread, Turn, Usage } from 'codex-host';

/**
 * The tokens that a session and its sub-agents have used and DSH has not logged. DSH takes one count for each step,
 * and none after a cancel or between turns, so what is left then goes to the session's next step.
 */
export class TokenLedger {
  readonly #threads = new Set<Thread>();
  readonly #running = new Set<Turn>();
  /** What ended turns used, less all that was logged. */
  #balance: Usage | undefined;

  follow(thread: Thread, turn: Turn): void {
    this.#threads.add(thread);
    this.#running.add(turn);
    const settle = () => {
      this.#running.delete(turn);
      this.#balance = plus(this.#balance, turn.usage);
    };
    turn.result.then(settle, settle);
  }

  /** It may be all zeros. DSH shows a turn's total only if each of its steps has a count. */
  unlogged(): Usage | undefined {
    const ofTurns = [...this.#running].map((turn) => turn.usage);
    const ofSubAgents = [...this.#threads].map((thread) => thread.subAgentUsage);
    return [...ofTurns, ...ofSubAgents].reduce((sum, part) => plus(sum, part), this.#balance);
  }

  markLogged(usage: Usage): void {
    this.#balance = plus(this.#balance, usage, -1);
  }
}

function plus(usage: Usage | undefined, more: Usage, times = 1): Usage {
  const sum = { ...more };
  for (const field of Object.keys(more) as (keyof Usage)[]) sum[field] = (usage?.[field] ?? 0) + times * more[field];
  return sum;
}
