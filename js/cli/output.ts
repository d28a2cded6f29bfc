import type { ProcessInfo } from '../types/diagnostics.js';
import type { Outcome } from './verb.js';

const MAX_COMMAND_LENGTH = 120;

export interface Check {
  name: string;
  ok: boolean;
  /** What was found; for a failure, also the remedy. */
  detail: string;
}

/** A process chooses its own name and arguments, and a terminal would act on escapes in them. */
export function asText(line: string): string {
  return line.replace(/[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');
}

export function outcomeOf(checks: Check[], more?: object): Outcome {
  const isOk = checks.every(({ ok }) => ok);
  const lines = checks.flatMap(({ name, ok, detail }) =>
    detail
      .split('\n')
      .map((line, index) => (index === 0 ? `${ok ? 'ok' : 'FAILED'}`.padEnd(8) + name : '').padEnd(21) + line),
  );
  return { isOk, data: { ok: isOk, ...more, checks }, lines };
}

/** `processes` lists parents first. */
export function processTable(processes: ProcessInfo[]): string[] {
  const row = (pid: string, memory: string, age: string, rest: string) =>
    `${pid.padStart(8)} ${memory.padStart(9)} ${age.padStart(7)}  ${rest}`;
  const rows = (process: ProcessInfo, depth: number): string[] => {
    const { pid, name, command, memoryBytes, ageSeconds } = process;
    const line = [name, ...command.slice(1)].join(' ');
    const shown = line.length > MAX_COMMAND_LENGTH ? `${line.slice(0, MAX_COMMAND_LENGTH)}…` : line;
    return [
      row(String(pid), `${(memoryBytes / 2 ** 20).toFixed(1)} MiB`, ageOf(ageSeconds), '  '.repeat(depth) + shown),
      ...processes.filter(({ parentPid }) => parentPid === pid).flatMap((child) => rows(child, depth + 1)),
    ];
  };
  const roots = processes.filter(({ parentPid }) => !processes.some(({ pid }) => pid === parentPid));
  return [row('PID', 'MEMORY', 'AGE', 'COMMAND'), ...roots.flatMap((root) => rows(root, 0))];
}

function ageOf(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}
