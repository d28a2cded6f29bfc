// Codex's prompts as approval requests of DSH. Any client of DSH can allow one once or reject it; our card and other
// plugins can give any of Codex's decisions.
import { once } from 'node:events';
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { Outcome } from '@deepseek-ai/dsh-user-approval';
import type { Decision } from 'codex-host';
import type { Prompt } from '../approval-service.mjs';
import { callIdOf, itemIdOf } from '../mirrors.mjs';
import { subjectOf } from '../prompt-view.mjs';
import { describeDecision } from '../shared.mjs';
import { logDeciding } from './session-log.mjs';
import { stateOf } from './session-state.mjs';

const TOOL_NAMES = {
  command: 'bash',
  stdin: 'bash',
  'file-change': 'edit',
  permissions: 'codex_tool',
  'mcp-tool': 'codex_tool',
};
const GRANTS = ['accept', 'acceptForSession', 'acceptWithExecpolicyAmendment', 'allowHost'];

interface Shown {
  prompt: Prompt<Agent>;
  /** Closes DSH's request with an outcome of ours. */
  close(outcome: Outcome): void;
  closed: Promise<unknown>;
}

export class ApprovalPanel {
  readonly #ctx: Context;
  readonly #shown = new Map<string, Shown>();

  constructor(ctx: Context) {
    this.#ctx = ctx;
  }

  get prompts(): Prompt<Agent>[] {
    return [...this.#shown.values()].map(({ prompt }) => prompt);
  }

  /** `turnOver` withdraws the request as soon as DSH's turn ends, which is before Codex's does. */
  async ask(prompt: Prompt<Agent>, turnOver: AbortSignal | undefined): Promise<Outcome> {
    const { agent, id } = prompt;
    const approval = this.#ctx.get('approval');
    if (!agent || !approval) return 'unavailable';
    // DSH can ask only inside a turn, and a sub-agent may outlast it.
    if (stateOf(this.#ctx, agent.session).openTurn === null) {
      const logResult = logDeciding(this.#ctx, agent.session, 'user', itemIdOf(prompt), subjectOf(prompt));
      logResult('decline', { problem: 'It was asked between turns, when DSH cannot ask you.' });
      return 'unavailable';
    }
    const withdrawn = AbortSignal.any(turnOver ? [prompt.signal, turnOver] : [prompt.signal]);
    if (withdrawn.aborted) return 'cancelled';

    const [ours, over] = [Promise.withResolvers<Outcome>(), new AbortController()];
    this.#shown.set(id, { prompt, close: ours.resolve, closed: once(over.signal, 'abort') });
    const withdraw = () => {
      // An answer of ours aborts the prompt too, and DSH must not log that as cancelled.
      const isUnanswered = this.#shown.delete(id);
      if (isUnanswered) over.abort();
    };
    withdrawn.addEventListener('abort', withdraw, { signal: over.signal });
    const stopListening = this.#ctx.on(
      'approval/request',
      ({ signal }, next) => (signal === over.signal ? Promise.race([ours.promise, next()]) : next()),
      { prepend: true },
    );
    try {
      return await approval.request({
        agent,
        toolName: TOOL_NAMES[prompt.kind],
        callId: callIdOf(itemIdOf(prompt)),
        // DSH's own panel shows little else.
        reason: [subjectOf(prompt), prompt.reason].filter(Boolean).join(' — '),
        signal: over.signal,
      });
    } finally {
      this.#shown.delete(id);
      stopListening();
      // Takes the card off every page.
      over.abort();
    }
  }

  /** Resolves once none of the agent's prompts is shown. */
  async allClosed(agent: Agent): Promise<void> {
    const next = [...this.#shown.values()].find(({ prompt }) => prompt.agent === agent);
    if (next) await next.closed.then(() => this.allClosed(agent));
  }

  /** Call this just before the prompt is answered past DSH, whose log has only two outcomes for all decisions. */
  noteAnswer(id: string, decision: Decision): void {
    const shown = this.#shown.get(id);
    if (!shown?.prompt.agent) return;
    const { name, granted } = describeOrDecline(decision);
    this.#shown.delete(id);
    const { prompt } = shown;
    logDeciding(this.#ctx, shown.prompt.agent.session, 'user', itemIdOf(prompt), subjectOf(prompt))(name, { granted });
    shown.close(GRANTS.includes(name) ? 'allowed-once' : 'rejected');
  }
}

/** Another plugin may pass anything, and the host declines what is no decision. */
function describeOrDecline(decision: Decision): ReturnType<typeof describeDecision> {
  try {
    const described = describeDecision(decision);
    return [...GRANTS, 'denyHost', 'cancel'].includes(described.name) ? described : { name: 'decline' };
  } catch {
    return { name: 'decline' };
  }
}
