// Stands in for ChatGPT's sign-in and account services, on loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

const CLAIMS = {
  email: 'user@example.test',
  'https://api.openai.com/auth': { chatgpt_account_id: 'account', chatgpt_plan_type: 'plus' },
};
const TOKEN = [{ alg: 'none' }, CLAIMS, 'unsigned']
  .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
  .join('.');
const TOKENS = { id_token: TOKEN, access_token: TOKEN, refresh_token: 'refresh' };
const WORKSPACE = {
  id: 'account',
  workspace_backend_origin: 'https://127.0.0.1:9',
  account_routing_override: 'NO_CONSTRAINT',
};

/** Makes the Codex of `codexHome` use it, given `env`. */
export async function startAccountService(codexHome: string) {
  const state = { status: 200, workspaces: [WORKSPACE] };
  const server = createServer((request, response) => {
    request.resume();
    const reply = { '/oauth/token': TOKENS, '/api/codex/accounts/check': { accounts: state.workspaces } }[
      request.url ?? ''
    ];
    response.writeHead(reply ? state.status : 404, { 'content-type': 'application/json' });
    response.end(JSON.stringify(reply ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const config = join(codexHome, 'config.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace(/^(chatgpt_base_url = ).*/m, `$1"${url}/"`));
  const close = () => server.close().closeAllConnections();

  return {
    state,
    close,
    env: { CODEX_APP_SERVER_LOGIN_ISSUER: url, CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token` },
    /** What an earlier sign-in leaves. */
    storeLogin(): void {
      const login = { auth_mode: 'chatgpt', tokens: { ...TOKENS, account_id: 'account' }, last_refresh: new Date() };
      writeFileSync(join(codexHome, 'auth.json'), JSON.stringify(login));
    },
    /** What the browser does once the user has agreed on that page. */
    async consent(page: string): Promise<void> {
      const { origin, searchParams } = new URL(page);
      assert.equal(origin, url);
      const callback = new URL(searchParams.get('redirect_uri') ?? '');
      callback.search = String(new URLSearchParams({ code: 'granted', state: searchParams.get('state') ?? '' }));
      const { headers } = await fetch(callback, { redirect: 'manual' });
      const success = new URL(headers.get('location') ?? '');
      assert.equal(success.port, callback.port);
      await fetch(success, { redirect: 'manual' });
    },
  };
}
