// Usage: stubborn.js daemon|mcp|stay. The demo's processes. They ignore SIGTERM, and end by themselves after a minute.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const [role] = process.argv.slice(2);
const RESULTS: Record<string, object> = {
  initialize: {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo: { name: 'stubborn', version: '1' },
  },
  'tools/list': { tools: [] },
};

if (role === 'daemon') {
  spawn(process.execPath, [__filename, 'stay'], { detached: true, stdio: 'ignore' }).unref();
} else {
  process.on('SIGTERM', () => {});
  setTimeout(() => process.exit(), 60_000);
}
if (role === 'mcp') {
  createInterface(process.stdin).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: RESULTS[method] ?? {} }));
  });
}
