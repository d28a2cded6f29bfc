import type { ProcessInfo } from '../types/diagnostics.js';
import { shortened } from './output.js';
import { duration } from './times.js';

const MAX_COMMAND_LENGTH = 120;

export interface Column {
  title: string;
  isNumber?: boolean;
  of(process: ProcessInfo): string;
}

/** `processes` lists parents first. `columns` stand between the id and the memory. */
export function processTable(processes: ProcessInfo[], columns: Column[] = []): string[] {
  const all: Column[] = [
    { title: 'PID', isNumber: true, of: ({ pid }) => String(pid) },
    ...columns,
    { title: 'MEMORY', isNumber: true, of: ({ memoryBytes }) => `${(memoryBytes / 2 ** 20).toFixed(1)} MiB` },
    { title: 'AGE', isNumber: true, of: ({ ageSeconds }) => (ageSeconds > 0 ? duration(ageSeconds * 1000) : '0 s') },
  ];
  const rowsOf = (process: ProcessInfo, depth: number): string[][] => [
    [
      ...all.map((column) => column.of(process)),
      '  '.repeat(depth) + shortened([process.name, ...process.command.slice(1)].join(' '), MAX_COMMAND_LENGTH),
    ],
    ...processes.filter(({ parentPid }) => parentPid === process.pid).flatMap((child) => rowsOf(child, depth + 1)),
  ];
  const roots = processes.filter(({ parentPid }) => !processes.some(({ pid }) => pid === parentPid));
  const rows = [[...all.map(({ title }) => title), 'COMMAND'], ...roots.flatMap((root) => rowsOf(root, 0))];
  const widths = all.map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0)));
  const padded = (cell: string, index: number) =>
    all[index]?.isNumber ? cell.padStart(widths[index] ?? 0) : cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => `  ${row.map(padded).join('  ')}`);
}
