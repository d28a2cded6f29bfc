import { addon, callNative } from '../native.js';
import type { ProcessInfo } from '../types/diagnostics.js';
import { processTable } from './output.js';
import type { Verb } from './verb.js';

interface Tree {
  appPid: number;
  app: ProcessInfo | null;
  processes: ProcessInfo[];
}

export const ps: Verb = {
  summary: "Lists this user's Codex process trees, each with the app that owns it.",
  help: `Usage: codex-host ps [--json]

Exit status: 0, or 1 if a tree's app is dead. Such a tree is in its grace, and about to end.`,

  run() {
    const trees: Tree[] = JSON.parse(callNative(() => addon().listTrees()));
    const lines = trees.flatMap(({ appPid, app, processes }, index) => [
      ...(index > 0 ? [''] : []),
      app ? `App ${appPid}: ${app.command.join(' ') || app.name}` : `App ${appPid} is dead; its tree is being stopped.`,
      ...processTable(processes),
    ]);
    return {
      isOk: trees.every(({ app }) => app),
      data: { trees },
      lines: lines.length > 0 ? lines : ['No tree is running.'],
    };
  },
};
