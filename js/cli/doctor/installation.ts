// The checks of the user's own Codex home. They start no thread there.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../errors.js';
import { CodexHost } from '../../host.js';
import { type Examination, type Finding, PATIENCE_MS, type Setting, clientInfo, noSandbox } from './examination.js';

const TRY_TO_WRITE = "try { require('fs').writeFileSync('escaped', '') } catch { process.exitCode = 7 }";

interface Found {
  /** Absent if Codex did not start. */
  codexVersion?: string;
  config?: { windows?: { sandbox?: string } | null };
}

export async function checkInstallation(examination: Examination, setting: Setting): Promise<Found> {
  const { launch, codexHome, requiresLogin } = setting;
  const found: Found = {};
  let host!: CodexHost;
  const isStarted =
    (await examination.attempt('addon', () => {
      host = new CodexHost({ clientInfo, launch, codexHome, startTimeoutMs: PATIENCE_MS, requestTimeoutMs: 20_000 });
      return `loaded for ${process.platform}-${process.arch}`;
    })) &&
    (await examination.attempt('handshake', async () => {
      const started = await host.start().catch(explainStart);
      found.codexVersion = started.codexVersion;
      const program = (await host.inspect()).processes.find(({ pid }) => pid === started.pid)?.command[0];
      return `Codex ${started.codexVersion}, with its home in ${started.codexHome}${program ? `\n${program}` : ''}`;
    }));
  if (!isStarted) return found;

  const isConfigured = await examination.attempt('config', async () => {
    // Unlike a bare request, this names the file and the line.
    const modes = await host.allowedModes();
    found.config = (await host.request('config/read', {})).config as Found['config'];
    return `it is valid, and these modes can be chosen: ${modes.join(', ')}`;
  });
  const unconfigured = { skipped: 'It needs a valid configuration.' };
  await examination.attempt('login', () => (isConfigured ? checkLogin(host, requiresLogin) : unconfigured));
  await examination.attempt('sandbox', () =>
    isConfigured ? checkSandbox(host, found.config?.windows?.sandbox) : unconfigured,
  );
  await examination.attempt('stop', () => checkStop(host));
  return found;
}

function explainStart(error: unknown): never {
  // The system's words for EACCES and EROFS, which Codex passes on.
  if (!/Permission denied|Access is denied|Read-only file system/.test(messageOf(error))) throw error;
  throw new Error(
    `${messageOf(error)}\nCodex has to write in its home. Make that writable, or choose another by CODEX_HOME.`,
  );
}

async function checkLogin(host: CodexHost, isRequired: boolean): Promise<Finding> {
  const lacking = (problem: string) => (isRequired ? Promise.reject(new Error(problem)) : { note: problem });
  const { account, requiresOpenaiAuth } = await host.account();
  if (!account && !requiresOpenaiAuth) return 'the configured provider needs none';
  if (!account) return lacking('Codex has no login. Run `npx codex login`, or call signIn() in the app.');
  // account() passes over a network failure, which is what a doctor is asked about.
  return host.request('account/read', {}).then(
    () => `signed in (${account.type})`,
    (error) => {
      throw new Error(`The login could not be confirmed. Check the network and proxy settings. ${messageOf(error)}`);
    },
  );
}

/** The turns below cannot show this on Windows, where each home has a sandbox of its own. */
async function checkSandbox(host: CodexHost, windowsSandbox: string | undefined): Promise<Finding> {
  // Without one, Codex runs the command unconfined.
  const { status } =
    process.platform === 'win32' ? await host.request('windowsSandbox/readiness') : { status: 'ready' };
  if (status !== 'ready') {
    throw new Error(
      `Codex's Windows sandbox is not ready ('${status}'), so only Full access works. Call setUpSandbox() in the app, ` +
        'or run `npx codex` once.',
    );
  }
  const cwd = mkdtempSync(join(tmpdir(), 'codex-doctor-'));
  const sandboxPolicy = { type: 'readOnly', networkAccess: false } as const;
  const params = {
    command: [process.execPath, '-e', TRY_TO_WRITE],
    cwd,
    sandboxPolicy,
    env: { ELECTRON_RUN_AS_NODE: '1' },
  };
  const { exitCode, stderr } = await host
    .request('command/exec', params, { unchecked: true })
    .catch((error) => ({ exitCode: -1, stderr: messageOf(error) }));
  const hasEscaped = existsSync(join(cwd, 'escaped'));
  rmSync(cwd, { recursive: true, force: true, maxRetries: 10 });
  if (hasEscaped) throw new Error('A read-only command wrote a file. Do not rely on any mode on this machine.');
  if (exitCode !== 7) throw noSandbox(stderr);
  if (windowsSandbox !== 'unelevated') return 'a read-only command ran, and could not write';
  return {
    note: "It is the unelevated one, which does not block the network. setUpSandbox({ mode: 'elevated' }) does.",
  };
}

async function checkStop(host: CodexHost): Promise<Finding> {
  const report = await host.close();
  if (!report) throw new Error('Codex had exited by itself. Run again with CODEX_HOST_LOG=info to see why.');
  const left = report.survivors.map(({ pid }) => pid);
  if (left.length > 0) throw new Error(`These processes are left; end them by hand: ${left.join(', ')}.`);
  return report.treeEmpty ? 'the system confirms that nothing is left' : 'every process that was seen has ended';
}
