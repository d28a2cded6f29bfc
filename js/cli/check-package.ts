import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { check, invalid, messageOf } from '../errors.js';
import { packedIn, targetsOf } from './binaries.js';
import { type Check, outcomeOf } from './output.js';
import type { Verb } from './verb.js';

const UNPACK_OURS = 'Add **/node_modules/codex-host/prebuilds/** to asarUnpack.';
const UNPACK_CODEX = 'Add **/node_modules/@openai/** to asarUnpack.';

interface Contents {
  resources: string;
  /** Paths below `resources`, with forward slashes. */
  onDisk: string[];
  packed: string[];
}

export const checkPackage: Verb = {
  summary: 'Checks that a packaged Electron app has the addon, the guardian and Codex where they can run.',
  help: `Usage: codex-host check-package DIR [--json]

DIR is the unpacked app, such as dist/linux-unpacked, dist/win-unpacked or My.app. It may be for another system;
nothing in it is run. Exit status: 0 all is in place, 1 something is not, 2 DIR is no Electron app.`,
  takesArguments: true,

  run(_, [folder, ...extra]) {
    check(folder !== undefined && extra.length === 0, 'arguments', 'one folder');
    const { resources, targets } = findApp(resolve(folder));
    const contents = readContents(resources);
    return outcomeOf(
      targets.flatMap((target) => checkTarget(contents, target)),
      { targets },
    );
  },
};

function findApp(given: string): { resources: string; targets: string[] } {
  const inside = (folder: string) =>
    existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const layouts = [given, ...inside(given).filter((path) => path.endsWith('.app'))].flatMap((app) => [
    { resources: join(app, 'resources'), programs: inside(app) },
    { resources: join(app, 'Contents/Resources'), programs: inside(join(app, 'Contents/MacOS')) },
  ]);
  for (const { resources, programs } of layouts) {
    // Electron itself is the largest binary there, and helpers may be built for another processor.
    const files = programs.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
    const bySize = files.toSorted((one, other) => statSync(other).size - statSync(one).size);
    const targets = bySize.map(targetsOf).find((found) => found.length > 0);
    if (targets && existsSync(resources)) return { resources, targets };
  }
  throw invalid(`${given} is no unpacked Electron app: expected a folder with the program and its resources folder.`);
}

function readContents(resources: string): Contents {
  const onDisk = readdirSync(resources, { recursive: true, encoding: 'utf8' }).map(
    (path) => `/${path.replaceAll(sep, '/')}`,
  );
  const archives = onDisk.filter((path) => /^\/app[^/]*\.asar$/.test(path));
  try {
    return { resources, onDisk, packed: archives.flatMap((archive) => packedIn(join(resources, archive))) };
  } catch (error) {
    throw invalid(`The asar archive in ${resources} is damaged (${messageOf(error)}). Package the app again.`);
  }
}

function checkTarget(contents: Contents, target: string): Check[] {
  const exe = target.startsWith('win32') ? '\\.exe' : '';
  const ours = `/codex-host/prebuilds/${target}`;
  const absentOurs = `Install a codex-host that was built for ${target}, and keep it in dependencies and out of the bundle.`;
  const absentCodex = `Install the optional dependencies for ${target} before packaging (npm's --os and --cpu).`;
  const codex = `/@openai/codex-${target}/vendor/[^/]+`;
  const part = (name: string, pattern: string, unpack: string, absent: string) =>
    checkPart(contents, target, name, new RegExp(`${pattern}$`), { unpack, absent });

  const checks = [
    part('addon', `${ours}/codex-host\\.node`, UNPACK_OURS, absentOurs),
    part('guardian', `${ours}/codex-guardian${exe}`, UNPACK_OURS, absentOurs),
    part('codex', `${codex}/bin/codex${exe}`, UNPACK_CODEX, absentCodex),
    part('ripgrep', `${codex}/codex-path/rg${exe}`, UNPACK_CODEX, absentCodex),
    part('code mode', `${codex}/bin/codex-code-mode-host${exe}`, UNPACK_CODEX, absentCodex),
  ];
  if (target.startsWith('linux'))
    checks.push(part('sandbox', `${codex}/codex-resources/bwrap`, UNPACK_CODEX, absentCodex));
  return checks;
}

function checkPart(
  contents: Contents,
  target: string,
  name: string,
  pattern: RegExp,
  remedies: Record<'unpack' | 'absent', string>,
): Check {
  const failed = (detail: string) => ({ name, ok: false, detail });
  const found = contents.onDisk.find((path) => pattern.test(path));
  if (!found) {
    const isPacked = contents.packed.some((path) => pattern.test(path));
    return failed(
      isPacked
        ? `It is inside the asar archive, where it cannot run. ${remedies.unpack}`
        : `It is missing. ${remedies.absent}`,
    );
  }
  const file = join(contents.resources, found);
  if (!existsSync(file)) return failed(`${file} is a link that leads nowhere. Package real files, not links.`);
  const built = targetsOf(file);
  if (!built.includes(target)) {
    return failed(
      `${file} is built for ${built.join(' and ') || 'no known system'}, and the app for ${target}. ${remedies.absent}`,
    );
  }
  const needsBit = name !== 'addon' && !target.startsWith('win32') && process.platform !== 'win32';
  if (needsBit && (statSync(file).mode & 0o111) !== 0o111) {
    return failed(`${file} is not executable for every user. Run chmod a+x on it before signing.`);
  }
  return { name, ok: true, detail: `${target}, in ${dirname(found).slice(1)}` };
}
