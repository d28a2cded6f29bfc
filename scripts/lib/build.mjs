import { existsSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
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
    { inputs: ['js', 'profiles/dsh', 'tsconfig.json', 'scripts/lib/build.mjs'], outputs: ['lib/index.js'] },
    () => {
      rmSync(join(root, 'lib'), { recursive: true, force: true });
      node([tsc]);
      node([tsc, '--project', 'profiles/dsh']);
      bundleForPages();
    },
  );
}

/** @param {import('esbuild').BuildOptions} options */
export function bundle(options) {
  // It may have been installed a moment ago.
  const { buildSync } = /** @type {typeof import('esbuild')} */ (createRequire(import.meta.url)('esbuild'));
  buildSync({ absWorkingDir: root, bundle: true, charset: 'utf8', target: 'es2023', ...options });
}

function bundleForPages() {
  bundle({ entryPoints: ['js/client/index.ts'], outfile: 'lib/client/index.mjs', format: 'esm' });
  // A sandboxed preload script can require nothing but Electron.
  bundle({
    entryPoints: ['js/electron/preload.ts'],
    outfile: 'lib/electron/preload.js',
    format: 'cjs',
    external: ['electron'],
  });
  // DSH takes one classic script, which hands its code to the page's module loader. The page provides React. DSH finds
  // it as the `default` of the export `./client`, which imports never reach.
  bundle({
    entryPoints: ['profiles/dsh/page/index.tsx'],
    outfile: 'lib/dsh/page.js',
    format: 'cjs',
    packages: 'external',
    loader: { '.css': 'text' },
    banner: { js: "window.__ModuleLoader__.load({ id: 'codex-host', factory(require) { const module = {};" },
    footer: { js: 'return module.exports; } });' },
  });
}
