// Whether Codex's Windows sandbox has yet to be set up, and the set-up that the page can begin.
import type { CodexHost } from 'codex-host';
import { messageOf } from './names.mjs';
import type { Sandbox } from './shared.mjs';

export class SandboxOffer {
  readonly #host: () => CodexHost;
  readonly #onChange: () => void;
  #sandbox: Sandbox = { isNeeded: false };

  constructor(host: () => CodexHost, onChange: () => void) {
    this.#host = host;
    this.#onChange = onChange;
  }

  get sandbox(): Sandbox {
    return this.#sandbox;
  }

  /** Asks Codex. A failure is left for a turn to report. */
  async check(): Promise<void> {
    try {
      const isNeeded = (await this.#host().allowedModes()).every((mode) => mode === 'danger-full-access');
      if (!this.#sandbox.isUnderWay && isNeeded !== this.#sandbox.isNeeded) this.#set({ isNeeded });
    } catch {}
  }

  /** It does not wait, since the user may take minutes over Windows's prompt. */
  begin(mode: 'elevated' | 'unelevated'): void {
    if (this.#sandbox.isUnderWay) return;
    const settingUp = this.#host().setUpSandbox({ mode });
    this.#set({ isNeeded: true, isUnderWay: true });
    settingUp.then(
      () => this.#set({ isNeeded: false }),
      (error) =>
        this.#set({
          isNeeded: true,
          problem: messageOf(error).replace("pass mode: 'unelevated'", 'take the weaker sandbox'),
        }),
    );
  }

  #set(sandbox: Sandbox): void {
    this.#sandbox = sandbox;
    this.#onChange();
  }
}
