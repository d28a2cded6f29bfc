// The real Codex, with a provider that needs a login, and a service that confirms ChatGPT's.
import { startAccountService } from 'codex-host/testing';
import { onTestFinished } from 'vitest';
import { real } from './real.js';

export async function signedOut({ version, fallback, ...hostOptions } = {}) {
  const world = await real({ version, fallback });
  const service = await startAccountService(world.home);
  onTestFinished(service.close);
  const newHost = (more) => world.newHost({ env: { HOME: world.user, ...service.env }, ...hostOptions, ...more });
  const host = newHost();
  return {
    ...world,
    service,
    newHost,
    host,
    start: (options) => host.startThread({ cwd: world.cwd, ...options }),
    /** The token or key of the latest model request. */
    bearer: () => world.stub.requests.at(-1).headers.authorization?.replace('Bearer ', ''),
  };
}

export async function signedIn(version) {
  const world = await signedOut({ version, requireLogin: 'chatgpt' });
  world.service.storeLogin();
  return world;
}
