import type { Turn, Usage } from 'codex-host';

const NONE: Usage = {
  uncachedInputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  outputTokens: 0,
  reasoningTokens: 0,
  totalTokens: 0,
};

/**
 * The tokens that a session has used and DSH has not logged. DSH takes one count for each step, and none after a
 * cancel, so what is left then goes to the session's next step.
 */
export class TokenLedger {
  readonly #running = new Set<Turn>();
  /** What ended turns used, less all that was logged. */
  #balance = NONE;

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
    return usage.totalTokens > 0 ? usage : undefined;
  }

  markLogged(usage: Usage): void {
    this.#balance = plus(this.#balance, usage, -1);
  }
}

function plus(usage: Usage, more: Usage, times = 1): Usage {
  const sum = { ...usage };
  for (const field of Object.keys(NONE) as (keyof Usage)[]) sum[field] += times * more[field];
  return sum;
}
