import { resolve } from 'node:path';
import { check, checkObject } from '../errors.js';
import { addon, callNative } from '../native.js';
import type { ReplayLaunch } from '../types/host.js';

export interface ReplayOptions {
  /** 1 keeps the recorded times, and 2 halves them. By default nothing is waited for. */
  speed?: number;
  /** Which of the file's hosts, as `codex-host trace` numbers them. By default the last that started a server. */
  host?: number;
}

/**
 * A `launch` option that plays a recording back, with no Codex and no model. A call that departs from it fails, and says
 * where. The host's checks apply as they do to Codex.
 */
export function replay(file: string, options: ReplayOptions = {}): ReplayLaunch {
  check(typeof file === 'string' && file !== '', 'file', "a recording's path");
  checkObject(options, 'options');
  const { speed = Infinity, host } = options;
  check(typeof speed === 'number' && speed > 0, 'speed', 'a number above 0');
  check(host === undefined || (Number.isSafeInteger(host) && host > 0), 'host', 'a whole number from 1');
  const settings = { file: resolve(file), speed: speed === Infinity ? undefined : speed, host };
  callNative(() => addon().checkReplay(JSON.stringify(settings)));
  return { replay: settings };
}
