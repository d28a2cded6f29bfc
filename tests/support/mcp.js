import { call } from 'codex-host/testing';
import { fixture } from './scratch.js';

export const mcpServer = (...args) => ({
  command: process.execPath,
  args: [fixture('mcp-server.cjs'), ...args],
  required: true,
});
export const mcpConfig = (...args) => ({ 'mcp_servers.fixture': mcpServer(...args) });
export const mcpCall = (tool, args = {}) => call(tool, args, 'mcp__fixture');

export function mcpToml(...args) {
  const fields = Object.entries(mcpServer(...args)).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return ['[mcp_servers.fixture]', ...fields].join('\n');
}
