import { realpathSync } from 'node:fs';
import { homedir, release } from 'node:os';
import { addon, callNative } from '../../native.js';
import { interruption } from '../interruption.js';
import { type Check, outcomeOf } from '../output.js';
import type { Verb } from '../verb.js';
import { checkContainment } from './containment.js';
import { Examination, type Setting } from './examination.js';
import { checkInstallation } from './installation.js';
import { checkModes } from './modes.js';

export const doctor: Verb = {
  summary: 'Checks on this machine that Codex starts, that each mode holds, and that no process is left.',
  help: `Usage: codex-host doctor [options]

  --codex-path PATH   Check this Codex instead of the pinned one.
  --codex-home DIR    Check this home instead of the user's own.
  --require-login     Fail if Codex has no login. Otherwise that is a note.
  --json              Print a report that is fit for a bug: versions and checks, without secrets or the home folder's name.

It needs no account. Its turns run on a scripted model, in a throwaway home.
Exit status: 0 every check passed, 1 one failed.`,
  options: { 'codex-path': { type: 'string' }, 'codex-home': { type: 'string' }, 'require-login': { type: 'boolean' } },

  async run(options) {
    const codexPath = options['codex-path'];
    const setting: Setting = {
      launch: typeof codexPath === 'string' ? { codexPath } : 'direct',
      codexHome: options['codex-home'] as string | undefined,
      requiresLogin: options['require-login'] === true,
      signal: interruption(),
    };
    const examination = new Examination(setting.signal);
    const found = await checkInstallation(examination, setting);
    if (found.codexVersion) {
      await checkModes(examination, setting);
      await checkContainment(examination, setting);
    }

    const versions = {
      'codex-host': require('../../../package.json').version,
      codex: found.codexVersion ?? null,
      node: process.versions.node,
      electron: process.versions.electron ?? null,
      system: release(),
    };
    const checks = withoutSecrets(examination.checks, found.config);
    const more = { v: 1, target: `${process.platform}-${process.arch}`, versions };
    return outcomeOf(options.json ? checks.map(withoutHome).map(withoutQuotedConfig) : checks, more);
  },
};

/** Codex's errors quote its configuration and its environment. */
function withoutSecrets(checks: Check[], config: unknown): Check[] {
  // Without the addon there was no Codex to quote.
  if (!checks[0]?.ok) return checks;
  const known = JSON.stringify({ ...process.env, config });
  return JSON.parse(callNative(() => addon().hideSecrets(JSON.stringify(checks), known)));
}

/** An error in config.toml quotes the value or the line, which may be a secret of any shape. */
function withoutQuotedConfig(check: Check): Check {
  const quotes = /(?<=\bstring \\?").*(?=",)|(?<=unknown variant `)[^`]*|(?<=^ *\d+ \| ).*/gm;
  return { ...check, detail: check.detail.replace(quotes, '[hidden]') };
}

/** The home folder's path has the user's name in it. */
function withoutHome(check: Check): Check {
  const homes = [homedir(), realPathOf(homedir())].filter((home) => /[\\/]./.test(home));
  const spellings = homes.flatMap((home) => [home, JSON.stringify(home).slice(1, -1), home.replaceAll('\\', '/')]);
  const escaped = spellings.map((home) =>
    home.replace(/[^\p{L}\d]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`),
  );
  const pattern = new RegExp(`(?:${escaped.join('|')})(?![\\p{L}\\d_-])`, 'giu');
  return homes.length > 0 ? { ...check, detail: check.detail.replace(pattern, '~') } : check;
}

function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
