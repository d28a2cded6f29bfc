// One user, who does anything at any time, and often does not wait for it.
import { setTimeout as sleep } from 'node:timers/promises';
import { Conversation } from './conversation.js';
import { MODES } from './rights.js';

/** Then the user begins another conversation, so that no history grows long. */
const MOST_TURNS = 20;
/** A turn costs Codex a hundred times as much as a read. Reads fill the gaps, and meet every transition. */
const MOST_READS_PER_STEP = 44;

/** Rows of weight, kind of call and action, as a list to pick from. */
const weighted = (rows) => rows.flatMap(([weight, ...row]) => Array(weight).fill(row));

const onHost = (kind, action) => [
  kind,
  ({ host, referee }) => referee.call(kind, () => action(host), { isQuiet: true }),
];
const hostRead = (method, params) => onHost(method, (host) => host.request(method, params));
const threadRead = (method) => [method, ({ conversation }) => conversation.request(method, {}, { isQuiet: true })];

const HOST_READS = weighted([
  [20, ...hostRead('thread/loaded/list')],
  [6, ...onHost('inspect', (host) => host.inspect())],
  [4, ...onHost('pendingApprovals', (host) => host.pendingApprovals())],
  [4, ...onHost('account', (host) => host.account())],
  [2, ...onHost('allowedModes', (host) => host.allowedModes())],
  [1, ...onHost('models', (host) => host.models())],
]);
const ALL_READS = [
  ...HOST_READS,
  ...weighted([
    [20, 'commands', ({ conversation }) => conversation.commands()],
    [16, ...threadRead('thread/goal/get')],
    [10, ...threadRead('thread/backgroundTerminals/list')],
    [3, ...threadRead('thread/read')],
  ]),
];

const ACTIONS = weighted([
  [16, 'startTurn', ({ conversation }) => conversation.startTurn()],
  [2, 'review', ({ conversation }) => conversation.review()],
  [1, 'compact', ({ conversation }) => conversation.compact()],
  [3, 'steer', ({ conversation, turn }) => turn && conversation.steer(turn)],
  [5, 'interrupt', ({ conversation, turn }) => turn && conversation.interrupt(turn)],
  [7, 'setMode', ({ conversation, mode }) => conversation.setMode(mode)],
  [2, 'set goal', ({ conversation }) => conversation.setGoal()],
  [2, 'pause goal', ({ conversation }) => conversation.pauseGoal()],
  [2, 'clear goal', ({ conversation }) => conversation.clearGoal()],
  [2, 'queue', ({ conversation }) => conversation.enqueue()],
  [4, 'stopCommand', ({ conversation }) => conversation.stopCommand()],
  // Stop, and another mode in the same tick.
  [
    2,
    'setMode',
    ({ conversation, turn, mode }) => Promise.all([turn && conversation.interrupt(turn), conversation.setMode(mode)]),
  ],
  // The gap between two turns of a goal or a queue is too short to hit by chance.
  [6, 'setMode', betweenTurns],
]);

export const CALL_KINDS = [
  ...new Set([...ACTIONS, ...ALL_READS].map(([kind]) => kind)),
  'startThread',
  'resumeThread',
  'forkThread',
  'release',
  'answerApproval',
  'thread/turns/list',
];

async function betweenTurns({ conversation, random, mode }) {
  const { thread } = conversation;
  await Promise.race([thread.activeTurn?.result.catch(() => {}), sleep(1500)]);
  if (thread !== conversation.thread) return;
  if (random.below(3) === 0) await random.pick([conversation.clearGoal, conversation.pauseGoal]).call(conversation);
  await (random.below(6) === 0 ? conversation.review() : conversation.setMode(mode));
}

export async function useUntilOver(storm) {
  let source;
  while (!storm.isOver()) {
    const conversation = new Conversation(storm);
    const isFork = source?.forkPoint && storm.random.below(3) === 0;
    if (!(await (isFork ? conversation.forkFrom(source) : conversation.start()))) continue;
    await converse({ ...storm, conversation });
    // A fork of a fork would have a longer history each time.
    source = isFork ? undefined : conversation;
  }
}

async function converse(context) {
  const { conversation, random, isOver } = context;
  const isDone = () => isOver() || conversation.turns.length >= MOST_TURNS;
  do {
    for (let steps = random.below(40); steps > 0 && !isDone(); steps--) await step(context);
    if (random.below(2)) void act(context);
    const released = conversation.release();
    if (random.below(4) === 0) void act(context);
    if (!(await released)) return;
    if (random.below(2)) await sleep(random.below(600));
    await conversation.checkHistory();
    // Codex may have stored nothing of a thread whose first turn was cut short.
  } while (!isDone() && conversation.completed.length > 0 && random.below(4) > 0 && (await conversation.resume()));
}

function act(context) {
  const { conversation, random } = context;
  const turn = random.below(4) > 0 ? conversation.turns.at(-1) : random.pick(conversation.turns.slice(-4));
  const [, action] = random.pick(ACTIONS);
  return action({ ...context, turn, mode: random.pick(MODES) });
}

async function step(context) {
  const { random } = context;
  const acted = act(context);
  if (random.below(4) === 0) return;
  if (random.below(3) > 0) await acted;
  // A thread's own reads load it, so some steps make none.
  const reads = random.below(3) === 0 ? HOST_READS : ALL_READS;
  const [count, batchSize] = [random.below(MOST_READS_PER_STEP), random.pick([2, 4, 12])];
  for (let made = 0; made < count; made += batchSize) {
    await Promise.all(Array.from({ length: batchSize }, () => random.pick(reads)[1](context)));
    await sleep(random.below(batchSize * 16));
  }
}
