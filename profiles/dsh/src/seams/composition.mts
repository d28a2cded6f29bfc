// This folder holds every call into DSH. This file must also load on versions that the Bundle does not support.
import type { Context } from '@deepseek-ai/cordis';
import { APP_IDENTITY } from '@deepseek-ai/dsh-llm';
import { complain } from '../names.mjs';

const OLDEST_DSH = '0.2.1';

/** `engines.dsh` says the same, but an older DSH does not read it. */
export function versionProblem(): string | undefined {
  const found = APP_IDENTITY.version;
  if (found.localeCompare(OLDEST_DSH, 'en', { numeric: true }) >= 0) return undefined;
  return `This Bundle needs DSH ${OLDEST_DSH} or later, and this DSH is ${found}. Update DSH, or remove the Bundle.`;
}

/** Of a row that is there more than once, only the first acts. The others say so. */
export function isDoubled(ctx: Context): boolean {
  const own = ctx.fiber.entry;
  const alike = [...ctx.loader.entries()].filter((row) => row.options.name === own?.options.name && !row.disabled);
  if (!own || alike.indexOf(own) < 1) return false;
  const { id, name } = own.options;
  complain(`The row ${name} is there ${alike.length} times, so '${id}' is ignored. Remove it from cordis.patch.yml.`);
  return true;
}
