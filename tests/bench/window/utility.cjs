const { CodexHost } = require('codex-host');
const { createBridge } = require('codex-host/bridge');
const { serveWindows } = require('codex-host/electron');

serveWindows(async (main) => {
  const { codexHome, file } = await main.call('places');
  const host = new CodexHost({ clientInfo: { name: 'bench', version: '1' }, codexHome });
  return createBridge(host, { file, allow: main.allow });
});
