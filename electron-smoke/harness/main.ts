// Usage: main.js --tarball FILE [--deliver FOLDER | WORDS]. With words, runs only the checks whose names have them.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Context } from './check.js';
import { contextChecks } from './checks/contexts.js';
import { debuggingChecks } from './checks/debugging.js';
import { dshApprovalChecks } from './checks/dsh-approvals.js';
import { dshInstallChecks } from './checks/dsh-install.js';
import { dshModelChecks } from './checks/dsh-models.js';
import { dshPageChecks } from './checks/dsh-page.js';
import { dshReviewChecks } from './checks/dsh-review.js';
import { dshSessionChecks } from './checks/dsh-sessions.js';
import { dshTurnChecks } from './checks/dsh-turns.js';
import { exampleChecks } from './checks/example.js';
import { isolationChecks } from './checks/isolation.js';
import { packagedChecks } from './checks/packaged.js';
import { packagerChecks } from './checks/packagers.js';
import { windowsSandboxChecks } from './checks/windows-sandbox.js';
import { windowChecks } from './checks/windows.js';
import { workbenchChecks } from './checks/workbench.js';
import { deliver } from './deliver.js';
import { installWorkbench } from './install.js';
import { addOtherTargets, packageApp } from './packaging.js';
import { bareProfile } from './profile.js';
import { log } from './run.js';
import { openWindows } from './window.js';

const CHECKS = {
  ...workbenchChecks,
  ...windowChecks,
  ...debuggingChecks,
  ...exampleChecks,
  ...contextChecks,
  ...isolationChecks,
  ...packagedChecks,
  ...packagerChecks,
  ...windowsSandboxChecks,
  ...dshInstallChecks,
  ...dshSessionChecks,
  ...dshModelChecks,
  ...dshTurnChecks,
  ...dshApprovalChecks,
  ...dshReviewChecks,
  ...dshPageChecks,
};
const cleanUps: (() => unknown)[] = [];

function newContext(tarball: string): Context {
  // Short, because Chromium puts a socket below it; and not /tmp, which Codex's sandbox leaves writable.
  const base = realpathSync(mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/var/tmp', 'smoke-')));
  const artifacts = join(__dirname, '../../../dist/smoke');
  rmSync(artifacts, { recursive: true, force: true });
  mkdirSync(artifacts, { recursive: true });
  const profiles = join(base, '配置 s');
  mkdirSync(profiles);
  let installed: Promise<string> | undefined;
  let packaged: Promise<string> | undefined;
  const app = join(base, '应用 source');
  const context: Context = {
    tarball,
    base,
    artifacts,
    async newProfile() {
      const profile = await bareProfile(profiles);
      cleanUps.push(profile.close);
      return profile;
    },
    afterCheck: (cleanUp) => void cleanUps.push(cleanUp),
    installed: () => (installed ??= installWorkbench(app, tarball).then(() => (addOtherTargets(app), app))),
    packaged: () => (packaged ??= context.installed().then(() => packageApp(app, join(base, '应用 packaged')))),
  };
  return context;
}

async function runCheck(context: Context, name: string, check: (context: Context) => Promise<void>) {
  const start = Date.now();
  log.length = 0;
  const error: Error | undefined = await check(context).then(
    () => undefined,
    (thrown) => thrown,
  );
  const seconds = Math.round((Date.now() - start) / 100) / 10;
  console.log(`${error ? 'FAILED' : 'ok    '} ${name} (${seconds} s)`);

  const kept = join(context.artifacts, `failed-${name.replace(/\W+/g, '-')}`);
  for (const [index, window] of [...openWindows].entries()) {
    if (error)
      await window.page
        .screenshot({ path: `${kept}-${index}.png`, timeout: 5000 })
        .catch(() => log.push('no screenshot\n'));
    await window.kill().catch(() => window.app.process().kill('SIGKILL'));
  }
  for (const cleanUp of cleanUps.splice(0).toReversed()) await cleanUp();
  if (error) {
    writeFileSync(`${kept}.log`, `${log.join('')}\n${error.stack}\n`);
    console.log(`${error.message}\nSee ${kept}*`.replace(/^/gm, '       '));
  }
  return { name, ok: !error, seconds };
}

async function main(): Promise<number> {
  const options = { tarball: { type: 'string', default: '' }, deliver: { type: 'string' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const chosen = Object.entries(CHECKS).filter(([name]) => values.deliver || name.includes(positionals.join(' ')));
  if (chosen.length === 0) throw new Error(`No check is named like '${positionals.join(' ')}'.`);

  const context = newContext(values.tarball);
  try {
    const checks = [];
    for (const [name, check] of chosen) checks.push(await runCheck(context, name, check));
    const failures = checks.filter(({ ok }) => !ok).length;
    console.log(
      failures > 0 ? `${failures} of ${checks.length} checks failed.` : `All ${checks.length} checks passed.`,
    );
    if (failures > 0) return 1;
    if (values.deliver) {
      await deliver(context, values.deliver, checks);
      console.log(`Delivered to ${values.deliver}`);
    }
    return 0;
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(context.base, { recursive: true, force: true, maxRetries: 5 });
  }
}

void main().then((status) => process.exit(status));
