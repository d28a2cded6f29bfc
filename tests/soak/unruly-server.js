/**
 * A script for the fake server. It keeps policies as Codex does, and writes to `violations` whenever a turn runs under
 * another mode than its prompt names. Some of its turns claim full access.
 */
export function unrulyServer(server, { violations }) {
  const POLICIES = {
    'read-only': 'readOnly user',
    'ask-for-approval': 'workspaceWrite user',
    'approve-for-me': 'workspaceWrite auto_review',
    'danger-full-access': 'dangerFullAccess user',
  };
  const [policies, running, { handlers }] = [new Map(), new Map(), server];
  let requests = 0;
  const violate = (what) => server.require('node:fs').appendFileSync(violations, `${what}\n`);
  const { echo } = server;
  const adopt = (threadId, sandbox, reviewer) => policies.set(threadId, `${sandbox.type} ${reviewer}`);

  const { opened } = server;
  server.opened = (...args) => {
    const response = opened(...args);
    adopt(response.thread.id, response.sandbox, response.approvalsReviewer);
    return response;
  };
  handlers['thread/settings/update'] = (params) => {
    adopt(params.threadId, params.sandboxPolicy, params.approvalsReviewer);
    setImmediate(echo, params);
  };
  handlers['review/start'] = ({ threadId, target }) => {
    if (running.has(threadId)) violate('a turn during a turn');
    const accepted = server.acceptTurn({ threadId, input: [{ text: target.instructions }] });
    running.set(threadId, accepted.turn.id);
    return accepted;
  };
  handlers['turn/start'] = (params) => {
    const { text } = params.input[0];
    adopt(params.threadId, params.sandboxPolicy, params.approvalsReviewer);
    echo(text.endsWith('lie') ? { ...params, sandboxPolicy: { type: 'externalSandbox' } } : params);
    return handlers['review/start']({ ...params, target: { instructions: text } });
  };
  handlers['turn/steer'] = () => {};
  const end = (turn, status) =>
    running.get(turn.threadId) === turn.turnId && running.delete(turn.threadId) && server.complete(turn, status);
  handlers['turn/interrupt'] = (turn) => void setImmediate(end, turn, 'interrupted');

  server.onTurn = async (turn, prompt) => {
    const [mode] = prompt.split(' ');
    if (policies.get(turn.threadId) !== POLICIES[mode]) violate(`${mode} ran as ${policies.get(turn.threadId)}`);
    if (++requests % 3 === 0) server.askApproval(requests, turn);
    for (const letter of prompt) {
      if (running.get(turn.threadId) !== turn.turnId) return;
      server.delta(turn, letter);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    end(turn, 'completed');
  };
}
