import { join } from 'node:path';
import type { Audit, Mode, TraceRecord } from 'codex-host';
import { rules } from 'codex-host/review';
import { type Backend, accountBackend, hasLogin, scriptedBackend } from './backend.js';
import type { Actions, RuleLists, Update, View } from './bridge.js';
import { Conversations } from './conversations.js';
import { Store } from './store.js';

const TIMELINE_LENGTH = 200;
const AUDITS_LENGTH = 50;

/** What the workbench needs of Electron. */
export interface Desktop {
  update(update: Update): void;
  openUrl(url: string): Promise<void>;
  chooseFolder(): Promise<string | undefined>;
}

interface Session extends Backend, Pick<View, 'models' | 'modes' | 'notice'> {
  conversations: Conversations;
}

/** Runs on the user's login if there is one, and on the scripted model until there is. */
export class Workbench {
  readonly #userData: string;
  readonly #desktop: Desktop;
  readonly #account = accountBackend();
  readonly #timeline: TraceRecord[] = [];
  readonly #audits: Audit[] = [];
  #ruleLists: RuleLists = { approve: [], deny: [] };
  #rules = rules(this.#ruleLists);
  #session: Promise<Session>;
  #signIn: AbortController | undefined;

  readonly actions: Actions = {
    view: () => this.#view(),
    create: async () => {
      const { demoFolder, conversations } = await this.#session;
      const cwd = demoFolder ?? (await this.#desktop.chooseFolder());
      return cwd && conversations.create(cwd);
    },
    open: async (id) => (await this.#session).conversations.open(id),
    send: async (id, text) => (await this.#session).conversations.send(id, String(text)),
    stop: async (id) => (await this.#session).conversations.stop(id),
    fork: async (id) => (await this.#session).conversations.fork(id),
    setMode: async (id, mode: Mode) => (await this.#session).conversations.setMode(id, mode),
    setModel: async (id, model) => (await this.#session).conversations.setModel(id, String(model)),
    answer: async (id, decision) => void (await this.#session).host.answerApproval(id, decision),
    setRules: async ({ approve, deny }) => {
      this.#rules = rules({ approve, deny });
      this.#ruleLists = { approve, deny };
      await this.#changed();
    },
    signIn: () => this.#switchToAccount(),
    cancelSignIn: async () => this.#signIn?.abort(),
    inspect: async () => ({ ...(await (await this.#session).host.inspect()), timeline: this.#timeline }),
    disturb: async (how) => {
      const { host } = await this.#session;
      if (how === 'stop') await host.stop();
      else process.kill((await host.start()).pid, how === 'freeze' ? 'SIGSTOP' : 'SIGKILL');
    },
  };

  constructor(userData: string, desktop: Desktop) {
    this.#userData = userData;
    this.#desktop = desktop;
    this.#account.host.on('trace', this.#record);
    this.#session = this.#chooseBackend();
    // The window hears of a failure through its first call.
    this.#session.catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#account.close(), this.#session.then((session) => session.close())]);
  }

  readonly #record = (record: TraceRecord) => {
    if (this.#timeline.push(record) > TIMELINE_LENGTH) this.#timeline.shift();
  };

  readonly #changed = async () => this.#desktop.update({ view: await this.#view() });

  async #chooseBackend(): Promise<Session> {
    if (await hasLogin(this.#account)) return this.#begin(this.#account, 'conversations.json');
    await this.#account.host.stop();
    this.#timeline.length = 0;
    const scripted = await scriptedBackend(this.#userData);
    scripted.host.on('trace', this.#record);
    return this.#begin(scripted, 'demo/conversations.json');
  }

  async #begin(backend: Backend, storeName: string): Promise<Session> {
    const { host } = backend;
    const store = new Store(join(this.#userData, storeName));
    const conversations = new Conversations(host, store, {
      answer: (request) => this.#rules(request),
      changed: this.#changed,
      notified: (conversation, notification) => this.#desktop.update({ conversation, notification }),
    });
    host.on('approvals', this.#changed);
    host.on('audit', (audit) => this.#audits.push(audit) > AUDITS_LENGTH && this.#audits.shift());
    const [models, modes] = await Promise.all([host.models(), host.allowedModes()]);
    const names = models.map(({ model, displayName }) => ({ id: model, name: displayName }));
    return { ...backend, conversations, modes, models: names, notice: store.notice };
  }

  async #switchToAccount(): Promise<void> {
    const scripted = await this.#session;
    if (this.#signIn || !scripted.demoFolder) return;
    const { signal } = (this.#signIn = new AbortController());
    await this.#changed();
    try {
      await this.#account.host.signIn({ open: this.#desktop.openUrl, signal });
      this.#session = Promise.resolve(await this.#begin(this.#account, 'conversations.json'));
      await scripted.close();
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#signIn = undefined;
      await this.#changed();
    }
  }

  async #view(): Promise<View> {
    const { host, demoFolder, conversations, models, modes, notice } = await this.#session;
    return {
      isScripted: demoFolder !== undefined,
      isSigningIn: this.#signIn !== undefined,
      notice,
      modes,
      models,
      conversations: conversations.list(),
      rules: this.#ruleLists,
      audits: this.#audits.map((audit) => ({
        ...audit,
        conversation: conversations.idOfThread(audit.approval.rootThreadId),
      })),
      approvals: host
        .pendingApprovals()
        .filter(({ deferred }) => deferred)
        .map((approval) => ({ ...approval, conversation: conversations.idOfThread(approval.rootThreadId) })),
    };
  }
}
