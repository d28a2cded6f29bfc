export const SUPPORTED_DSH = '0.1.0-rc.8';
export const PRESET = 'embedded-codex';
export const PROVIDER = 'codex';
export const DEFAULT_MODEL = 'default';
export const PLUGIN = 'codex-host';

/** The rows of cordis.patch.yml, by the module that each loads. */
export const ROWS = {
  stockRows: 'codex-host/dsh/stock-rows',
  runtime: 'codex-host/dsh',
  review: 'codex-host/dsh/review',
} as const;
export const STOCK_ROWS = ['agent-presets', 'permission', 'agent-default-model'] as const;

/** A turn fails with this code and message. */
export class TurnFailure extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export const SESSIONS_OFF = 'Codex sessions are off; other sessions work as usual.';

/** DSH's own logger prints nothing by default. */
export function complain(message: string): void {
  console.error(`${PLUGIN}: ${message}`);
}
