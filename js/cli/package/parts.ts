// Whether each program that has to run is in a packaged app, where it can.
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Check } from '../output.js';
import type { Contents } from './app.js';
import { targetsOf } from './binaries.js';

const UNPACK_OURS = 'Add **/node_modules/codex-host/prebuilds/** to asarUnpack.';
const UNPACK_CODEX = 'Add **/node_modules/@openai/** to asarUnpack.';

/** The names of the checks that apply only to an app which uses this package. */
export const OWN_PARTS = ['addon', 'guardian'];

export function checkParts(contents: Contents, target: string): Check[] {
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
    const isPacked = [...contents.packed.keys()].some((path) => pattern.test(path));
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
