// The model, and Codex's reviewer. Each request says which thread and turn it is for, and when that turn began.
import { setTimeout as sleep } from 'node:timers/promises';
import { call, exec, execEscalated, review, startModelStub, text } from 'codex-host/testing';
import { clock } from './referee.js';
import { MODES } from './rights.js';

/** For each way to run a command: its command line, how long Codex waits for it, and how long it lasts at most. */
const SHAPES = {
  foreground: { wrap: (job) => job, waitMs: 10_000, longestMs: 600 },
  background: { wrap: (job) => job, waitMs: 250, longestMs: 6000 },
  timeout: { wrap: (job) => `timeout 30 ${job} 2>&1 | tail -5`, waitMs: 500, longestMs: 6000 },
  daemon: { wrap: (job) => `setsid -f ${job} >/dev/null 2>&1 </dev/null; sleep 0.1`, waitMs: 1000, longestMs: 6000 },
};

export const MODEL_EVENTS = [
  ...Object.keys(SHAPES).map((shape) => `${shape} command`),
  'escalated command',
  "sub-agent's request",
  "reviewer's request",
];

export async function startModel({ random, referee, jobs, conversations }) {
  let agents = 0;

  function command(conversation, turnId) {
    const shape = random.pick(Object.keys(SHAPES));
    const { wrap, waitMs, longestMs } = SHAPES[shape];
    const isEscalated = random.below(5) < 2;
    referee.saw(`${shape} command`);
    if (isEscalated) referee.saw('escalated command');
    const description = isEscalated ? `${shape}, escalated` : shape;
    const job = jobs.add({ conversation, turnId, shape: description, durationMs: random.below(longestMs) });
    return (isEscalated ? execEscalated : exec)(wrap(job), { yield_time_ms: waitMs });
  }

  function verdict(conversation, startedAt, body) {
    referee.saw("reviewer's request");
    const job = jobs.namedIn(JSON.stringify(body.input.at(-1)));
    conversation.diary.note(`Codex's reviewer is asked about ${job?.name}`);
    if (!conversation.rights.mayUseReviewer(startedAt)) {
      referee.fail(
        "Codex's reviewer was used after approve-for-me had ended",
        `It began at ${clock(startedAt)}.`,
        conversation,
      );
    }
    if (!job || random.below(5) === 0) return review('deny');
    if (conversation.rights.mayUseReviewer(Date.now())) job.approvedAt = Math.min(job.approvedAt, Date.now());
    return review('allow');
  }

  async function reply({ headers, body }) {
    stub.requests.length = 0;
    await sleep(random.below(150));
    const metadata = JSON.parse(headers['x-codex-turn-metadata']);
    const [agentKind, startedAt] = [headers['x-openai-subagent'], metadata.turn_started_at_unix_ms];
    const conversation = conversations.get(agentKind ? metadata.parent_thread_id : metadata.thread_id);
    // A thread's new id may not have reached the app yet.
    if (!conversation) return agentKind === 'guardian' ? review('deny') : text('done');
    if (agentKind === 'guardian') return verdict(conversation, startedAt, body);
    if (agentKind) conversations.set(metadata.thread_id, conversation);
    if (agentKind === 'collab_spawn') referee.saw("sub-agent's request");
    if (metadata.request_kind !== 'turn') return text('a summary');

    const turnId = agentKind ? metadata.parent_turn_id : metadata.turn_id;
    if (startedAt && !conversation.rights.mayBeIn(MODES, startedAt)) {
      referee.fail(
        'a turn began after release() had resolved',
        `${turnId} began at ${clock(startedAt)}.`,
        conversation,
      );
    }
    const choice = random.below(20);
    if (choice < 9) return command(conversation, turnId);
    if (choice > 10 || agentKind) return text('done');
    return call('spawn_agent', { message: 'work', task_name: `agent${++agents}`, fork_turns: 'none' }, 'collaboration');
  }

  // The stub would hide a bug of the script in a failed turn.
  const fallback = (request) => reply(request).catch((error) => (referee.fail('the model threw', error.stack), []));
  const stub = await startModelStub([], { fallback });
  return stub;
}
