// A seeded script of public calls runs twice: undisturbed, and with a restart or a narrowing between its steps.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pause, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { failure } from '../support/events.js';
import { enqueue, turnsEnded } from '../support/queue.js';
import { seeded } from '../support/random.js';
import { ASK, FULL, READ_ONLY } from '../support/real.js';
import { signedOut } from '../support/signed-in.js';

/** More seeds make a longer search, as in `SEEDS=200 pnpm test restart-differential`. */
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 4) }, (_, index) => index + 1);
const MODELS = ['gpt-5.5', 'gpt-5.4'];
const EFFORTS = ['low', 'medium', 'high'];
const CHOICES = {
  model: MODELS,
  effort: EFFORTS,
  summary: ['concise', 'detailed'],
  serviceTier: ['priority', null],
  collaborationMode: [{ mode: 'plan' }, { mode: 'default' }],
};

/** Some of the settings, each with one of its values. */
function someSettings({ pick, chance }) {
  const names = Object.keys(CHOICES).filter(() => chance(0.3));
  return Object.fromEntries(names.map((name) => [name, pick(CHOICES[name])]));
}

async function say(user, message, options) {
  const queued = user.queued.splice(0).length;
  const ended = turnsEnded(user.thread, 1 + queued);
  await user.thread.startTurn(message, options);
  await ended;
}

const STEPS = {
  turn: (user, random) => say(user, `turn ${random.below(1000)}`, someSettings(random)),
  refusedTurn: (user, random) => failure(user.thread.startTurn('x'.repeat(1_100_000), someSettings(random))),
  settings: (user, random) => user.thread.request('thread/settings/update', someSettings(random)),
  mode: (user, { pick }) => user.thread.setMode(pick([READ_ONLY, ASK, FULL])),
  folder: (user, { pick }) => user.thread.setCwd(pick([user.cwd, user.outside])),
  async compact(user) {
    if (user.thread.binding && user.queued.length === 0) await (await user.thread.compact()).result;
  },
  inject(user, random) {
    const content = [{ type: 'input_text', text: `injected ${random.below(1000)}` }];
    return user.thread.request('thread/inject_items', { items: [{ type: 'message', role: 'user', content }] });
  },
  revert: ({ thread }) => thread.binding && thread.request('thread/revert', { beforeTurnId: thread.binding.turnId }),
  async queueAndStop(user, random) {
    const asked = new Promise((resolve) => user.stub.push(() => (resolve(), pause())));
    const turn = await user.thread.startTurn('to be stopped');
    await asked;
    user.queued.push(await enqueue(user.thread, `queued ${random.below(1000)}`));
    await turn.interrupt();
  },
  async startQueue(user) {
    if (user.queued.length === 0) return;
    const ended = turnsEnded(user.thread, user.queued.splice(0).length);
    await user.thread.request('thread/queue/start');
    await ended;
  },
  skills(user, { pick }) {
    const name = pick(['baking', 'rowing']);
    mkdirSync(join(user.base, name, name), { recursive: true });
    writeFileSync(join(user.base, name, name, 'SKILL.md'), `---\nname: ${name}\ndescription: About ${name}.\n---\n`);
    return user.host.request('skills/extraRoots/set', { extraRoots: [join(user.base, name)] });
  },
  defaults({ host }, { pick }) {
    const defaults = { model: pick(MODELS), model_reasoning_effort: pick(EFFORTS), service_tier: 'priority' };
    const edits = Object.entries(defaults).map(([keyPath, value]) => ({ keyPath, value, mergeStrategy: 'replace' }));
    return host.request('config/batchWrite', { edits });
  },
  async login(user, random) {
    await user.host.request('account/logout');
    user.tokens = user.service.issueTokens();
    const key = { type: 'apiKey', apiKey: `key-${random.below(1000)}` };
    await user.host.signIn(random.pick([key, { type: 'chatgptAuthTokens', ...user.tokens }]));
  },
  async reopen(user, { pick }) {
    if (!user.thread.binding || user.queued.length > 0) return;
    const { binding, mode } = user.thread;
    await user.thread.release();
    const options = { mode, developerInstructions: pick(['Be brief.', 'Be thorough.']) };
    user.thread = await user.host[pick(['resumeThread', 'forkThread'])](binding, options);
  },
};

const DISTURBANCES = [
  ({ host }) => host.stop(),
  async ({ thread }) => {
    const { mode } = thread;
    await thread.setMode(READ_ONLY);
    await thread.setMode(mode);
  },
];

/** Gives what the app saw of the thread after each step, and what the model was sent. */
async function play(seed, disturb) {
  const user = await signedOut({ fallback: text('ok'), onTokenRefresh: () => user.tokens });
  const random = seeded(seed);
  await user.host.signIn({ type: 'apiKey', apiKey: 'first-key' });
  const options = {
    model: random.pick([undefined, ...MODELS]),
    baseInstructions: 'Help.',
    developerInstructions: 'Be brief.',
  };
  Object.assign(user, { thread: await user.start(options), queued: [] });
  const seen = [];
  for (const name of [...random.shuffled([...Object.keys(STEPS), 'turn', 'turn', 'turn', 'settings']), 'turn']) {
    await STEPS[name](user, random);
    await disturb(user);
    seen.push(`${name}: ${user.thread.model} ${user.thread.effort} ${user.thread.mode}`);
  }
  await user.host.close();
  return { seen, sent: user.stub.requests.map((request) => comparable(request, user.base)) };
}

/** Without the ids and the paths, which differ between any two runs. */
function comparable({ headers, body }, base) {
  const unique = new Set(['id', 'client_metadata', 'prompt_cache_key', 'internal_chat_message_metadata_passthrough']);
  // Codex itself tells the model of a switch if it resumes injected items, and the first turn then names another model.
  const firstTurn = body.input.findIndex(({ content }) => /^(turn \d|to be stopped)/.test(content?.[0].text));
  const input = body.input.filter(
    ({ content }, index) => index > firstTurn || !content?.[0].text.startsWith('<model_switch>'),
  );
  const json = JSON.stringify({ ...body, input }, (key, value) => (unique.has(key) ? undefined : value));
  return { authorization: headers.authorization, ...JSON.parse(json.replaceAll(base, '')) };
}

test.each(SEEDS)('the model is sent the same with and without restarts, for seed %i', async (seed) => {
  const { pick } = seeded(-seed);
  const [calm, disturbed] = await Promise.all([play(seed, () => {}), play(seed, (user) => pick(DISTURBANCES)(user))]);
  expect(calm.sent.length).toBeGreaterThan(4);
  expect(disturbed.seen).toEqual(calm.seen);
  calm.sent.forEach((request, index) =>
    expect(disturbed.sent[index], `request ${index} of ${calm.seen}`).toEqual(request),
  );
  expect(disturbed.sent).toHaveLength(calm.sent.length);
});
