// Whether Codex lacks a login, and the sign-in that the page can begin. All sessions share one login.
import { type CodexHost, CodexHostError } from 'codex-host';
import type { GetAccountResponse } from 'codex-host/protocol';
import { messageOf } from './names.mjs';
import type { Login } from './shared.mjs';

const SIGN_IN_MS = 15 * 60_000;
const OTHER_PROVIDER =
  "Codex is set up for a provider that uses no ChatGPT login. To use it, set requireLogin: false in the codex row's configuration.";

const isLoginRequired = (error: unknown) => error instanceof CodexHostError && error.code === 'LOGIN_REQUIRED';

export class SignIn {
  readonly #host: () => CodexHost;
  readonly #needsChatGpt: boolean;
  readonly #onChange: (login: Login) => void;
  #login: Login = { isNeeded: false };
  #underWay: { url: Promise<string>; cancel: AbortController } | undefined;

  constructor(host: () => CodexHost, needsChatGpt: boolean, onChange: (login: Login) => void) {
    this.#host = host;
    this.#needsChatGpt = needsChatGpt;
    this.#onChange = onChange;
  }

  get login(): Login {
    return this.#login;
  }

  /** Asks Codex. Any other failure than a missing login is left for a turn to report. */
  async check(): Promise<void> {
    try {
      this.#learn(!this.#isEnough(await this.#host().account()));
    } catch (error) {
      if (isLoginRequired(error)) this.#learn(true);
    }
  }

  /** Runs something that needs the login, and learns from how it ends. */
  async attempt<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      const result = await work();
      this.#learn(false);
      return result;
    } catch (error) {
      if (isLoginRequired(error)) this.#learn(true);
      throw error;
    }
  }

  /** Resolves with the page to sign in on. A second window gets the same one. */
  begin(): Promise<string> {
    if (this.#underWay) return this.#underWay.url;
    const [url, cancel] = [Promise.withResolvers<string>(), new AbortController()];
    const open = (page: string) => {
      url.resolve(page);
      this.#set({ isNeeded: true, url: page });
    };
    const signal = AbortSignal.any([cancel.signal, AbortSignal.timeout(SIGN_IN_MS)]);
    const signingIn = this.#host().signIn({ open, signal });
    this.#underWay = { url: url.promise, cancel };
    const end = (login: Login) => {
      this.#underWay = undefined;
      this.#set(login);
    };
    signingIn.then(
      (account) => end(this.#isEnough(account) ? { isNeeded: false } : { isNeeded: true, problem: OTHER_PROVIDER }),
      (error) => {
        url.reject(error);
        end({ isNeeded: true, problem: signal.aborted ? undefined : messageOf(error) });
      },
    );
    return url.promise;
  }

  cancel(): void {
    this.#underWay?.cancel.abort();
  }

  #isEnough({ account, requiresOpenaiAuth }: GetAccountResponse): boolean {
    return this.#needsChatGpt ? account?.type === 'chatgpt' : !requiresOpenaiAuth || account !== null;
  }

  #learn(isNeeded: boolean): void {
    if (!this.#underWay && isNeeded !== this.#login.isNeeded) this.#set({ isNeeded });
  }

  #set(login: Login): void {
    this.#login = login;
    this.#onChange(login);
  }
}
