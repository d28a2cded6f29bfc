// `ctx.codexApproval`: the host's broker, with a waterfall and backends in place of an answerer chain.
import type { Answerers, ApprovalRequest, CodexHost, Decision, OwnApprovalOptions } from 'codex-host';

/** `agent` is the DSH agent on whose behalf it is asked. */
export type Prompt<Agent> = ApprovalRequest & { requestId: string; agent?: Agent };

export interface Backend<Agent> {
  id: string;
  capabilities: Record<
    'sessionGrant' | 'execpolicyAmendment' | 'networkAmendment' | 'richPresentation' | 'declineCancelDistinction',
    boolean
  >;
  /** `undefined` passes to the next backend. */
  decide(prompt: Prompt<Agent>): Promise<Decision | undefined>;
}

export interface OneShotOptions<Agent> {
  id: string;
  /** DSH has one way to say no, and Codex two. */
  rejectionDecision: 'decline' | 'cancel';
  request(prompt: Prompt<Agent>): Promise<'allowed-once' | 'rejected' | 'cancelled' | 'unavailable'>;
}

/** For a panel that can only allow once or reject, as DSH's does. */
export function createDshOneShotCompatibilityBackend<Agent>({
  id,
  rejectionDecision,
  request,
}: OneShotOptions<Agent>): Backend<Agent> {
  if (rejectionDecision !== 'decline' && rejectionDecision !== 'cancel') {
    throw new TypeError("rejectionDecision has to be 'decline' or 'cancel'.");
  }
  const decisions = {
    'allowed-once': 'accept',
    rejected: rejectionDecision,
    cancelled: 'cancel',
    unavailable: undefined,
  } as const;
  return {
    id,
    capabilities: Object.freeze({
      sessionGrant: false,
      execpolicyAmendment: false,
      networkAmendment: false,
      richPresentation: false,
      declineCancelDistinction: false,
    }),
    decide: async (prompt) => decisions[await request(prompt)],
  };
}

interface Parts<Agent> {
  isClaimed(prompt: Prompt<Agent>): Promise<boolean>;
  respond(requestId: string, decision: Decision): boolean;
  /** Asks the user. */
  lastBackend: Backend<Agent>;
}

export function approvalService<Agent>(host: () => CodexHost, { isClaimed, respond, lastBackend }: Parts<Agent>) {
  const registered = new Set<Backend<Agent>>();
  const backends = () => [...registered, lastBackend];

  const answerersFor = (agent: Agent | undefined): Answerers => [
    async (request) => {
      const prompt = Object.freeze({ ...request, requestId: request.id, agent });
      if (await isClaimed(prompt)) return undefined;
      for (const backend of backends()) {
        const decision = request.signal.aborted ? undefined : await backend.decide(prompt);
        if (decision !== undefined) return decision;
      }
      return 'decline';
    },
    // A listener that has claimed it answers through `respond`.
    'defer',
  ];

  const service = {
    request: ({ agent, ...options }: OwnApprovalOptions & { agent?: Agent }) =>
      host().requestApproval({ ...options, onApproval: answerersFor(agent) }),
    respond,
    pending: () =>
      host()
        .pendingApprovals()
        .map((prompt) => ({ ...prompt, requestId: prompt.id })),
    createSessionCache: () => host().createApprovalCache(),
    backends: () => backends().map(({ id, capabilities }) => ({ id, capabilities })),
    /** Asked before DSH's own panel. Returns the function that removes it. */
    registerBackend(backend: Backend<Agent>) {
      registered.add(backend);
      return () => void registered.delete(backend);
    },
  };
  return { service, answerersFor };
}
