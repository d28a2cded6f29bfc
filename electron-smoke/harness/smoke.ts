// Runs `codex-host smoke`, as installed from the tarball.
import { join } from 'node:path';
import type { Context } from './check.js';
import { attempt } from './run.js';

interface Report {
  checks: { name: string; ok: boolean; skipped?: true; detail: string }[];
}

export const WORKBENCH_DRIVE = join(__dirname, 'workbench-drive.js');

export async function commandIn(context: Context): Promise<string> {
  return join(await context.installed(), 'node_modules/codex-host/lib/cli/main.js');
}

/** The detail of each check that has failed, by its name. The app has a bare profile's PATH. */
export async function smoke(context: Context, options: string[], app: string[]): Promise<Record<string, string>> {
  const args = [await commandIn(context), 'smoke', '--json', '--logs', context.base, ...options, '--', ...app];
  const { env, folder } = await context.newProfile();
  const { status, stdout, stderr } = await attempt(process.execPath, args, {
    env: { ...env, TMPDIR: context.base },
    cwd: folder,
  });
  if (status !== 0 && status !== 1) throw new Error(`codex-host smoke ended with ${status}: ${stderr}`);
  const failed = (JSON.parse(stdout) as Report).checks.filter(({ ok, skipped }) => !ok && !skipped);
  if (failed.length > 0 !== (status === 1)) throw new Error(`codex-host smoke ended with ${status}: ${stdout}`);
  return Object.fromEntries(failed.map(({ name, detail }) => [name, detail]));
}
