// One thread, through all its releases and resumes. Each method is a public call, with the errors that it may have.
import { setTimeout as sleep } from 'node:timers/promises';
import { Diary } from './referee.js';
import { MODES, Rights } from './rights.js';

const DECISIONS = ['accept', 'accept', 'accept', 'acceptForSession', 'decline', 'cancel'];

const codeIs = (code) => (error) => error.code === code;
const codexSays = (words) => (error) => error.code === 'SERVER_ERROR' && words.test(error.message);

export class Conversation {
  diary = new Diary();
  rights = new Rights();
  /** The latest Thread object, also once it is released. */
  thread;
  turns = [];
  /** Ids of the turns whose result was 'completed'. */
  completed = [];
  /** The latest of them that Codex can fork at. */
  forkPoint;
  #released = new WeakSet();
  #storm;

  constructor(storm) {
    this.#storm = storm;
  }

  get id() {
    return this.thread?.id;
  }

  start() {
    const { host, folders } = this.#storm;
    return this.#open('startThread', (options) => host.startThread({ ...options, cwd: folders.cwd }));
  }

  resume() {
    return this.#open('resumeThread', (options) => this.#storm.host.resumeThread(this.thread.binding, options));
  }

  forkFrom(source) {
    return this.#open('forkThread', (options) => this.#storm.host.forkThread(source.forkPoint, options));
  }

  async startTurn() {
    const { value: turn } = await this.#begin('startTurn', (thread) => thread.startTurn('go'));
    turn?.result.then(
      ({ status, binding }) => status === 'completed' && (this.forkPoint = binding),
      () => {},
    );
  }

  review() {
    return this.#begin('review', (thread) => thread.review({ type: 'custom', instructions: 'Look it over.' }));
  }

  compact() {
    return this.#begin('compact', (thread) => thread.compact());
  }

  async steer(turn) {
    // A review and a compaction take no input. Codex 0.149.1 knows a review by its reviewer's turn id.
    const isRefusal = codexSays(/cannot steer|expected active turn id/);
    const allows = (error) => error.code === 'TURN_ENDED' || isRefusal(error);
    await this.#call('steer', () => turn.steer('more'), { detail: turn.id, allows });
  }

  async interrupt(turn) {
    this.rights.interrupting(turn.id);
    const { error } = await this.#call('interrupt', () => turn.interrupt(), { detail: turn.id });
    if (!error) this.rights.interrupted(turn.id);
  }

  async setMode(mode) {
    const change = this.rights.asking(mode);
    const options = { detail: mode, allows: codeIs('TURN_ACTIVE') };
    const { error } = await this.#call('setMode', (thread) => thread.setMode(mode), options);
    if (['TURN_ACTIVE', 'THREAD_RELEASED'].includes(error?.code)) change.refused();
    else if (error) change.failed();
    else if (change.resolved()) this.#storm.referee.saw('narrowing');
  }

  setGoal() {
    return this.request('thread/goal/set', { objective: 'Keep going.', status: 'active' }, { kind: 'set goal' });
  }

  pauseGoal() {
    return this.request(
      'thread/goal/set',
      { status: 'paused' },
      { kind: 'pause goal', allows: codexSays(/no goal exists/) },
    );
  }

  clearGoal() {
    return this.request('thread/goal/clear', {}, { kind: 'clear goal' });
  }

  enqueue() {
    const params = {
      input: [{ type: 'text', text: 'queued', text_elements: [] }],
      clientUserMessageId: crypto.randomUUID(),
    };
    return this.#call('queue', (thread) => thread.request('thread/queue/add', params));
  }

  async commands() {
    return (await this.#call('commands', (thread) => thread.commands(), { isQuiet: true })).value ?? [];
  }

  async stopCommand() {
    const { thread } = this;
    const command = this.#storm.random.pick(await this.commands());
    if (!command || thread !== this.thread) return;
    await this.#call('stopCommand', () => thread.stopCommand(command.processId), { detail: command.processId });
  }

  request(method, params, { kind = method, ...options } = {}) {
    return this.#call(kind, (thread) => thread.request(method, params), options);
  }

  /** False if it failed. */
  async release() {
    this.#released.add(this.thread);
    this.rights.releasing();
    const { error } = await this.#storm.referee.call('release', () => this.thread.release(), { conversation: this });
    if (!error) this.rights.released();
    return !error;
  }

  /** For a released thread, whose history Codex has finished writing. */
  async checkHistory() {
    const { host, referee } = this.#storm;
    const missing = new Set(this.completed);
    for (let cursor; missing.size > 0 && cursor !== null;) {
      const params = { threadId: this.id, cursor, limit: 100, itemsView: 'notLoaded' };
      const list = () => host.request('thread/turns/list', params);
      const { value: page } = await referee.call('thread/turns/list', list, { conversation: this });
      if (!page) return;
      for (const { id } of page.data) missing.delete(id);
      cursor = page.nextCursor;
    }
    if (missing.size > 0) referee.fail('a completed turn is missing from the history', [...missing].join(', '), this);
  }

  /** False if it failed. */
  async #open(kind, open) {
    const { random, referee, conversations } = this.#storm;
    const mode = random.pick(MODES);
    const onApproval = random.below(2)
      ? (request) => this.#answer(request)
      : [(request) => this.#defer(request), 'defer'];
    const change = this.rights.asking(mode);
    const options = { conversation: this, detail: mode };
    const { value: thread } = await referee.call(kind, () => open({ mode, onApproval }), options);
    if (!thread) return (change.failed(), false);
    change.resolved();
    this.thread = thread;
    conversations.set(thread.id, this);
    thread.on('changed', ({ id }) => conversations.set(id, this));
    thread.on('turn', (turn) => void this.#follow(turn));
    return true;
  }

  async #follow(turn) {
    this.turns.push(turn);
    this.diary.note(`turn ${turn.id} begins`);
    const { value, error } = await this.#storm.referee.follow("a turn's result", () => turn.result, {
      conversation: this,
    });
    this.diary.note(`turn ${turn.id}: ${value?.status ?? error.code} ${value?.error?.message ?? ''}`);
    if (value) this.#storm.referee.saw(`${value.status} turn`);
    if (value?.status === 'completed') this.completed.push(turn.id);
  }

  #begin(kind, action) {
    return this.#call(kind, action, { allows: codeIs('TURN_ACTIVE') });
  }

  #call(kind, action, { allows, ...options } = {}) {
    const { thread } = this;
    const isAllowed = (error) => (error.code === 'THREAD_RELEASED' && this.#released.has(thread)) || allows?.(error);
    return this.#storm.referee.call(kind, () => action(thread), { ...options, conversation: this, allows: isAllowed });
  }

  /** At once, after a while, or in the very tick of a Stop. */
  async #hesitate({ rootTurnId }) {
    const { random } = this.#storm;
    const moment = random.below(8);
    if (moment > 3) await sleep(random.below(moment === 7 ? 2000 : 300));
    const turn = moment === 0 && this.turns.find(({ id }) => id === rootTurnId);
    if (turn) void this.interrupt(turn);
  }

  #decide({ command }) {
    const { random, jobs, referee } = this.#storm;
    const [decision, job] = [random.pick(DECISIONS), jobs.namedIn(command ?? '')];
    if (!job) return 'decline';
    const isInTime = this.rights.mayAccept(job.turnId);
    this.diary.note(`the app answers ${job.name}: ${decision}${isInTime ? '' : ', too late'}`);
    referee.saw(isInTime ? 'answer in time' : 'answer too late');
    if (isInTime && decision.startsWith('accept')) job.approvedAt = Math.min(job.approvedAt, Date.now());
    return decision;
  }

  async #answer(request) {
    await this.#hesitate(request);
    return this.#decide(request);
  }

  #defer(request) {
    const { host, referee } = this.#storm;
    const answer = () => host.answerApproval(request.id, this.#decide(request));
    void this.#hesitate(request).then(() => referee.call('answerApproval', answer, { isQuiet: true }));
  }
}
