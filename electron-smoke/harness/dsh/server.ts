import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';

export const DSH_HOST = join(__dirname, '../../../../profiles/dsh/host');
/** So that DSH does not outlive whoever started it. */
const END_WITH_STDIN = "data:text/javascript,process.stdin.on('end',()=>process.kill(process.pid)).resume().unref()";

export const dshScript = (host = DSH_HOST) => join(host, 'node_modules/@deepseek-ai/dsh/lib/bin.js');

/** Starts DSH as DSH Desktop does: on Electron as Node. */
export function startDsh(electron: string, env: NodeJS.ProcessEnv, onOutput: (text: string) => void, host?: string) {
  const args = [
    '--expose-internals',
    '--import',
    END_WITH_STDIN,
    dshScript(host),
    '--profile',
    'web',
    '--no-open',
    '--port',
    '0',
  ];
  const child: ChildProcess = spawn(electron, args, { env: { ...env, ELECTRON_RUN_AS_NODE: '1' } });
  const url = new Promise<string>((resolve, reject) => {
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text: string) => {
        onOutput(text);
        printed = (printed + text).slice(-4000);
        const found = /dsh web: (\S+)\s/.exec(printed)?.[1];
        if (found) resolve(found);
      });
    }
    child.on('error', reject).on('close', (code) => reject(new Error(`DSH exited with ${code}:\n${printed}`)));
  });
  return { child, url };
}

// oxlint-disable-next-line no-explicit-any -- DSH's wire types are not published.
export type Json = any;

export async function post(url: string, path: string, body: object): Promise<Json> {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  return (await fetch(`${url}/api/${path}`, { ...request, signal: AbortSignal.timeout(60_000) })).json();
}

export async function rpc(url: string, method: string, payload: object = {}): Promise<Json> {
  const { result } = await post(url, method, { type: 'client-request', rpcId: randomUUID(), method, payload });
  if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`);
  return result.value;
}
