// What every packager has to know about this package and Codex.

export const SYSTEMS = ['darwin', 'linux', 'win32'];

/** The folders that hold programs, which cannot run from inside an asar archive. */
export const PROGRAM_FOLDERS = '**/node_modules/{codex-host/prebuilds,@openai}';

/** Followed by a target such as 'linux-x64', each names a folder of binaries below node_modules. */
export const PER_TARGET = ['codex-host/prebuilds/', '@openai/codex-'];

/** Those that OpenAI signs Codex's programs with. Under macOS's hardened runtime, each program fails without its own. */
export const ENTITLEMENTS: Record<string, string[]> = {
  codex: ['com.apple.security.cs.allow-jit', 'com.apple.security.cs.allow-unsigned-executable-memory'],
  'codex-code-mode-host': ['com.apple.security.cs.allow-jit', 'com.apple.security.cs.allow-unsigned-executable-memory'],
  'codex-voice-host': ['com.apple.security.device.audio-input'],
};

/** The target whose binaries a path below node_modules holds, if any. */
export function targetIn(path: string): string | undefined {
  return new RegExp(`/node_modules/(?:${PER_TARGET.join('|')})((?:${SYSTEMS.join('|')})-\\w+)(?:/|$)`).exec(path)?.[1];
}

/** npm's --os and --cpu would replace this machine's binaries, those of the build tools too. */
export function installRemedy(target: string): string {
  const version = require('../../package.json').dependencies['@openai/codex'];
  const command = `npm install --no-save --force @openai/codex-${target}@npm:@openai/codex@${version}-${target}`;
  return `Install Codex for ${target} before packaging, by pnpm's supportedArchitectures or by: ${command}`;
}
