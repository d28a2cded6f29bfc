// Whether each program that has to run is in a packaged app, where it can.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ENTITLEMENTS, installRemedy, targetIn } from '../../packaging/parts.js';
import type { Check } from '../output.js';
import type { Contents } from './app.js';
import { targetsOf } from './binaries.js';
import { signatureOf } from './mac-signature.js';

const SETTINGS = 'Package with the settings of codex-host/electron-builder or codex-host/forge';
const UNPACK_OURS = `${SETTINGS}, or add **/node_modules/codex-host/prebuilds/** to asarUnpack.`;
const UNPACK_CODEX = `${SETTINGS}, or add **/node_modules/@openai/** to asarUnpack.`;

/** The names of the checks that apply only to an app which uses this package. */
export const OWN_PARTS = ['addon', 'guardian'];

/** Beside those that every system has. */
const SANDBOX_PROGRAMS: Record<string, Record<string, string>> = {
  linux: { sandbox: 'bwrap' },
  win32: { sandbox: 'codex-command-runner', 'sandbox setup': 'codex-windows-sandbox-setup' },
};

interface Part {
  name: string;
  path: RegExp;
  kind: 'program' | 'library' | 'data';
  unpack: string;
  absent: string;
  /** What it cannot do without its entitlements, if the app is of use all the same. */
  optionalUse?: string;
}

export function checkParts(contents: Contents, targets: string[]): Check[] {
  return [...targets.flatMap((target) => checkTarget(contents, target)), ...noteOtherTargets(contents, targets)];
}

function checkTarget(contents: Contents, target: string): Check[] {
  const [system = ''] = target.split('-');
  const exe = system === 'win32' ? '\\.exe' : '';
  const ours = (name: string, file: string, kind: Part['kind']): Part => ({
    name,
    path: new RegExp(`/codex-host/prebuilds/${target}/${file}$`),
    kind,
    unpack: UNPACK_OURS,
    absent: `${SETTINGS}, with a codex-host that was built for ${target} in dependencies.`,
  });
  const codex = (name: string, file: string, kind: Part['kind'] = 'program'): Part => ({
    name,
    path: new RegExp(`/@openai/codex-${target}/vendor/[^/]+/${file}${kind === 'program' ? exe : ''}$`),
    kind,
    unpack: UNPACK_CODEX,
    absent: installRemedy(target),
  });
  const parts = [
    ours('addon', 'codex-host\\.node', 'library'),
    ours('guardian', `codex-guardian${exe}`, 'program'),
    codex('codex', 'bin/codex'),
    // Codex finds its helpers by this file.
    codex('layout', 'codex-package\\.json', 'data'),
    codex('ripgrep', 'codex-path/rg'),
    codex('code mode', 'bin/codex-code-mode-host'),
    ...Object.entries(SANDBOX_PROGRAMS[system] ?? {}).map(([name, file]) => codex(name, `codex-resources/${file}`)),
  ];
  const voice = { ...codex('voice', 'codex-resources/voice/bin/codex-voice-host'), optionalUse: 'use the microphone' };
  return [...parts.map((part) => checkPart(contents, target, part)), checkVoice(contents, target, voice)];
}

function checkPart(contents: Contents, target: string, { name, path, kind, unpack, absent, optionalUse }: Part): Check {
  const failed = (detail: string) => ({ name, ok: false, detail });
  const isIt = (file: string) => path.test(file);
  const found = contents.onDisk.find(isIt);
  if (!found) {
    const isPacked = contents.packed.keys().some(isIt);
    return failed(
      isPacked ? `It is inside the asar archive, where it cannot run. ${unpack}` : `It is missing. ${absent}`,
    );
  }
  const file = join(contents.resources, found);
  if (!existsSync(file)) return failed(`${file} is a link that leads nowhere. Package real files, not links.`);
  const built = kind === 'data' ? [target] : targetsOf(file);
  if (!built.includes(target)) {
    return failed(
      `${file} is built for ${built.join(' and ') || 'no known system'}, and the app for ${target}. ${absent}`,
    );
  }
  const needsBit = kind === 'program' && !target.startsWith('win32') && process.platform !== 'win32';
  if (needsBit && (statSync(file).mode & 0o111) !== 0o111) {
    return failed(`${file} is not executable for every user. Run chmod a+x on it before signing.`);
  }
  const lacking = target.startsWith('darwin') ? lackingEntitlements(file, target) : [];
  if (lacking.length > 0 && optionalUse) {
    return {
      name,
      ok: true,
      note: true,
      detail: `It was signed without ${lacking.join(' and ')}, so it cannot ${optionalUse}.`,
    };
  }
  if (lacking.length > 0) {
    return failed(
      `${file} was signed for the hardened runtime without ${lacking.join(' and ')}, and will fail. Sign with ` +
        "codex-host/forge, or put that in electron-builder's mac.entitlementsInherit.",
    );
  }
  return { name, ok: true, detail: `${target}, in ${dirname(found).slice(1)}` };
}

function lackingEntitlements(file: string, target: string): string[] {
  const needed = ENTITLEMENTS[basename(file)];
  if (!needed) return [];
  const signature = signatureOf(file, target);
  return signature?.isHardened ? needed.filter((key) => !signature.entitlements.includes(key)) : [];
}

/** Only a voice conversation needs these, so an app may leave out all of them, or the right to use the microphone. */
function checkVoice(contents: Contents, target: string, voice: Part): Check {
  const isOfVoice = (path: string) => targetIn(path) === target && path.includes('/codex-resources/voice/');
  const onDisk = contents.onDisk.filter(isOfVoice);
  if (onDisk.length === 0 && !contents.packed.keys().some(isOfVoice)) {
    const detail = "Codex's voice helper is left out. Nothing but a voice conversation needs it.";
    return { name: voice.name, ok: true, note: true, detail };
  }
  const checked = checkPart(contents, target, voice);
  const manifest = onDisk.find((path) => path.endsWith('/voice/manifest.json'));
  if (!checked.ok || checked.note || !manifest) return checked;
  const listed = Object.keys(JSON.parse(readFileSync(join(contents.resources, manifest), 'utf8')).sha256 ?? {});
  const missing = listed.filter((path) => !existsSync(join(contents.resources, manifest, '../../..', path)));
  if (missing.length === 0) return checked;
  return { name: voice.name, ok: false, detail: `These are not on disk: ${missing.join(', ')}. ${voice.unpack}` };
}

function noteOtherTargets({ onDisk, packed }: Contents, targets: string[]): Check[] {
  const isMac = (target: string | undefined) => target?.startsWith('darwin');
  const found = new Set([...onDisk, ...packed.keys()].flatMap((path) => targetIn(path) ?? []));
  const others = [...found].filter((target) => !targets.includes(target) && !(isMac(target) && isMac(targets[0])));
  if (others.length === 0) return [];
  const detail = `The app also has binaries for ${others.toSorted().join(', ')}. Signing can fail on them. ${SETTINGS}.`;
  return [{ name: 'other systems', ok: true, note: true, detail }];
}
