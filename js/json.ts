import { invalid, messageOf } from './errors.js';

const BIGINT_MARK = `bigint-${Math.random().toString(36).slice(2)}:`;
const MARKED_BIGINT = new RegExp(`"${BIGINT_MARK}(-?\\d+)"`, 'g');

/**
 * JSON for the core. A bigint stays exact, Infinity becomes a word, and half an emoji, which no UTF-8 can hold and
 * which would make Codex drop the whole line, becomes U+FFFD.
 */
export function toJson(value: unknown, { refuseRounded = false } = {}): string {
  const plain = refuseRounded ? undefined : toPlainJson(value);
  if (plain !== undefined) return wellFormed(plain);
  let hasBigint = false;
  const convert = (key: string, part: unknown): unknown => {
    if (typeof part === 'bigint') {
      hasBigint = true;
      return BIGINT_MARK + part;
    }
    if (typeof part !== 'number') return part;
    if (refuseRounded && Number.isInteger(part) && !Number.isSafeInteger(part)) {
      throw new RangeError(`${key} is beyond 2^53 and may have been rounded; pass a bigint`);
    }
    return Number.isFinite(part) ? part : String(part);
  };
  try {
    const json = wellFormed(JSON.stringify(value, convert) ?? 'null');
    return hasBigint ? json.replace(MARKED_BIGINT, '$1') : json;
  } catch (error) {
    throw invalid(`This cannot be sent as JSON: ${messageOf(error)}`);
  }
}

/** Four times as fast as with a replacer. `undefined` if the value may need one: a bigint throws, and Infinity turns null. */
function toPlainJson(value: unknown): string | undefined {
  try {
    const json = JSON.stringify(value);
    return json.includes('null') ? undefined : json;
  } catch {
    return undefined;
  }
}

const ESCAPE = /\\(?:ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w)|\\)/gi;

/** Replaces each escaped half of a surrogate pair in a JSON text, in keys as in values. */
export function wellFormed(json: string): string {
  return /\\ud/i.test(json) ? json.replace(ESCAPE, (escape, half) => (half ? '\uFFFD' : escape)) : json;
}

/** Deep enough for all that an app folds deltas into, and a bound on the stack whatever a tool returns. */
const COPIED_LEVELS = 8;

/** A copy of parsed JSON for the app to change. Unlike `structuredClone`, it shares the strings. */
export function copyOf<T>(value: T, levels = COPIED_LEVELS): T {
  if (typeof value !== 'object' || value === null || levels === 0) return value;
  if (Array.isArray(value)) return value.map((part) => copyOf(part, levels - 1)) as T;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyOf(copy[key], levels - 1);
  return copy;
}
