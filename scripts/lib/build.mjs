import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { install } from './install.mjs';
import { buildNative, prebuilds } from './native.mjs';
import { generateProtocol } from './protocol.mjs';
import { cachedStep, node, root } from './run.mjs';

export const tsc = join(root, 'node_modules/typescript/bin/tsc');

export function build() {
  // A git install has installed what the build needs, and should not pull in the test tools.
  if (!existsSync(tsc)) install();
  const profile = process.env.CODEX_HOST_BUILD === 'debug' ? 'debug' : 'release';
  const stamp = `${prebuilds}/codex-host.node`;
  const inputs = ['native', 'Cargo.toml', 'Cargo.lock', 'scripts/lib/native.mjs'];
  cachedStep('build addon and guardian', { inputs, outputs: [stamp], variant: profile }, () => buildNative(profile));

  const generator = ['node_modules/@openai/codex/package.json', 'scripts/lib/protocol.mjs'];
  cachedStep('generate protocol types', { inputs: generator, outputs: ['js/protocol.ts'] }, generateProtocol);
  cachedStep(
    'compile TypeScript',
    { inputs: ['js', 'profiles/dsh/src', 'tsconfig.json'], outputs: ['lib/index.js'] },
    () => {
      rmSync(join(root, 'lib'), { recursive: true, force: true });
      node([tsc]);
      // The linter checks its types. That needs DSH installed, which a build should not.
      node([tsc, '--project', 'profiles/dsh', '--noCheck']);
    },
  );
}
