/** A script for the fake server. */
export function signsIn(server) {
  let [account, logins] = [null, 0];
  server.handlers['account/read'] = () => ({ account, requiresOpenaiAuth: true });
  server.handlers['account/login/start'] = () => ({
    loginId: `login-${++logins}`,
    authUrl: 'https://example.test/login',
  });
  server.handlers['account/login/cancel'] = () => ({ status: 'canceled' });
  server.finishLogin = (outcome) => {
    if (outcome.success && !outcome.loginId) account = { type: 'chatgpt' };
    return server.notify('account/login/completed', { loginId: `login-${logins}`, ...outcome });
  };
}
