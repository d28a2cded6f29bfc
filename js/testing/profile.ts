import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { check, checkObject } from '../errors.js';
import { type AccountService, startAccountService } from './account-service.js';
import { type CodexConfigOptions, writeCodexConfig } from './config.js';
import { type ModelStub, type ModelStubOptions, type Reply, startModelStub } from './model-stub.js';
import { text } from './steps.js';

export const DEFAULT_ANSWER = 'This is the scripted model.';

/**
 * The user's own login and Codex settings, and what would make Electron run as Node. Those of this package stay, so that
 * a test can be traced.
 */
const NOT_INHERITED = /^(OPENAI_|AZURE_OPENAI_|CHATGPT_|CODEX_(?!HOST_)|ELECTRON_RUN_AS_NODE$)/i;

export interface ProfileOptions extends ModelStubOptions {
  /** Without a script, every request gets one short answer. */
  script?: Reply[];
  config?: CodexConfigOptions;
  /** Gives Codex a scripted ChatGPT login, for an app that will not work without one. */
  signedIn?: boolean;
  /** The folder in which the profile is made. Default: the system's temporary folder. */
  parent?: string;
}

export interface Profile extends AsyncDisposable {
  /** The app's whole environment: this process's, without its Codex settings and with every home inside the profile. */
  env: Record<string, string>;
  /** For Electron. They move its userData, and keep Chromium off the network and the keychain. */
  args: string[];
  model: ModelStub;
  /** It holds the three below, and HOME. */
  folder: string;
  codexHome: string;
  userData: string;
  /** An empty folder for a thread to work in. */
  cwd: string;
  /** Stops the model and deletes the folder. End the app first. */
  close(): Promise<void>;
}

/** Throwaway HOME, CODEX_HOME and userData on a scripted model. Give `env` and `args` to Playwright's `_electron.launch`. */
export async function createProfile(options: ProfileOptions = {}): Promise<Profile> {
  checkObject(options, 'options');
  const { script, config, signedIn, parent = tmpdir(), ...stubOptions } = options;
  check(script === undefined || Array.isArray(script), 'script', 'an array of replies');
  check(typeof parent === 'string' && existsSync(parent), 'parent', 'a folder that exists');
  // Short, because Chromium puts a socket below it.
  const folder = await realpath(await mkdtemp(join(parent, 'codex-')));
  const [home, temp, codexHome, userData, cwd] = [
    join(folder, 'home'),
    join(folder, 'tmp'),
    join(folder, 'codex home'),
    join(folder, 'user data'),
    join(folder, 'project'),
  ];
  const model = await startModelStub(script, { fallback: script ? undefined : text(DEFAULT_ANSWER), ...stubOptions });
  let account: AccountService | undefined;
  async function close(): Promise<void> {
    await Promise.all([model.close(), account?.close()]);
    // The tree of an app that has just been killed may still be writing there.
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  }

  try {
    const homes = homesIn(home, temp);
    await Promise.all([...Object.values(homes), userData, cwd].map((path) => mkdir(path, { recursive: true })));
    writeCodexConfig(codexHome, model.url, config);
    if (signedIn) (account = await startAccountService(codexHome)).storeLogin();
    const own = { ...homes, CODEX_HOME: codexHome, CODEX_HOST_TEST_HOME: codexHome, ...account?.env };
    const env = { ...inheritedBeside(own), ...own };
    return {
      env,
      args: argsFor(userData, env),
      model,
      folder,
      codexHome,
      userData,
      cwd,
      close,
      [Symbol.asyncDispose]: close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function homesIn(home: string, temp: string): Record<string, string> {
  if (process.platform === 'win32') {
    const [APPDATA, LOCALAPPDATA] = [join(home, 'AppData/Roaming'), join(home, 'AppData/Local')];
    return { HOME: home, USERPROFILE: home, APPDATA, LOCALAPPDATA, TEMP: temp, TMP: temp };
  }
  // Cocoa finds the user's Library by this, and not by HOME.
  return { HOME: home, TMPDIR: temp, ...(process.platform === 'darwin' && { CFFIXED_USER_HOME: home }) };
}

function inheritedBeside(own: Record<string, string>): Record<string, string> {
  // Without these, each is a folder below HOME.
  const leadsOutOfHome = /^(XDG_(CONFIG|DATA|CACHE|STATE)_HOME|ZDOTDIR)$/;
  const isKept = (name: string) =>
    !NOT_INHERITED.test(name) && !leadsOutOfHome.test(name) && !(name.toUpperCase() in own);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => isKept(name))) as Record<
    string,
    string
  >;
  const authority = join(homedir(), '.Xauthority');
  if (existsSync(authority)) env.XAUTHORITY ??= authority;
  // A proxy could not reach the model.
  const names = process.platform === 'win32' ? ['NO_PROXY'] : ['NO_PROXY', 'no_proxy'];
  const direct = [...names.map((name) => process.env[name]), '127.0.0.1'].filter(Boolean).join();
  return { ...env, ...Object.fromEntries(names.map((name) => [name, direct])) };
}

function argsFor(userData: string, env: Record<string, string>): string[] {
  const args = [`--user-data-dir=${userData}`, '--disable-background-networking', '--disable-component-update'];
  if (process.platform === 'darwin') args.push('--use-mock-keychain');
  if (process.platform !== 'linux') return args;
  // Chromium's own sandbox needs a set-uid helper, which an unpacked build does not have.
  args.push('--no-sandbox', '--disable-gpu', '--password-store=basic');
  return env.DISPLAY || env.WAYLAND_DISPLAY ? args : [...args, '--ozone-platform=headless'];
}
