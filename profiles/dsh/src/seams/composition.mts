// This folder holds every call into DSH. This file must also load on versions that the Bundle does not support.
import { createRequire } from 'node:module';
import type { Context, Plugin } from '@deepseek-ai/cordis';
import { interpolate } from '@deepseek-ai/cordis-plugin-loader';
import { ROWS, STOCK_ROWS, SUPPORTED_DSH } from '../names.mjs';

export type Subclasses = Partial<Record<(typeof STOCK_ROWS)[number], (config: never) => [Plugin, unknown]>>;

const entries = (ctx: Context) => [...ctx.loader.entries()];
const mounted = (ctx: Context, name: string) =>
  entries(ctx).filter((entry) => entry.options.name === name && !entry.disabled);

export function versionProblem(): string | undefined {
  let found = 'unknown';
  try {
    found = createRequire(import.meta.url)('@deepseek-ai/dsh-agent-presets/package.json').version;
  } catch {
    // Later versions no longer have that package.
  }
  return found === SUPPORTED_DSH
    ? undefined
    : `This Bundle runs on DSH ${SUPPORTED_DSH} only, and this DSH is ${found}.`;
}

export function compositionProblem(ctx: Context): string | undefined {
  const remedy = 'Compare `dsh --dump-config` with the Bundle, and correct cordis.patch.yml.';
  for (const name of Object.values(ROWS)) {
    const { length } = mounted(ctx, name);
    if (length > 1) return `The row ${name} is there ${length} times. ${remedy}`;
    if (length === 0 && name !== ROWS.review) return `The row ${name} is missing or disabled. ${remedy}`;
  }
  for (const id of STOCK_ROWS) {
    const rows = entries(ctx).filter((entry) => entry.options.id === id);
    if (rows.length !== 1) return `This profile has ${rows.length} rows named ${id}, and needs one. ${remedy}`;
    if (!rows[0]?.disabled) return `The stock row ${id} is enabled or replaced. ${remedy}`;
  }
  return undefined;
}

export function isMounted(ctx: Context, name: string): boolean {
  return mounted(ctx, name).length > 0;
}

/** Of a row that is doubled, only the first acts. */
export function isFirstOfItsKind(ctx: Context): boolean {
  const own = ctx.fiber.entry;
  return !own || mounted(ctx, own.options.name)[0] === own;
}

export function configOf<Config>(ctx: Context, name: string): Partial<Config> {
  return interpolate(ctx, mounted(ctx, name)[0]?.options.config) ?? {};
}

/** Each with its own row's configuration, so that the launcher's and the user's overrides still count. */
export async function mountStockRows(ctx: Context, subclasses: Subclasses = {}): Promise<void> {
  for (const id of STOCK_ROWS) {
    const row = entries(ctx).find((entry) => entry.options.id === id);
    if (!row?.disabled || isMounted(ctx, row.options.name)) continue;
    const stock = interpolate(ctx, row.options.config);
    const [plugin, config] = subclasses[id]?.(stock as never) ?? [(await import(row.options.name)).default, stock];
    ctx.plugin(plugin, config);
  }
}
