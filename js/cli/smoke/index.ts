import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { CodexHostError, check, invalid, messageOf } from '../../errors.js';
import { interruption } from '../interruption.js';
import { outcomeOf } from '../output.js';
import { manifestOf } from '../package/manifest.js';
import { TIME_HELP, milliseconds } from '../times.js';
import type { Verb } from '../verb.js';
import { checkFiles, checkRuns } from './checks.js';
import { lacksDisplay, startDisplay } from './display.js';
import { loadDrive } from './drive.js';
import { type Plan, runApp } from './run.js';
import { subjectOf } from './subject.js';

export const smoke: Verb = {
  summary: 'Checks that an app completes a turn on its own Codex, does not crash, and leaves nothing behind.',
  help: `Usage: codex-host smoke [options] -- COMMAND [ARGUMENT...]

  --package DIR     Where Codex and the guardian must come from. Default: the app or project that holds COMMAND.
  --drive FILE      A module that makes the app start a turn. Without it the app must start one by itself.
  --electron        Give COMMAND Electron's switches, where it is not recognised as an Electron app.
  --signed-in       Give Codex a scripted ChatGPT login.
  --timeout TIME    How long each run may take to get to its turn. Default 60s.
  --settle TIME     How long the rest may take to follow the app. Default 4s, just over the default graceMs.
  --logs DIR        Where a failure's logs and recording are kept. Default: the temporary folder.
  --manifest FILE   If a packaged app passes, write its versions and each file's SHA-256 there.
  --json            Print the checks as JSON.

The app runs twice, each time in a throwaway profile on a scripted model: once to a normal end, and once until it is
killed in the middle of a turn. It needs no account, and need not use codex-host.
${TIME_HELP}
Exit status: 0 every check passed, 1 one failed, 2 the app could not be run.`,
  options: {
    package: { type: 'string' },
    drive: { type: 'string' },
    electron: { type: 'boolean' },
    'signed-in': { type: 'boolean' },
    timeout: { type: 'string' },
    settle: { type: 'string' },
    logs: { type: 'string' },
    manifest: { type: 'string' },
  },
  takesArguments: true,

  async run(options, command) {
    const { drive, logs = tmpdir(), manifest, package: folder } = options as Record<string, string | undefined>;
    const manifestFile = manifest && resolve(manifest);
    // An earlier manifest must not pass for this run's.
    if (manifestFile) inFolder('--manifest', dirname(manifestFile), () => rmSync(manifestFile, { force: true }));
    const subject = subjectOf(command, folder, options.electron === true);
    check(!manifestFile || subject.packaged !== undefined, '--manifest', 'a packaged Electron app with it');
    const files = checkFiles(subject);
    // Our own stdout is for the report.
    process.stdout.write = process.stderr.write.bind(process.stderr);
    const plan: Plan = {
      subject,
      timeoutMs: milliseconds('--timeout', options.timeout ?? '60s'),
      settleMs: milliseconds('--settle', options.settle ?? '4s'),
      drive: drive === undefined ? undefined : await loadDrive(drive),
      signedIn: options['signed-in'] === true,
      interrupted: interruption(),
      logs: inFolder('--logs', logs, () => mkdtempSync(join(resolve(logs), 'codex-host-smoke-'))),
    };

    const display = subject.isElectron && lacksDisplay() ? await startDisplay(plan.logs) : undefined;
    let keepsLogs = false;
    try {
      const normal = await runApp(plan, 'normal');
      const goesOn =
        normal.hasReachedGoal && !normal.driveProblem && normal.endedBy !== 'SIGKILL' && !plan.interrupted.aborted;
      const killed = goesOn ? await runApp(plan, 'killed') : undefined;
      if (plan.interrupted.aborted)
        throw new CodexHostError({ code: 'CLOSED', message: 'The check was interrupted. The app has been ended.' });
      const checks = [...files, ...(await checkRuns(plan, normal, killed))];
      keepsLogs = checks.some(({ ok }) => !ok);
      const outcome = outcomeOf(checks, { package: subject.folder, logs: keepsLogs ? plan.logs : null });
      if (keepsLogs) outcome.lines.push('', `The logs are in ${plan.logs}`);
      if (keepsLogs && existsSync(normal.recording))
        outcome.lines.push(`\`codex-host trace\` shows the recording, ${normal.recording}`);
      if (manifestFile && subject.packaged && !keepsLogs) {
        const record = {
          finished: new Date().toISOString(),
          checks: checks.map(({ name, ok, skipped }) => ({ name, ok, skipped })),
        };
        const contents = await manifestOf(subject.folder, subject.packaged, normal.codexVersion, record, manifestFile);
        inFolder('--manifest', dirname(manifestFile), () =>
          writeFileSync(manifestFile, `${JSON.stringify(contents, undefined, 2)}\n`),
        );
      }
      return outcome;
    } finally {
      await display?.endAll();
      if (!keepsLogs) rmSync(plan.logs, { recursive: true, force: true });
    }
  },
};

function inFolder<T>(option: string, folder: string, change: () => T): T {
  try {
    mkdirSync(folder, { recursive: true });
    return change();
  } catch (error) {
    throw invalid(`Invalid ${option}: ${messageOf(error)}. Name a place that can be written.`);
  }
}
