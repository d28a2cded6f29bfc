import { once } from 'node:events';
import { originOf } from '../prompts.js';
import { check, checkObject, checkOptionalFunction, messageOf } from '../errors.js';
import { toJson } from '../json.js';
import { addon, callNative } from '../native.js';
import type { Answerer, ApprovalRequest, Audit } from '../types/approvals.js';
import { type OnAudit, actionOf, audit } from './action.js';
import { type TranscriptEntry, transcriptOf } from './transcript.js';

export interface ReviewerOptions {
  /** Calls the app's model and returns its text. */
  complete(request: { system: string; prompt: string; signal: AbortSignal }): Promise<string>;
  /** The user's own rules, in words. */
  policy?: string;
  /** When no verdict can be had. Default 'deny'. */
  fallback?: 'deny' | 'ask';
  /** For one review, retries included. Default 30000. */
  timeoutMs?: number;
  /** Default 2. */
  maxAttempts?: number;
  /** The conversation that led to a request. The default is that of its Codex thread. */
  transcript?(request: ApprovalRequest): TranscriptEntry[] | Promise<TranscriptEntry[]>;
  onAudit?: OnAudit;
}

type Finding = Pick<Audit, 'decision' | 'verdict' | 'problem'>;

export function reviewer(options: ReviewerOptions): Answerer {
  checkObject(options, 'options');
  const {
    complete,
    policy,
    fallback = 'deny',
    timeoutMs = 30_000,
    maxAttempts = 2,
    transcript,
    onAudit,
    ...unknown
  } = options;
  check(typeof complete === 'function', 'complete', 'a function that calls a model');
  check(policy === undefined || typeof policy === 'string', 'policy', 'text');
  check(fallback === 'deny' || fallback === 'ask', 'fallback', "'deny' or 'ask'");
  check(typeof timeoutMs === 'number' && timeoutMs > 0 && timeoutMs < 2 ** 31, 'timeoutMs', 'a finite time above 0');
  check(Number.isInteger(maxAttempts) && maxAttempts > 0, 'maxAttempts', '1 or more');
  checkOptionalFunction(transcript, 'transcript');
  checkOptionalFunction(onAudit, 'onAudit');
  check(
    Object.keys(unknown).length === 0,
    `option ${Object.keys(unknown)[0]}`,
    'complete, policy, fallback, timeoutMs, maxAttempts, transcript or onAudit',
  );
  const native = new (addon().NativeReviewer)(policy);

  async function consult(request: ApprovalRequest, signal: AbortSignal): Promise<Finding> {
    const thread = originOf(request)?.thread;
    const entries = await (transcript ? transcript(request) : thread ? transcriptOf(thread, signal) : []);
    const { kind, command, cwd, changes, params } = request;
    const question = JSON.parse(
      callNative(() => native.request(toJson(entries), toJson({ kind, command, cwd, changes, params }))),
    );
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      try {
        const reply = await complete({ ...question, signal });
        check(typeof reply === 'string', 'result of complete', 'text');
        return JSON.parse(callNative(() => native.judge(reply)));
      } catch (error) {
        if (attempt === maxAttempts) throw error;
      }
    }
  }

  async function review(request: ApprovalRequest): Promise<Finding> {
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(new Error(`no verdict within ${timeoutMs} ms`)), timeoutMs);
    request.signal.addEventListener('abort', () => over.abort(request.signal.reason), { signal: over.signal });
    try {
      // `complete` may ignore its signal.
      const cutShort = once(over.signal, 'abort').then(() => Promise.reject(over.signal.reason));
      return await Promise.race([consult(request, over.signal), cutShort]);
    } catch (error) {
      return { decision: fallback === 'deny' ? 'decline' : undefined, problem: messageOf(over.signal.reason ?? error) };
    } finally {
      clearTimeout(timer);
      over.abort();
    }
  }

  return async (request) => {
    if (request.signal.aborted) return undefined;
    const turn = [
      request.rootThreadId ?? '',
      request.rootTurnId ?? Reflect.get(request.params ?? {}, 'turnId') ?? '',
    ] as const;
    const problem = callNative(() => native.abstains(actionOf(request), ...turn));
    const finding: Finding = problem ? { problem } : await review(request);
    if (request.signal.aborted) return undefined;
    if (finding.decision) native.record(...turn, finding.decision === 'decline');
    audit(request, onAudit, { by: 'reviewer', ...finding });
    return finding.decision;
  };
}
