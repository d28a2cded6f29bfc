import type { Turn, Usage } from 'codex-host';

/**
 * The tokens that a session has used and DSH has not logged. DSH takes one count for each step, and none after a
 * cancel, so what is left then goes to the session's next step.
 */
export class TokenLedger {
  readonly #running = new Set<Turn>();
  /** What ended turns used, less all that was logged. */
  #balance: Usage | undefined;

  follow(turn: Turn): void {
    this.#running.add(turn);
    const settle = () => {
      this.#running.delete(turn);
      this.#balance = plus(this.#balance, turn.usage);
    };
    turn.result.then(settle, settle);
  }

  unlogged(): Usage | undefined {
    const usage = [...this.#running].reduce((sum, turn) => plus(sum, turn.usage), this.#balance);
    return usage && usage.totalTokens > 0 ? usage : undefined;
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
