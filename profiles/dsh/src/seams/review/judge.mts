// Asks the rules and the reviewer about a call, and records what they say in the session's log.
import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { Session } from '@deepseek-ai/dsh-session';
import type { Answerer, ApprovalRequest, Audit } from 'codex-host';
import { itemIdOf } from '../../mirrors.mjs';
import { messageOf } from '../../names.mjs';
import { subjectOf } from '../../prompt-view.mjs';
import { LOOP_NOTICE, type LogResult, logDeciding, notice } from '../session-log.mjs';
import { stateOf } from '../session-state.mjs';
import { type ReviewAnswerers, type ReviewConfig, answerersOf } from './answerers.mjs';
import { rootOf, transcriptOf } from './transcript.mjs';

/** `undefined` leaves the call to the user. */
export type Ruling = Audit['decision'];
type Finding = Omit<Audit, 'approval' | 'by'>;

export class Judge {
  /** What is wrong with the configuration. Everything is then declined, so that no rule that the user counts on is skipped. */
  readonly mistake: string | undefined;
  readonly #ctx: Context;
  readonly #tellsModel: boolean;
  readonly #answerers: ReviewAnswerers = {};
  /** By the id of the request. */
  readonly #underWay = new Map<string, { session: Session; finding?: Finding }>();

  constructor(ctx: Context, config: ReviewConfig) {
    this.#ctx = ctx;
    this.#tellsModel = config.reviewNotify === true;
    try {
      this.#answerers = answerersOf(ctx, config, {
        onAudit: (audit) => void Object.assign(this.#underWay.get(audit.approval.id) ?? {}, { finding: audit }),
        transcript: ({ id }) => transcriptOf(this.#underWay.get(id)?.session),
      });
    } catch (error) {
      this.mistake = `The codex-review row has a mistake. ${messageOf(error)}`;
    }
  }

  /** With `onlyDeny`, a rule that would accept is passed over. */
  async byRules(agent: Agent, request: ApprovalRequest, { onlyDeny = false } = {}): Promise<Ruling> {
    const finding: Finding | undefined = this.mistake
      ? { decision: 'decline', problem: this.mistake }
      : await this.#ask(this.#answerers.byRules, agent, request);
    if (!finding || (onlyDeny && finding.decision !== 'decline')) return undefined;
    return this.#record(agent, finding, this.#logDeciding(agent, 'rules', request));
  }

  async byModel(agent: Agent, request: ApprovalRequest): Promise<Ruling> {
    if (!this.#answerers.byModel || request.signal.aborted) return undefined;
    // Logged first, so that the page can show the review while it runs.
    const logResult = this.#logDeciding(agent, 'reviewer', request);
    const finding = await this.#ask(this.#answerers.byModel, agent, request);
    if (!finding) return void logResult('withdrawn');
    // DSH asks the user nothing for such an agent, as for each of its own sub-agents.
    const isAlone = stateOf(this.#ctx, agent.session).approval === 'never';
    return this.#record(
      agent,
      { ...finding, decision: finding.decision ?? (isAlone ? 'decline' : undefined) },
      logResult,
    );
  }

  async #ask(answerer: Answerer | undefined, agent: Agent, request: ApprovalRequest): Promise<Finding | undefined> {
    this.#underWay.set(request.id, { session: rootOf(this.#ctx, agent.session) });
    try {
      await answerer?.(request);
      return this.#underWay.get(request.id)?.finding;
    } finally {
      this.#underWay.delete(request.id);
    }
  }

  #logDeciding({ session }: Agent, by: Audit['by'], request: ApprovalRequest): LogResult {
    return logDeciding(this.#ctx, session, by, itemIdOf(request), subjectOf(request) || request.rawJson);
  }

  #record(agent: Agent, { decision, rule, verdict, problem }: Finding, logResult: LogResult): Ruling {
    logResult(decision ?? 'ask', { rule, verdict, problem });
    // An agent that is being disposed takes no message.
    if (this.#tellsModel && this.#ctx.agents.get(agent.id) === agent) {
      const ground = rule ? `Rule: ${rule}` : (problem ?? verdict?.rationale ?? '');
      agent.inject(notice(`Automatic review: ${decision ?? 'ask'}. ${ground}`, `${LOOP_NOTICE}/review`));
    }
    return decision;
  }
}
