import { once } from 'node:events';
import { type IncomingMessage, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { invalid } from '../errors.js';
import type { AppTokens } from '../types/host.js';
import { editCodexConfig } from './config.js';

const ACCOUNT_ID = 'account';
const USER_CODE = 'TEST-CODE';
const CLAIMS = {
  email: 'user@example.test',
  'https://api.openai.com/auth': { chatgpt_account_id: ACCOUNT_ID, chatgpt_user_id: 'user', chatgpt_plan_type: 'plus' },
};
const WORKSPACE = {
  id: ACCOUNT_ID,
  workspace_backend_origin: 'https://127.0.0.1:9',
  account_routing_override: 'NO_CONSTRAINT',
};

export interface AccountService extends AsyncDisposable {
  url: string;
  /** Give this to the host as its `env`, or as a part of that. */
  env: Record<string, string>;
  /** Change it to script a failure: a `status` of 401 revokes the login, and no `workspaces` takes its workspace away. */
  state: { status: number; workspaces: object[] };
  /** Does what the user does to agree. Give it the URL that `open` got, or the code that `showCode` got. */
  consent(urlOrUserCode: string): Promise<void>;
  /** Tokens for `signIn({ type: 'chatgptAuthTokens' })` and `onTokenRefresh`. Each call gives another access token. */
  issueTokens(): AppTokens;
  /** Writes the auth.json that `codex login` leaves, and returns its access token. */
  storeLogin(): string;
  close(): Promise<void>;
}

/**
 * Stands in for ChatGPT's sign-in and account services, on loopback. Call it after `writeCodexConfig`. The
 * scripted model then needs a login, and its `requests` show the token in `authorization`.
 */
export async function startAccountService(codexHome: string): Promise<AccountService> {
  const state = { status: 200, workspaces: [WORKSPACE] as object[] };
  let [serial, isCodeEntered] = [0, false];

  function newToken(): string {
    const parts = [{ alg: 'none' }, { ...CLAIMS, jti: String(++serial) }, 'unsigned'];
    return parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  }

  function newLogin() {
    const token = newToken();
    return { id_token: token, access_token: token, refresh_token: 'refresh' };
  }

  function answer({ url: path }: IncomingMessage): [status: number, body: object] {
    switch (path) {
      case '/oauth/token':
        return [state.status, newLogin()];
      case '/api/codex/accounts/check':
        return [state.status, { accounts: state.workspaces }];
      case '/api/accounts/deviceauth/usercode':
        isCodeEntered = false;
        return [state.status, { device_auth_id: 'device', user_code: USER_CODE, interval: '1' }];
      case '/api/accounts/deviceauth/token':
        // Codex asks again for as long as it gets 403.
        return [
          isCodeEntered ? state.status : 403,
          { authorization_code: 'granted', code_challenge: '', code_verifier: '' },
        ];
      default:
        return [404, {}];
    }
  }

  const server = createServer((request, response) => {
    const [status, body] = answer(request.resume());
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => new Promise<void>((resolve) => server.close(() => resolve()).closeAllConnections());
  try {
    editCodexConfig(codexHome, (config) =>
      config
        .replace(/^(chatgpt_base_url = ).*/m, `$1"${url}/"`)
        .replace(/^(name = "stub")(\nrequires_openai_auth = .*)?/m, '$1\nrequires_openai_auth = true'),
    );
  } catch (error) {
    await close();
    throw error;
  }

  return {
    url,
    env: {
      CODEX_APP_SERVER_LOGIN_ISSUER: url,
      CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/oauth/token`,
      CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${url}/oauth/revoke`,
    },
    state,
    async consent(urlOrUserCode) {
      if (urlOrUserCode === USER_CODE) isCodeEntered = true;
      else if (urlOrUserCode.startsWith(`${url}/`)) await returnToCodex(new URL(urlOrUserCode));
      else throw invalid(`'${urlOrUserCode}' is not from this account service. Give the host the service's env.`);
    },
    issueTokens: () => ({ accessToken: newToken(), chatgptAccountId: ACCOUNT_ID }),
    storeLogin() {
      const tokens = { ...newLogin(), account_id: ACCOUNT_ID };
      const login = { auth_mode: 'chatgpt', tokens, last_refresh: new Date() };
      writeFileSync(join(codexHome, 'auth.json'), JSON.stringify(login));
      return tokens.access_token;
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** The browser's way back from the sign-in page to the port on which Codex listens. */
async function returnToCodex({ searchParams }: URL): Promise<void> {
  const callback = new URL(searchParams.get('redirect_uri') ?? '');
  callback.search = String(new URLSearchParams({ code: 'granted', state: searchParams.get('state') ?? '' }));
  const { headers } = await fetch(callback, { redirect: 'manual' });
  const success = new URL(headers.get('location') ?? '', callback);
  // After a failure there is no redirect, and Codex tells the app.
  if (headers.has('location') && success.port === callback.port) await fetch(success, { redirect: 'manual' });
}
