// Usage: app.cjs OPTIONS. Starts a host, says what it holds, and ends as it is told.
const { CodexHost } = require('codex-host');

setTimeout(() => process.exit(9), 55_000);
const host = new CodexHost(JSON.parse(process.argv[2]));
host.on('exit', (report) => process.send(report));
host
  .start()
  .then(async ({ pid }) => process.send({ pid, ...(await host.inspect()) }))
  .catch((error) => process.send({ problem: error.message }));
process.on('message', (order) => (order === 'close' ? host.close() : process.exit(0)));
