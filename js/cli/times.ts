import { check } from '../errors.js';

/** What `setTimeout` can count. */
const LONGEST_MS = 2 ** 31 - 1;

export const TIME_HELP = 'A time is seconds, or has a unit: 5, 1.5s, 500ms, 2m.';

export function milliseconds(name: string, time: unknown): number {
  const [, amount, unit] = /^(\d*\.?\d+) ?(ms|s|m|min)?$/.exec(String(time).trim()) ?? [];
  check(amount !== undefined, name, 'a time such as 5, 1.5s or 500ms');
  return Math.min(Number(amount) * (unit === 'ms' ? 1 : unit?.startsWith('m') ? 60_000 : 1000), LONGEST_MS);
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`;
  return ms < 7_200_000 ? `${Math.floor(ms / 60_000)} min` : `${Math.floor(ms / 3_600_000)} h`;
}
