// What a yes to one of Codex's prompts would do or grant, besides running its command.
import type { PendingApproval } from 'codex-host';
import type { AdditionalPermissionProfile, FileSystemPath, FileUpdateChange } from 'codex-host/protocol';
import type { Effect } from './shared.mjs';

export function effectsOf({ kind, changes = [], params }: PendingApproval): Effect[] {
  const {
    permissions,
    additionalPermissions,
    networkApprovalContext: network,
    grantRoot,
    serverName,
    _meta,
  } = Object(params);
  const effects = [...changes.map(effectOfChange), ...effectsOfProfile(permissions ?? additionalPermissions)];
  if (network) effects.push({ verb: 'connect', text: `${network.host} (${network.protocol})` });
  if (grantRoot) effects.push({ verb: 'write', text: grantRoot });
  if (kind === 'mcp-tool' && serverName)
    effects.push({ verb: 'call', text: `${serverName} ${asJson(_meta?.tool_params ?? {})}` });
  return effects;
}

export function effectOfChange({ path, kind }: FileUpdateChange): Effect {
  return kind.type === 'update' && kind.move_path
    ? { verb: 'move', text: `${path} → ${kind.move_path}` }
    : { verb: kind.type, text: path };
}

export const inWords = ({ verb, text }: Effect) => `${verb} ${text}`.trim();

/** A right that a later Codex adds is shown as it came, so that nothing is granted unseen. */
function effectsOfProfile(profile: AdditionalPermissionProfile | null | undefined): Effect[] {
  const { network, fileSystem, ...unknown } = profile ?? {};
  const { read, write, entries = [], globScanMaxDepth: _, ...unknownOfFiles } = fileSystem ?? {};
  const { enabled, ...unknownOfNetwork } = network ?? {};
  const effects: Effect[] = [
    ...(enabled ? [{ verb: 'network', text: '' } as const] : []),
    ...(read ?? []).map((text) => ({ verb: 'read', text }) as const),
    ...(write ?? []).map((text) => ({ verb: 'write', text }) as const),
    ...(entries ?? []).map(({ access, path }) => ({ verb: access, text: textOf(path) })),
    ...[unknown, unknownOfFiles, unknownOfNetwork]
      .filter((rest) => Object.values(rest).some((value) => value !== null))
      .map((rest) => ({ verb: 'grant', text: asJson(rest) }) as const),
  ];
  // Codex lists each path in both of its forms.
  return [...new Map(effects.map((effect) => [inWords(effect), effect])).values()];
}

function textOf(path: FileSystemPath): string {
  return path.type === 'path' ? path.path : path.type === 'glob_pattern' ? path.pattern : asJson(path);
}

/** A plugin's own request may have integers that JSON.stringify refuses. */
function asJson(value: unknown): string {
  return JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? String(part) : part));
}
