import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../errors.js';
import { CodexHost } from '../host.js';
import type { SandboxPolicy } from '../protocol.js';
import { type Check, outcomeOf } from './output.js';
import type { Verb } from './verb.js';

const TRY_TO_WRITE = "try { require('fs').writeFileSync('escaped', '') } catch { process.exitCode = 7 }";
const START_DAEMON = `const daemon = require('child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 30000)'],
  { detached: true, stdio: 'ignore' }); daemon.unref(); console.log(String(daemon.pid))`;

export const doctor: Verb = {
  summary: 'Checks that Codex can be found, started, used in its sandbox and stopped.',
  help: `Usage: codex-host doctor [options]

  --codex-path PATH   Check this Codex instead of the pinned one.
  --codex-home DIR    Check this home instead of the user's own.
  --json              Print the checks as JSON.

It makes no model request. Exit status: 0 every check passed, 1 one failed.`,
  options: { 'codex-path': { type: 'string' }, 'codex-home': { type: 'string' } },

  async run({ 'codex-path': codexPath, 'codex-home': codexHome }) {
    const checks: Check[] = [];
    async function attempt(name: string, check: () => string | Promise<string>): Promise<boolean> {
      try {
        checks.push({ name, ok: true, detail: await check() });
        return true;
      } catch (error) {
        checks.push({ name, ok: false, detail: messageOf(error) });
        return false;
      }
    }

    let host!: CodexHost;
    const isStarted =
      (await attempt('addon', () => {
        host = new CodexHost({
          clientInfo: { name: 'codex-host-doctor', version: '1' },
          launch: typeof codexPath === 'string' ? { codexPath } : 'direct',
          codexHome: codexHome as string | undefined,
          requestTimeoutMs: 20_000,
        });
        return `loaded for ${process.platform}-${process.arch}`;
      })) && (await attempt('handshake', () => checkStart(host)));
    if (!isStarted) return outcomeOf(checks);

    const cwd = mkdtempSync(join(tmpdir(), 'codex-doctor-'));
    let daemon: number | undefined;
    await attempt('login', () => checkLogin(host));
    await attempt('sandbox', () => checkSandbox(host, cwd));
    await attempt('containment', async () => {
      daemon = await startDaemon(host, cwd);
      return 'a detached daemon was started for the stop to end';
    });
    await attempt('stop', () => checkStop(host, daemon));
    rmSync(cwd, { recursive: true, force: true });
    return outcomeOf(checks);
  },
};

async function checkStart(host: CodexHost): Promise<string> {
  const { pid, codexVersion, codexHome } = await host.start();
  const program = (await host.inspect()).processes.find((process) => process.pid === pid)?.command[0];
  return [`Codex ${codexVersion}, with its home in ${codexHome}`, ...(program ? [program] : [])].join('\n');
}

async function checkLogin(host: CodexHost): Promise<string> {
  const { account, requiresOpenaiAuth } = await host.account();
  if (account) {
    // account() passes over a network failure, which is what a doctor is asked about.
    await host.request('account/read', {}).catch((error: unknown) => {
      throw new Error(`The login could not be confirmed. Check the network and proxy settings. ${messageOf(error)}`);
    });
    return `signed in (${account.type})`;
  }
  if (!requiresOpenaiAuth) return 'the configured provider needs none';
  throw new Error('Codex has no login. Run `npx codex login`, or call signIn() in the app.');
}

function runNode(host: CodexHost, cwd: string, script: string, sandboxPolicy: SandboxPolicy) {
  const params = { command: [process.execPath, '-e', script], cwd, sandboxPolicy };
  return host.request('command/exec', params, { unchecked: true });
}

async function checkSandbox(host: CodexHost, cwd: string): Promise<string> {
  const { exitCode, stderr } = await runNode(host, cwd, TRY_TO_WRITE, { type: 'readOnly', networkAccess: false }).catch(
    (error) => ({ exitCode: -1, stderr: messageOf(error) }),
  );
  if (existsSync(join(cwd, 'escaped'))) {
    throw new Error('A read-only command wrote a file. Do not rely on any mode here; reinstall Codex.');
  }
  if (exitCode === 7) return 'a read-only command ran, and could not write';
  const remedy =
    process.platform === 'linux'
      ? 'Allow unprivileged user namespaces, or install bubblewrap from the system, with its AppArmor profile.'
      : 'Run `npx codex` once, which sets the sandbox up.';
  throw new Error(`No command can run in the sandbox. ${remedy}\n${stderr.trim()}`);
}

async function startDaemon(host: CodexHost, cwd: string): Promise<number> {
  const { stdout, stderr } = await runNode(host, cwd, START_DAEMON, {
    type: 'externalSandbox',
    networkAccess: 'restricted',
  });
  const pid = Number.parseInt(stdout);
  // On macOS only the guardian knows of orphans, so the stop has to show it.
  const isSeen =
    process.platform === 'darwin' ? pid > 0 : (await host.inspect()).processes.some((member) => member.pid === pid);
  if (isSeen) return pid;
  throw new Error(
    `A detached daemon was not seen in the tree. docs/platforms.md says what this system can hold. ${stderr}`,
  );
}

async function checkStop(host: CodexHost, daemon: number | undefined): Promise<string> {
  const report = await host.close();
  const left = [...(report?.survivors.map(({ pid }) => pid) ?? []), ...(daemon && isAlive(daemon) ? [daemon] : [])];
  if (!report) throw new Error('Codex had exited by itself. Run again with CODEX_HOST_LOG=info to see why.');
  if (left.length > 0) throw new Error(`These processes are left; end them by hand: ${left.join(', ')}.`);
  return report.treeEmpty ? 'the system confirms that nothing is left' : 'every process that was seen has ended';
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
