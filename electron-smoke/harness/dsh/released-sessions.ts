// Puts the session logs that release 0.1.0 wrote, and their Codex threads, into fresh homes.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';

const FIXTURES = join(__dirname, '../../../fixtures/dsh-release-0.1.0');

export interface ReleasedSession {
  sessionId: string;
  threadId: string | null;
  mode: string;
  /** The words of the user's that its thread has. */
  fruits: string[];
  model?: string;
  effort?: string;
}

/** `root` is the folder that holds `project`. */
export function restoreReleasedSessions(
  root: string,
  dshHome: string,
  codexHome: string,
): Record<string, ReleasedSession> {
  const read = (file: string) => readFileSync(join(FIXTURES, file), 'utf8').replaceAll('{{ROOT}}', () => root);
  const index: { cwd: string; sessions: Record<string, ReleasedSession>; rollouts: Record<string, string> } =
    JSON.parse(read('index.json'));
  for (const [name, { sessionId }] of Object.entries(index.sessions)) {
    write(
      join(dshHome, 'sessions', folderFor(index.cwd), sessionId, 'session.jsonl.zstd'),
      compress(read(`sessions/${name}.jsonl`)),
    );
  }

  const rolloutOf = (threadId: string) => read(`rollouts/${basename(index.rollouts[threadId] ?? '')}`);
  for (const [threadId, place] of Object.entries(index.rollouts)) {
    let rollout = rolloutOf(threadId);
    // A fork points into its source by a count of bytes, which the new root has changed.
    const base = JSON.parse(rollout.split('\n', 1).join()).payload.history_base;
    if (base) {
      const bytes = Buffer.byteLength(rolloutOf(base.thread_id).split('\n', base.end_ordinal_exclusive).join('\n')) + 1;
      rollout = rollout.replace(/"end_byte_offset":\d+/, `"end_byte_offset":${bytes}`);
    }
    write(join(codexHome, place), rollout);
  }
  return index.sessions;
}

/** DSH's name for the folder of a workspace's sessions. */
function folderFor(cwd: string): string {
  const escape = (character: string) => `~${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
  return `--${cwd
    .slice(1)
    .replaceAll('/', '-')
    .replace(/[^\w.-]/g, escape)}--`;
}

/** The first line is a Zstandard frame of its own. */
function compress(log: string): Buffer {
  const cut = log.indexOf('\n') + 1;
  return Buffer.concat([log.slice(0, cut), log.slice(cut)].map((part) => zstdCompressSync(part)));
}

function write(file: string, content: string | Buffer): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}
