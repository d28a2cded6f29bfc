import { createRequire } from 'node:module';
import { dirname } from 'node:path';

/** Where this package is installed. A bundler moves this code elsewhere, and leaves the binaries behind. */
export const packageDir: string = find();

function find(): string {
  const unbundled = dirname(__dirname);
  try {
    const found = dirname(createRequire(__filename).resolve('codex-host/package.json'));
    // A packaged app looks only inside itself, and not in the checkout that it was built into.
    const [app = ''] = /^.*(\.asar|[\\/]resources[\\/]app)(?=[\\/])/i.exec(__filename) ?? [];
    return found.startsWith(app) ? found : unbundled;
  } catch {
    // Loading the addon from there fails with the remedy.
    return unbundled;
  }
}
