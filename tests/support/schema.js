import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vendorOf } from './codex.cjs';
import { scratch } from './scratch.js';

export const binaryOf = (version) => join(vendorOf(version), 'bin/codex');

/** The JSON Schemas that this Codex generates, by name. */
export function schemasOf(version) {
  const { home, out } = scratch('home', 'out');
  const args = ['app-server', 'generate-json-schema', '--experimental', '--out', out];
  execFileSync(binaryOf(version), args, { env: { CODEX_HOME: home }, stdio: 'ignore' });
  return (name) => JSON.parse(readFileSync(join(out, `${name}.json`), 'utf8'));
}
