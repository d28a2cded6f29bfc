export const PRESET = 'embedded-codex';
export const DEFAULT_MODEL = 'default';
export const PLUGIN = 'codex-host';

/** A turn fails with this code and message. */
export class TurnFailure extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** DSH's own logger prints nothing by default. */
export function complain(message: string): void {
  console.error(`${PLUGIN}: ${message}`);
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
