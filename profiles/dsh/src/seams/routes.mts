// The calls of our part of the page. DSH lets through only requests that have its login and come from its own origin.
import { createHash } from 'node:crypto';
import { type EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from '@deepseek-ai/cordis';
import { callIdOf, itemIdOf } from '../mirrors.mjs';
import { messageOf } from '../names.mjs';
import { decisionsOf, viewOf } from '../prompt-view.mjs';
import type { SandboxOffer } from '../sandbox-offer.mjs';
import { ROUTE_PREFIX, type Routes, type SessionMode, type Status } from '../shared.mjs';
import type { SignIn } from '../sign-in.mjs';
import type { Approvals } from './approvals.mjs';
import type { CodexSession } from './codex-session.mjs';

/** A proxy may cut a request that stays quiet for much longer. */
const POLL_MS = 20_000;
/** However fast a command prints, a page gets no more than one answer in this time. */
const PACE_MS = 80;

export interface Served {
  approvals: Approvals;
  signIn: SignIn;
  sandboxOffer: SandboxOffer;
  modes: SessionMode[];
  /** Emits a session's id when its status may have changed. */
  changes: EventEmitter;
  sessionOf(sessionId: string): CodexSession | undefined;
}

type Handlers = {
  [Name in keyof Routes]: (
    request: Parameters<Routes[Name]>[0],
    signal: AbortSignal,
  ) => Promise<ReturnType<Routes[Name]>>;
};

export function serveRoutes(ctx: Context, served: Served): void {
  for (const [name, handle] of Object.entries(handlersOf(served))) {
    ctx.connection.fetch.register({
      path: `/api/${ROUTE_PREFIX}${name}`,
      methods: ['POST'],
      requestBody: 'buffered',
      async fetch(request) {
        const { rpcId, payload } = Object(await request.json().catch(() => undefined));
        if (typeof rpcId !== 'string') return new Response('Expected a JSON request with an rpcId.', { status: 400 });
        const result = await handle(Object(payload), request.signal).then(
          (value) => ({ ok: true, value }),
          (error) => ({ ok: false, error: { code: `${ROUTE_PREFIX}failed`, message: messageOf(error), details: {} } }),
        );
        return Response.json({ type: 'server-response', rpcId, result });
      },
    });
  }
}

function handlersOf({ approvals, signIn, sandboxOffer, modes, changes, sessionOf }: Served): Handlers {
  const activityOf = (sessionId: string) => sessionOf(sessionId)?.activity.read() ?? { commands: {}, subAgents: {} };
  function read(sessionId: string) {
    const status: Status = { modes, login: signIn.login, sandbox: sandboxOffer.sandbox, ...activityOf(sessionId) };
    return { version: createHash('sha256').update(JSON.stringify(status)).digest('base64'), status };
  }

  return {
    async status({ sessionId, seen }, signal) {
      if (typeof sessionId !== 'string') throw new TypeError('Expected a sessionId.');
      if (seen === undefined) {
        void signIn.check();
        void sandboxOffer.check();
        return read(sessionId);
      }
      if (read(sessionId).version === seen) {
        const over = AbortSignal.any([signal, AbortSignal.timeout(POLL_MS)]);
        await once(changes, sessionId, { signal: over }).catch(() => {});
      }
      await sleep(PACE_MS);
      return read(sessionId);
    },

    async setMode({ sessionId, mode }) {
      const session = sessionOf(sessionId);
      if (!session) throw new Error('This Codex session is not open. Reload the page.');
      await session.chooseMode(mode);
      return null;
    },

    async prompt({ sessionId, callId }) {
      const prompt = approvals
        .shown()
        .find((shown) => shown.agent?.id === sessionId && callIdOf(itemIdOf(shown)) === callId);
      return prompt ? viewOf(prompt, activityOf(sessionId).subAgents) : null;
    },

    async decide({ id, choice }) {
      const prompt = approvals.shown().find((shown) => shown.id === id);
      if (!prompt) return false;
      const decision = decisionsOf(prompt).find((_, index) => index === choice);
      if (!decision) throw new TypeError('That is none of the decisions that this prompt offers.');
      return approvals.respond(id, decision);
    },

    signIn: async () => signIn.begin(),

    async cancelSignIn() {
      signIn.cancel();
      return null;
    },

    async setUpSandbox({ isUnelevated }) {
      // The mode is always named, so that only the user's own click gets them the weaker sandbox.
      sandboxOffer.begin(isUnelevated === true ? 'unelevated' : 'elevated');
      return null;
    },
  };
}
