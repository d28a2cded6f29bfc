import type { FileUpdateChange } from 'codex-host/protocol';
import type { FileDiff } from './shared.mjs';

/** DSH compares two texts. Codex gives a unified diff for an update, and the whole text otherwise. */
export function diffsOf({ path, kind, diff }: FileUpdateChange): FileDiff[] {
  if (kind.type === 'add') return [{ path, oldText: null, newText: diff }];
  if (kind.type === 'delete') return [{ path, oldText: diff, newText: '' }];
  const hunks = diff.split(/^@@.*\n/m).slice(1);
  // A file that is only moved has no hunk, and still has to be listed.
  return (hunks.length > 0 ? hunks : ['']).map((hunk) => ({
    path: kind.move_path ?? path,
    oldText: sideOf(hunk, '-'),
    newText: sideOf(hunk, '+'),
  }));
}

function sideOf(hunk: string, mark: string): string {
  const lines = hunk.split('\n').filter((line) => line.startsWith(' ') || line.startsWith(mark));
  return lines.map((line) => `${line.slice(1)}\n`).join('');
}
