import { linkSync, mkdirSync, readFileSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './run.js';

/** A Codex without a login, all of whose endpoints are a closed loopback port. */
const SIGNED_OUT = `openai_base_url = "http://127.0.0.1:9/v1"
chatgpt_base_url = "http://127.0.0.1:9/"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false }
`;
const DISPLAY_VARIABLES = ['DISPLAY', 'XAUTHORITY', 'SystemRoot'];
/** What the demo's commands need, and no `node`. */
const TOOLS = ['bash', 'sh', 'cat', 'tee', 'env'];

export const electron = process.env.CODEX_HOST_ELECTRON ?? '';

/** Everything that an app may write to. Its name has a space and Chinese characters, as users' folders do. */
export class Profile {
  readonly folder: string;
  readonly userData: string;
  readonly codexHome: string;
  readonly env: Record<string, string>;

  constructor(base: string, name: string) {
    this.folder = join(base, `配置 ${name}`);
    const [home = '', temp = '', bin = ''] = ['home', 'tmp', 'bin'].map((part) => join(this.folder, part));
    this.userData = join(this.folder, 'user data');
    this.codexHome = join(this.folder, 'codex home');
    for (const part of [home, temp, bin, this.userData, this.codexHome]) mkdirSync(part, { recursive: true });
    writeFileSync(join(this.codexHome, 'config.toml'), SIGNED_OUT);
    if (process.platform !== 'win32')
      for (const tool of TOOLS)
        symlinkSync(
          join(tool === 'bash' || tool === 'sh' || tool === 'cat' ? '/bin' : '/usr/bin', tool),
          join(bin, tool),
        );
    const display = DISPLAY_VARIABLES.flatMap((variable) =>
      process.env[variable] ? [[variable, process.env[variable]]] : [],
    );
    this.env = {
      ...Object.fromEntries(display),
      LANG: 'C.UTF-8',
      HOME: home,
      TMPDIR: temp,
      PATH: bin,
      CODEX_HOME: this.codexHome,
    };
  }

  /** Chromium's own sandbox needs a set-uid helper, which an unpacked build does not have. */
  get flags(): string[] {
    return [
      '--no-sandbox',
      '--disable-gpu',
      '--disable-background-networking',
      '--disable-component-update',
      `--user-data-dir=${this.userData}`,
    ];
  }
}

/** A copy that takes no space or time. Replace its files; do not write into them. */
export function linkCopy(from: string, to: string): string {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) linkCopy(source, target);
    else if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else linkSync(source, target);
  }
  return to;
}

export function isRunning(pid: number): boolean {
  try {
    // In a container, nobody may be there to reap an orphan.
    return process.platform === 'linux'
      ? !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      : process.kill(pid, 0);
  } catch {
    return false;
  }
}

export async function expectGone(pids: number[]): Promise<void> {
  if (pids.length < 2) throw new Error('There was no tree to watch.');
  await until(`processes ${pids.join(', ')} have ended`, () => !pids.some(isRunning), 8000);
}
