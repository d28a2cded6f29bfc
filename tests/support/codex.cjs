// Where each Codex is installed. It needs no test runner, so the benchmark can load it.
const { realpathSync } = require('node:fs');
const { join } = require('node:path');

const PINNED = '0.177.4';
const OLDEST = '0.149.1';

const packages = { [PINNED]: '../../node_modules/@openai/codex', [OLDEST]: '../node_modules/codex-oldest' };
const launcherOf = (version) => realpathSync(join(__dirname, packages[version], 'bin/codex.js'));

function vendorOf(version) {
  const cpu = process.arch === 'x64' ? 'x86_64' : 'aarch64';
  return join(launcherOf(version), `../../../codex-linux-${process.arch}/vendor/${cpu}-unknown-linux-musl`);
}

module.exports = { OLDEST, PINNED, launcherOf, vendorOf };
