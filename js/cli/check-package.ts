import { resolve } from 'node:path';
import { check, invalid } from '../errors.js';
import { outcomeOf } from './output.js';
import { findApp, readContents } from './package/app.js';
import { checkParts } from './package/parts.js';
import type { Verb } from './verb.js';

export const checkPackage: Verb = {
  summary: 'Checks that a packaged Electron app has the addon, the guardian and Codex where they can run.',
  help: `Usage: codex-host check-package DIR [--json]

DIR is the unpacked app, such as dist/linux-unpacked, dist/win-unpacked or My.app. It may be for another system;
nothing in it is run. Exit status: 0 all is in place, 1 something is not, 2 DIR is no Electron app.`,
  takesArguments: true,

  run(_, [folder, ...extra]) {
    check(folder !== undefined && extra.length === 0, 'arguments', 'one folder');
    const app = findApp(resolve(folder));
    if (!app) {
      throw invalid(
        `${resolve(folder)} is no unpacked Electron app: expected a folder with the program and its resources folder.`,
      );
    }
    return outcomeOf(checkParts(readContents(app.resources), app.targets), { targets: app.targets });
  },
};
