// Whether Codex has completed a turn, in an app that may tell us nothing. Each of three signs has a gap that another
// closes: an ephemeral thread has no rollout, only this package records, and an app may end `notify` before it has run.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** A line for config.toml. Codex runs this program after each turn that it completes. */
export function notifySetting(mark: string): string {
  return `notify = ${JSON.stringify([process.execPath, '-e', "require('fs').writeFileSync(process.argv[1], '')", mark])}`;
}

export function hasCompletedTurn(files: { mark: string; recording: string; codexHome: string }): boolean {
  const sessions = join(files.codexHome, 'sessions');
  const rollouts = existsSync(sessions) ? readdirSync(sessions, { recursive: true, encoding: 'utf8' }) : [];
  const isAnswered = ({ payload }: { payload?: { last_agent_message?: unknown; error?: unknown } }) =>
    typeof payload?.last_agent_message === 'string' && !payload.error;
  const isCompleted = ({ received }: { received?: { params?: { turn?: { status?: string } } } }) =>
    received?.params?.turn?.status === 'completed';
  return (
    existsSync(files.mark) ||
    linesWith('"turn/completed"', files.recording).some(isCompleted) ||
    rollouts.some(
      (name) => name.endsWith('.jsonl') && linesWith('"task_complete"', join(sessions, name)).some(isAnswered),
    )
  );
}

function linesWith(text: string, file: string): object[] {
  try {
    // The last line may be half written.
    const lines = readFileSync(file, 'utf8').split('\n').slice(0, -1);
    return lines.filter((line) => line.includes(text)).map((line) => JSON.parse(line));
  } catch {
    return [];
  }
}
