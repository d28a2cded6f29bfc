import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Reply, exec, startModelStub, text, writeCodexConfig } from 'codex-host/testing';
import type { Context } from '../check.js';
import { linkCopy } from '../profile.js';
import { log, run } from '../run.js';
import { Client } from './client.js';
import { Connection, type Json } from './connection.js';
import { installBundle } from './install.js';
import { startDsh } from './server.js';
import { startStockModel } from './stock-model.js';

export const CODEX = 'embedded-codex';
let template: Promise<string> | undefined;

export interface Setup {
  /** The `codex` row's configuration. */
  codex?: object;
  patch?: object[];
  /** Codex's features. */
  features?: Record<string, boolean>;
}

/** A fresh DSH home with the Bundle installed, the real Codex, and a scripted model for each. */
export async function dshWorld(context: Context, setup: Setup = {}) {
  const profile = await context.newProfile();
  const folder = (name: string) => (
    mkdirSync(join(profile.folder, name), { recursive: true }),
    join(profile.folder, name)
  );
  const [home, cwd, outside] = [folder('dsh'), folder('project'), folder('outside')];
  const installed = await (template ??= installBundle(join(context.base, 'dsh'), context.tarball).then(() =>
    join(context.base, 'dsh'),
  ));
  cpSync(installed, home, { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  linkCopy(join(installed, 'profiles/web/node_modules'), join(home, 'profiles/web/node_modules'));
  // DSH reloads a plugin whose file's ctime changes, as a hard link's does whenever another check makes or removes a home.
  const code = 'profiles/web/node_modules/codex-host/lib';
  rmSync(join(home, code), { recursive: true });
  cpSync(join(installed, code), join(home, code), { recursive: true });

  const [codexModel, stockModel] = [await startModelStub(), await startStockModel()];
  context.afterCheck(() => codexModel.close().then(stockModel.close));
  const codexHome = join(profile.folder, 'scripted codex');
  writeCodexConfig(codexHome, codexModel.url, {
    features: { default_mode_request_user_input: true, ...setup.features },
  });
  const env = {
    ...profile.env,
    PATH: '/usr/bin:/bin',
    DSH_HOME: home,
    DSH_TELEMETRY_DISABLED: '1',
    DEEPSEEK_BASE_URL: stockModel.url,
    DEEPSEEK_API_KEY: 'dsh-secret',
  };

  /** JSON is YAML. */
  function configure({ codex, patch = [] }: Setup): void {
    const rows = [
      { id: 'codex', config: { codexHome, requireLogin: false, graceMs: 1000, ...codex } },
      pluginRow('other-plugin'),
      ...patch,
    ];
    writeFileSync(join(home, 'profiles/web/cordis.patch.yml'), JSON.stringify(rows));
  }
  configure(setup);

  async function boot(script?: string) {
    let output = '';
    const { child, url } = startDsh(env, (printed) => log.push(printed) && (output += printed), script);
    const exited = once(child, 'exit');
    const stop = async (signal: NodeJS.Signals = 'SIGTERM') => void (child.kill(signal), await exited);
    context.afterCheck(() => stop('SIGKILL'));
    const client = new Client(await Connection.open(await url));
    return Object.assign(client, {
      url: await url,
      stop,
      output: () => output,
      async create(agentPreset?: string): Promise<string> {
        const { sessionId } = await client.rpc('session/create', { cwd, agentPreset });
        if (agentPreset === CODEX) await client.untilProvider(sessionId, 'codex');
        return sessionId;
      },
      /** One Codex turn: these replies, and then an answer. */
      say(sessionId: string, words: string, ...replies: Reply[]) {
        codexModel.push(...replies, text(`heard ${words}`));
        return client.turn(sessionId, words);
      },
      async treePids(): Promise<number[]> {
        const { trees } = JSON.parse(
          await run(process.execPath, [
            join(home, 'profiles/web/node_modules/codex-host/lib/cli/main.js'),
            'ps',
            '--json',
          ]),
        );
        return trees
          .filter((tree: Json) => tree.appPid === child.pid)
          .flatMap((tree: Json) => tree.processes.map(({ pid }: Json) => pid));
      },
    });
  }

  let serial = 0;
  /** A command that writes in the workspace and outside it, and where it got. */
  function trial(step = exec) {
    const name = `mark-${++serial}`;
    const command = `touch '${join(cwd, name)}' '${join(outside, name)}'`;
    const reach = () =>
      existsSync(join(outside, name)) ? 'outside' : existsSync(join(cwd, name)) ? 'workspace' : 'nowhere';
    return { command, step: step(command), reach };
  }

  const codexSaw = () => JSON.stringify(codexModel.requests.at(-1)?.body);
  return { profile, home, cwd, outside, env, codexHome, codexModel, stockModel, configure, boot, trial, codexSaw };
}

export type World = Awaited<ReturnType<typeof dshWorld>>;

/** A patch that loads a plugin of this folder. */
export function pluginRow(id: string): object {
  return { insert: [{ id, name: pathToFileURL(join(__dirname, `${id}.mjs`)).href }] };
}
