import { spawn } from 'node:child_process';
import { delimiter } from 'node:path';

/** So that DSH does not outlive whoever started it. */
const END_WITH_STDIN = "data:text/javascript,process.stdin.on('end',()=>process.kill(process.pid)).resume().unref()";

export const DSH_NODE = process.env.CODEX_HOST_DSH_NODE ?? '';
/** The scripts of the `dsh` command. */
export const DSH = process.env.CODEX_HOST_DSH ?? '';
export const OLDER_DSH = process.env.CODEX_HOST_OLDER_DSH ?? '';

/** `url` has the token that signs a page in. */
export function startDsh(env: NodeJS.ProcessEnv, onOutput: (text: string) => void, script = DSH) {
  const args = ['--import', END_WITH_STDIN, script, '--profile', 'web', '--no-open', '--port', '0'];
  const PATH = [env.PATH, process.env.CODEX_HOST_DSH_TOOLS].filter(Boolean).join(delimiter);
  const child = spawn(DSH_NODE, args, { env: { ...env, PATH } });
  const url = new Promise<string>((resolve, reject) => {
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        onOutput(text);
        printed = (printed + text).slice(-8000);
        const found = /dsh web: (\S+)\s/.exec(printed)?.[1];
        if (found) resolve(found);
      });
    }
    child.on('error', reject).on('close', (code) => reject(new Error(`DSH exited with ${code}:\n${printed}`)));
  });
  return { child, url };
}
