import { join } from 'node:path';
import { CodexHost } from 'codex-host';
import { readRecording, replay } from 'codex-host/testing';
import { onTestFinished, vi } from 'vitest';
import { scratch } from './scratch.js';

export const newRecording = () => join(scratch().base, '录音 1.jsonl');

export async function entriesOf(file) {
  const entries = [];
  for await (const entry of readRecording(file)) entries.push(entry);
  return entries;
}

/** Another app in another folder, with no Codex. */
export function replaying(file, options, hostOptions) {
  const { cwd, other } = scratch('cwd', 'other');
  const host = new CodexHost({
    clientInfo: { name: '@other/app', version: '2' },
    launch: replay(file, options),
    ...hostOptions,
  });
  onTestFinished(() => host.close());
  return { host, cwd, other, start: (threadOptions) => host.startThread({ cwd, ...threadOptions }) };
}

export function setEnv(variables) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}
