import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Checks, Context } from './check.js';
import { installWorkbench } from './install.js';
import { addOtherTargets, packageApp } from './packaging.js';
import { bareProfile } from './profile.js';
import { log } from './run.js';
import { openWindows } from './window.js';

export const ARTIFACTS = join(__dirname, '../../../dist/smoke');

export interface Outcome {
  name: string;
  ok: boolean;
  seconds: number;
}

const cleanUps: (() => unknown)[] = [];

function newContext(tarball: string): Context {
  // Short, because Chromium puts a socket below it; and not /tmp, which Codex's sandbox leaves writable.
  const base = realpathSync(mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/var/tmp', 'smoke-')));
  const profiles = join(base, '配置 s');
  mkdirSync(profiles);
  let installed: Promise<string> | undefined;
  let packaged: Promise<string> | undefined;
  const app = join(base, '应用 source');
  const context: Context = {
    tarball,
    base,
    artifacts: ARTIFACTS,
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

async function runCheck(context: Context, name: string, check: Checks[string]): Promise<Outcome> {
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

export async function runChecks(context: Context, checks: Checks): Promise<Outcome[]> {
  const outcomes = [];
  for (const [name, check] of Object.entries(checks)) outcomes.push(await runCheck(context, name, check));
  return outcomes;
}

/** Whatever `work` installs or starts through the context is removed afterwards. */
export async function withContext<T>(tarball: string, work: (context: Context) => Promise<T>): Promise<T> {
  const context = newContext(tarball);
  try {
    return await work(context);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(context.base, { recursive: true, force: true, maxRetries: 5 });
  }
}
