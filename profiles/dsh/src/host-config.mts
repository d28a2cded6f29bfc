import { createRequire } from 'node:module';
import { CodexHost, type HostOptions } from 'codex-host';
import { MODES } from './modes.mjs';
import { TurnFailure } from './names.mjs';

/** The configuration of the `codex` row. */
export interface RuntimeConfig extends Omit<HostOptions, 'clientInfo' | 'env' | 'requireLogin'> {
  env?: Record<string, string | null>;
  /** `false` accepts whatever Codex's provider needs. */
  requireLogin?: 'chatgpt' | false;
  modes?: string[];
}

const { version } = createRequire(import.meta.url)('codex-host/package.json');

/** `keptEnv` gives the variables that DSH lets its own subprocesses have. */
export function hostFor(config: RuntimeConfig, keptEnv: () => Record<string, string>): CodexHost {
  const { env, requireLogin = 'chatgpt', modes = [], ...options } = config;
  if (!Array.isArray(modes) || !modes.every((mode) => Object.hasOwn(MODES, mode))) {
    throw new TurnFailure(
      'CODEX_INVALID_ARGUMENT',
      `Invalid modes in the codex row: expected a list from ${Object.keys(MODES).join(', ')}.`,
    );
  }
  return new CodexHost({
    ...options,
    clientInfo: { name: 'codex-host-dsh', title: 'DeepSeek Harness', version },
    requireLogin: requireLogin === false ? undefined : requireLogin,
    env() {
      const kept = keptEnv();
      const dropped = Object.keys(process.env).filter((name) => !Object.hasOwn(kept, name));
      // YAML reads `PORT: 8080` as a number.
      const named = Object.entries(env ?? {}).map(([name, value]) => [name, value?.toString()]);
      return Object.fromEntries([...dropped.map((name) => [name, undefined]), ...named]);
    },
  });
}
