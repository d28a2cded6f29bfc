// A scripted server, for faults that the real one will not show.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CodexHost } from 'codex-host';
import { onTestFinished } from 'vitest';
import { clientInfo } from './real.js';
import { fixture, scratch } from './scratch.js';

/** `script` runs inside the server, with the API of fixtures/fake-server.cjs and `data`. It can capture nothing. */
export function fakeLaunch(script = () => {}, data = null, log = '') {
  return { command: process.execPath, args: [fixture('fake-server.cjs'), String(script), JSON.stringify(data), log] };
}

export function fake(script, { data, ...hostOptions } = {}) {
  const { base, cwd } = scratch('cwd');
  const log = join(base, 'received');
  const host = new CodexHost({ clientInfo, launch: fakeLaunch(script, data, log), graceMs: 500, ...hostOptions });
  onTestFinished(() => host.close());
  const lines = () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []);
  const messages = () => lines().map((line) => JSON.parse(line));
  return {
    host,
    cwd,
    lines,
    start: (options) => host.startThread({ cwd, ...options }),
    received: (method) => messages().filter((message) => message.method === method),
    replies: () => messages().filter((message) => !message.method),
    /** Runs a function inside the server. When it resolves, the server has read all that was sent before. */
    inServer: (action = () => {}, value = null) =>
      host.request('fake/run', { source: String(action), value }, { unchecked: true }),
  };
}
