import type { ParseArgsConfig } from 'node:util';

export interface Outcome {
  isOk: boolean;
  /** For `--json`. */
  data: unknown;
  lines: string[];
}

export interface Verb {
  summary: string;
  help: string;
  options?: ParseArgsConfig['options'];
  takesArguments?: boolean;
  /** One that prints as it goes returns nothing. */
  run(options: Record<string, unknown>, args: string[]): Outcome | Promise<Outcome | undefined>;
}
