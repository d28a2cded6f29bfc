// Checks that the binaries in prebuilds/ can load on users' machines. With --all, every target has to be there.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TARGETS, filesOf, problemWith } from './lib/prebuilds.mjs';
import { fail, root, step } from './lib/run.mjs';

const targets = process.argv.includes('--all') ? TARGETS : [`${process.platform}-${process.arch}`];
step(`check the binaries for ${targets.join(', ')}`, () => {
  const problems = targets.flatMap((target) =>
    filesOf(target).flatMap((name) => {
      const file = join(root, 'prebuilds', target, name);
      return existsSync(file) ? (problemWith(file, target) ?? []) : `${file} is missing.`;
    }),
  );
  if (problems.length > 0) fail(problems.join('\n'));
});
