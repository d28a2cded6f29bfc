// Who is who in an app's process tree.
import { basename } from 'node:path';
import type { AppProcess } from '../guarded-app.js';
import { isInside } from './subject.js';

/** Release archives name the program after its target. */
const CODEX = /^codex(\.exe|-(x86_64|aarch64|app-server).*)?$/i;
const LAUNCHERS = /^(sh|bash|dash|zsh|cmd|env|npm|npx|pnpm|yarn|xvfb-run|timeout)( |\.exe$|\.cjs$|$)/i;

export interface Cast {
  codexes: AppProcess[];
  /** Those that hold a Codex. */
  guardians: AppProcess[];
  /** The process that is to be ended. It is not the first if the command is only a launcher. */
  appPid: number | undefined;
}

export function castOf(processes: AppProcess[], folder: string): Cast {
  // On Windows a dead parent's id may have gone to a descendant, which would make a circle.
  const ancestorsOf = (process: AppProcess): AppProcess[] => {
    const line = new Set([process]);
    for (const { parentPid } of line) line.add(processes.find(({ pid }) => pid === parentPid) ?? process);
    return [...line].slice(1).toReversed();
  };
  const isGuardian = ({ role }: AppProcess) => role === 'guardian';
  const serves = ({ command }: AppProcess) => command.includes('app-server');
  const named = processes.filter(({ program, name }) => CODEX.test(basename(program ?? name)));
  // An app may have renamed its Codex. A launcher above that has the same argument.
  const servers = processes.filter(serves);
  const codexes =
    named.length > 0 ? named : servers.filter(({ pid }) => !servers.some(({ parentPid }) => parentPid === pid));

  const above = codexes[0] ? ancestorsOf(codexes[0]).filter((each) => !isGuardian(each) && !serves(each)) : [];
  // Tools such as tsx and nodemon are among the project's dependencies.
  const isLauncher = ({ name, command: [, script = ''] }: AppProcess) =>
    script.includes('node_modules') || [name, basename(script)].some((word) => LAUNCHERS.test(word));
  const app = above.find(({ program }) => isInside(folder, program)) ?? above.find((each) => !isLauncher(each));
  return { codexes, guardians: codexes.flatMap(ancestorsOf).filter(isGuardian), appPid: app?.pid };
}
