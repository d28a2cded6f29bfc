// The real Codex, with a copy of all that it is sent.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vendorOf } from './codex.cjs';
import { scratch } from './scratch.js';

/** The copy is complete once the server has stopped. */
export function tappedCodex(version) {
  const { base } = scratch();
  const [codexPath, copy] = [join(base, 'codex'), join(base, 'input')];
  const script = `#!/bin/bash\nexec '${vendorOf(version)}/bin/codex' "$@" < <(tee -a ${copy})\n`;
  writeFileSync(codexPath, script, { mode: 0o755 });
  return { launch: { codexPath }, input: () => readFileSync(copy, 'utf8') };
}
