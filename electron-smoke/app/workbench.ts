import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Audit, TraceRecord } from 'codex-host';
import { type Bridge, type Port, createBridge } from 'codex-host/bridge';
import type { MainProcess, Served } from 'codex-host/electron';
import { rules } from 'codex-host/review';
import type { HostActions, RuleLists } from './api.js';
import { type Backend, accountBackend, hasLogin, scriptedBackend } from './backend.js';
import { LEFTOVERS_FOLDER, leftoversOptions } from './leftovers-demo.js';
import { Wire } from './wire.js';

const TIMELINE_LENGTH = 200;
const AUDITS_LENGTH = 50;

/** Runs on the user's login if there is one, and on the scripted model until there is. */
export class Workbench implements Served {
  readonly #main: MainProcess;
  readonly #origin = Date.now();
  readonly #recording: string;
  readonly #wire: Wire;
  readonly #account: Backend;
  readonly #timeline: TraceRecord[] = [];
  readonly #audits: Audit[] = [];
  #ruleLists: RuleLists = { approve: [], deny: [] };
  #rules = rules(this.#ruleLists);
  #session!: Backend & { bridge: Bridge };
  #signIn: AbortController | undefined;

  readonly functions = {
    inspect: async () => ({
      ...(await this.#session.host.inspect()),
      origin: this.#origin,
      recording: this.#recording,
      timeline: this.#timeline,
      leftoversFolder: this.#session.demoFolder && join(this.#session.demoFolder, LEFTOVERS_FOLDER),
      demoFolder: this.#session.demoFolder,
      isSigningIn: this.#signIn !== undefined,
      audits: this.#audits,
      rules: this.#ruleLists,
    }),
    wireSince: async (line) => this.#wire.since(line),
    setRules: async ({ approve, deny }) => {
      this.#rules = rules({ approve, deny });
      this.#ruleLists = { approve, deny };
    },
    signIn: () => this.#switchToAccount(),
    cancelSignIn: async () => this.#signIn?.abort(),
    // Each elevated set-up gives the machine's sandbox accounts new passwords, which would lock out the user's own home.
    setUpSandbox: (mode) => this.#session.host.setUpSandbox({ mode: this.#session.demoFolder ? 'unelevated' : mode }),
    disturb: async (how) => {
      const { host } = this.#session;
      if (how === 'stop') await host.stop();
      else if (how === 'kill-host') setImmediate(() => process.kill(process.pid, 'SIGKILL'));
      else {
        const { pid } = await host.start();
        const guardian = (await host.inspect()).processes.find(({ role }) => role === 'guardian');
        process.kill(
          how === 'kill-guardian' && guardian ? guardian.pid : pid,
          how === 'freeze' ? 'SIGSTOP' : 'SIGKILL',
        );
      }
    },
  } satisfies HostActions;

  private constructor(main: MainProcess) {
    this.#main = main;
    // Its own recording is for the wire pane, and lasts until the next launch.
    const own = join(main.userData, 'recording.jsonl');
    rmSync(own, { force: true });
    this.#recording = process.env.CODEX_HOST_RECORD || own;
    this.#account = accountBackend(this.#recording);
    this.#wire = new Wire(this.#recording);
    this.#account.host.on('trace', this.#record);
  }

  static async open(main: MainProcess): Promise<Workbench> {
    const workbench = new Workbench(main);
    // If Codex cannot even say, the user's first message shows why.
    const isUsable = await hasLogin(workbench.#account).catch(() => true);
    workbench.#use(isUsable ? workbench.#account : await workbench.#scripted());
    return workbench;
  }

  attach(port: Port, owner?: number): void {
    this.#session.bridge.attach(port, owner);
  }

  async close(): Promise<void> {
    this.#wire.close();
    await Promise.allSettled([this.#account.close(), this.#session.close()]);
  }

  readonly #record = (record: TraceRecord) => {
    if (this.#timeline.push(record) > TIMELINE_LENGTH) this.#timeline.shift();
  };

  async #scripted(): Promise<Backend> {
    await this.#account.host.stop();
    this.#timeline.length = 0;
    const scripted = await scriptedBackend(this.#main.userData, { record: this.#recording });
    scripted.host.on('trace', this.#record);
    return scripted;
  }

  #use(backend: Backend): void {
    backend.host.on('audit', (audit) => this.#audits.push(audit) > AUDITS_LENGTH && this.#audits.shift());
    const bridge = createBridge(backend.host, {
      file: join(this.#main.userData, backend.demoFolder ? 'demo' : '', 'conversations.json'),
      allow: this.#main.allow,
      threadOptions: ({ cwd }) => ({
        ...(backend.demoFolder && leftoversOptions(cwd)),
        onApproval: (request) => this.#rules(request),
      }),
    });
    this.#session = { ...backend, bridge };
  }

  async #switchToAccount(): Promise<void> {
    const scripted = this.#session;
    if (this.#signIn || !scripted.demoFolder) return;
    const { signal } = (this.#signIn = new AbortController());
    try {
      await this.#account.host.signIn({ open: (url) => this.#main.call('openUrl', url), signal });
      this.#use(this.#account);
      await scripted.close();
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      this.#signIn = undefined;
    }
  }
}
