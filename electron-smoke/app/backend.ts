import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { CodexHost, type HostOptions } from 'codex-host';
import { startModelStub, writeCodexConfig } from 'codex-host/testing';
import { demoReply } from './demo-model.js';
import { LEFTOVERS_FOLDER } from './leftovers-demo.js';

const clientInfo = { name: 'codex-host-workbench', version: '0.1.0' };

export interface Backend {
  host: CodexHost;
  /** Where the scripted model works. With a real model, the user chooses. */
  demoFolder?: string;
  close(): Promise<unknown>;
}

/** The user's own Codex home, and so their login. */
export function accountBackend(record: string): Backend {
  // Shorter than the default, so that recovery from a freeze can be watched.
  const host = new CodexHost({ clientInfo, record, requestTimeoutMs: 30_000 });
  return { host, close: () => host.close() };
}

export async function hasLogin({ host }: Backend): Promise<boolean> {
  const { account, requiresOpenaiAuth } = await host.account();
  return account !== null || !requiresOpenaiAuth;
}

/** The real Codex on a scripted model, in a home of its own. */
export async function scriptedBackend(
  userData: string,
  options: Pick<HostOptions, 'launch' | 'record'>,
): Promise<Backend> {
  const [codexHome, demoFolder] = [join(userData, 'demo/codex-home'), join(userData, 'demo/project')];
  mkdirSync(join(demoFolder, LEFTOVERS_FOLDER), { recursive: true });
  const model = await startModelStub([], { fallback: demoReply });
  writeCodexConfig(codexHome, model.url);
  const host = new CodexHost({ clientInfo, codexHome, ...options, requestTimeoutMs: 6000 });
  return { host, demoFolder: realpathSync.native(demoFolder), close: () => host.close().finally(model.close) };
}
