// The real Codex, with a ChatGPT login that it has to confirm with a service.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { startAccountService } from '../../electron-smoke/harness/account-service.ts';
import { real } from './real.js';

export async function signedIn(version) {
  const world = await real({ version });
  const config = join(world.home, 'config.toml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('name = "stub"', '$&\nrequires_openai_auth = true'));
  const service = await startAccountService(world.home);
  onTestFinished(service.close);
  service.storeLogin();
  const host = world.newHost({ requireLogin: 'chatgpt', env: { HOME: world.user, ...service.env } });
  return { ...world, host, service };
}
