// codex-host and its three peers, with one shape: `start`, `request`, `openThread`, `stderr` and `close`.
const { CodexHost } = require('codex-host');
const { best, clientInfo, tuned, usual } = require('./peers.cjs');

/** Through the public API. With no `command`, each client starts the real Codex. */
function host({ command, codexHome, ...options }) {
  const host = new CodexHost({ clientInfo, codexHome, ...(command && { launch: { command } }), ...options });
  return {
    host,
    start: () => host.start(),
    request: (method, params) => host.request(method, params, { unchecked: true }),
    async openThread(cwd) {
      const thread = await host.startThread({ cwd, mode: 'read-only' });
      return async (prompt, onText) => {
        const turn = await thread.startTurn(prompt);
        const follow = async () => {
          for await (const { method, params } of turn) if (method === 'item/agentMessage/delta') onText(params.delta);
        };
        return { done: onText ? follow() : turn.result.then(({ text }) => text), interrupt: () => turn.interrupt() };
      };
    },
    stderr: async () => (await host.inspect()).stderr,
    close: () => host.close(),
  };
}

module.exports = { host, usual, tuned, best };
