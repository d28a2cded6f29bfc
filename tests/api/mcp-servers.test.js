import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { next } from '../support/events.js';
import { idleStopIsHeldOff } from '../support/idle.js';
import { mcpCall, mcpServer } from '../support/mcp.js';
import { WORKSPACE, real } from '../support/real.js';

const write = (host, keyPath, value, options) =>
  host.request(
    'config/batchWrite',
    { edits: [{ keyPath, value, mergeStrategy: 'replace' }], reloadUserConfig: true },
    options,
  );

test('a server that is added while a thread is open reaches it, widens nothing, and ends with it', async () => {
  const { host, start, run, rights, base, outside } = await real();
  const [thread, mark] = [await start({ onApproval: () => 'accept' }), join(base, 'pid')];
  await run(thread);
  await write(host, 'sandbox_workspace_write.writable_roots', [outside], { unchecked: true });
  await write(host, 'mcp_servers.fixture', mcpServer('--mark', mark));
  await host.request('config/mcpServer/reload');
  await run(thread, mcpCall('touch', { path: join(base, 'called') }));
  expect([existsSync(join(base, 'called')), await rights(thread)]).toEqual([true, WORKSPACE]);
  await thread.release();
  expect(existsSync(`/proc/${readFileSync(mark, 'utf8')}`)).toBe(false);
});

/** An MCP server's address, with the endpoints of its OAuth service. */
async function startOAuthService() {
  const server = createServer((request, response) => {
    const metadata = {
      issuer: `${url}/mcp`,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      registration_endpoint: `${url}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    };
    const body = request.url.includes('oauth-authorization-server')
      ? metadata
      : {
          '/register': { client_id: 'client', redirect_uris: [] },
          '/token': { access_token: 'mcp-token', token_type: 'bearer' },
        }[request.url];
    request.resume();
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(JSON.stringify(body ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  return url;
}

test('signing in to an MCP server can take longer than the idle time', async () => {
  const { host, home } = await real({ idleMs: 150 });
  await write(host, 'mcp_servers.remote', { url: `${await startOAuthService()}/mcp` });
  const { authorizationUrl } = await host.request('mcpServer/oauth/login', { name: 'remote' });
  await idleStopIsHeldOff(host, 150);
  const completed = next(host, 'notification', ({ method }) => method === 'mcpServer/oauthLogin/completed');
  const [exited, { searchParams }] = [next(host, 'exit'), new URL(authorizationUrl)];
  await fetch(`${searchParams.get('redirect_uri')}?code=granted&state=${searchParams.get('state')}`);
  expect((await completed).params).toMatchObject({ name: 'remote', success: true });
  expect([readFileSync(join(home, '.credentials.json'), 'utf8'), (await exited).reason]).toEqual([
    expect.stringContaining('mcp-token'),
    'idle',
  ]);
});
