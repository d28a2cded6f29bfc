// Turns the thousand files of `codex app-server generate-ts` into one module, with a table of methods.
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fail, node, root } from './run.mjs';

/** Results that are not named after their parameters. */
const RESULTS = new Map([
  ['account/gatewayOAuth/cancel', 'GatewayOAuthCancelResponse'],
  ['account/logout', 'LogoutAccountResponse'],
  ['account/securitySetup/read', 'GetAccountSecuritySetupResponse'],
  ['account/workspaceMessages/read', 'GetWorkspaceMessagesResponse'],
  ['accountSession/list', 'AccountSessionsResponse'],
  ['config/batchWrite', 'ConfigWriteResponse'],
  ['config/mcpServer/reload', 'McpServerRefreshResponse'],
  ['config/value/write', 'ConfigWriteResponse'],
  ['configRequirements/read', 'ConfigRequirementsReadResponse'],
  ['externalAgentConfig/import/readHistories', 'ExternalAgentConfigImportHistoriesReadResponse'],
  ['memory/reset', 'MemoryResetResponse'],
  ['remoteControl/status/read', 'RemoteControlStatusReadResponse'],
  ['rollout/compress', 'RolloutCompressResponse'],
  ['windowsSandbox/readiness', 'WindowsSandboxReadinessResponse'],
]);

export function generateProtocol() {
  const home = mkdtempSync(join(tmpdir(), 'codex-protocol-'));
  try {
    const out = join(home, 'types');
    const launcher = join(root, 'node_modules/@openai/codex/bin/codex.js');
    node([launcher, 'app-server', 'generate-ts', '--experimental', '--out', out], {
      env: { ...process.env, CODEX_HOME: home },
      stdio: 'ignore',
    });
    const types = readTypes(out);
    const header =
      '// Generated from the pinned @openai/codex, whose types are under the Apache-2.0 licence. Do not edit.';
    writeFileSync(join(root, 'js/protocol.ts'), [header, ...types.values(), methodTable(types)].join('\n'));
  } finally {
    rmSync(home, { recursive: true });
  }
}

/** @param {string} folder @returns {Map<string, string>} Declarations by name. */
function readTypes(folder) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && basename(file) !== 'index.ts')
    .toSorted();
  /** A name that both API generations use belongs to the current one. @param {string} file */
  const nameOf = (file) => {
    const isShadowed = dirname(file) !== 'v2' && files.includes(join('v2', basename(file)));
    return (isShadowed ? 'Legacy' : '') + basename(file, '.ts');
  };
  return new Map(
    files.map((file) => {
      const source = readFileSync(join(folder, file), 'utf8');
      // Codex writes 64-bit integers as JSON numbers.
      const names = new Map([['bigint', 'number']]).set(basename(file, '.ts'), nameOf(file));
      for (const [, name = '', path] of source.matchAll(/^import type \{ (\w+) \} from "(.+)";$/gm)) {
        names.set(name, nameOf(join(dirname(file), `${path}.ts`)));
      }
      const body = source.replace(/^(import |\/\/).*$/gm, '').trim();
      return [nameOf(file), body.replace(/\/\*[^]*?\*\/|"[^"]*"|\w+/g, (token) => names.get(token) ?? token)];
    }),
  );
}

/** @param {Map<string, string>} types */
function methodTable(types) {
  const requests = [...(types.get('ClientRequest') ?? '').matchAll(/"method": "(.+?)", id: \w+, params(\??): (.+?),/g)];
  if (requests.length === 0) fail('Found no methods in the generated ClientRequest type.');
  const rows = requests.map(([, method = '', isOptional, params = '']) => {
    const result = RESULTS.get(method) ?? params.replace(/Params\b.*/, 'Response');
    const type = isOptional ? `${params} | undefined` : params;
    return `  "${method}": { params: ${type}; result: ${types.has(result) ? result : 'unknown'} };`;
  });
  return `export interface Methods {\n${rows.join('\n')}\n}\n`;
}
