import { linkSync, mkdirSync, readFileSync, readdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Profile, createProfile } from 'codex-host/testing';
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
const KEPT_VARIABLES = ['DISPLAY', 'XAUTHORITY', 'SystemRoot', 'HOME', 'TMPDIR', 'CODEX_HOME'];
/** What the demo's commands need, and no `node`. */
const TOOLS = ['/bin/bash', '/bin/sh', '/bin/cat', '/usr/bin/tee', '/usr/bin/env'];

export const electron = process.env.CODEX_HOST_ELECTRON ?? '';

/**
 * A profile with less in it than a user's test would have: no login, no `node` on PATH, and none of this process's
 * variables. `parent` has a space and Chinese characters in its name, as users' folders do.
 */
export async function bareProfile(parent: string): Promise<Profile> {
  const profile = await createProfile({ parent });
  const bin = join(profile.folder, 'bin');
  mkdirSync(bin);
  for (const tool of process.platform === 'win32' ? [] : TOOLS) symlinkSync(tool, join(bin, basename(tool)));
  writeFileSync(join(profile.codexHome, 'config.toml'), SIGNED_OUT);
  const kept = Object.entries(profile.env).filter(([name]) => KEPT_VARIABLES.includes(name));
  return Object.assign(profile, { env: { ...Object.fromEntries(kept), LANG: 'C.UTF-8', PATH: bin } });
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
