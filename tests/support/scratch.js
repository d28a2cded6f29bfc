import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const fixture = (name) => join(root, 'tests/fixtures', name);

/** Not the usual temporary folder: the sandbox leaves that writable, and tests need a place that it does not. */
export function newFolder() {
  return realpathSync(mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/var/tmp', 'codex-host-')));
}

/** A process that is on its way out may still be writing there. */
export async function remove(folder) {
  await vi.waitFor(() => rmSync(folder, { recursive: true, force: true }), { timeout: 10_000 });
}

/** Named folders that last as long as the test. */
export function scratch(...names) {
  const base = newFolder();
  onTestFinished(() => remove(base));
  for (const name of names) mkdirSync(join(base, name));
  return { base, ...Object.fromEntries(names.map((name) => [name, join(base, name)])) };
}
