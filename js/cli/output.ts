import type { Outcome } from './verb.js';

export interface Check {
  name: string;
  ok: boolean;
  /** It does not apply, or could not be tried. */
  skipped?: true;
  /** It is no failure, but the user should know. */
  note?: true;
  /** What was found; for a failure, also the remedy. */
  detail: string;
}

/** Taken at once, since `smoke` sends what a drive module prints to stderr. */
export const write = process.stdout.write.bind(process.stdout);

const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** Processes, models and recordings choose their own words, and a terminal would act on escapes in them. */
export function asText(line: string): string {
  return line.replace(UNPRINTABLE, '\ufffd');
}

/** JSON itself escapes only the first 32 control characters. */
export function asJson(data: unknown, indent?: number): string {
  const escape = (letter: string) =>
    letter === '\n' ? letter : `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(data, undefined, indent).replace(UNPRINTABLE, escape);
}

export function print(lines: string[]): void {
  write(lines.map((line) => `${asText(line)}\n`).join(''));
}

export function shortened(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}

export function endingOf({ code, signal }: { code?: unknown; signal?: unknown }): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

export function outcomeOf(checks: Check[], more?: object): Outcome {
  const isOk = checks.every(({ ok }) => ok);
  const width = Math.max(12, ...checks.map(({ name }) => name.length)) + 10;
  const lines = checks.flatMap(({ name, ok, skipped, note, detail }) => {
    const verdict = skipped ? 'skipped' : !ok ? 'FAILED' : note ? 'note' : 'ok';
    return detail.split('\n').map((line, index) => (index === 0 ? verdict.padEnd(8) + name : '').padEnd(width) + line);
  });
  return { isOk, data: { ok: isOk, ...more, checks }, lines };
}
