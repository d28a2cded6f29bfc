export function next(emitter, event, matches = () => true) {
  return new Promise((resolve) => {
    const listener = (value) => {
      if (!matches(value)) return;
      emitter.off(event, listener);
      resolve(value);
    };
    emitter.on(event, listener);
  });
}

export function record(emitter, event) {
  const values = [];
  emitter.on(event, (value) => values.push(value));
  return values;
}

export async function collect(turn) {
  const notifications = [];
  for await (const notification of turn) notifications.push(notification);
  return notifications;
}

export async function reach(turn, matches) {
  for await (const notification of turn) if (matches(notification)) return notification;
  throw new Error('The turn ended first.');
}

export const blockThread = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

export function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve) => (parts.resolve = resolve));
  return parts;
}

export async function nextPrompt(host) {
  return (
    host.pendingApprovals().length > 0 ? host.pendingApprovals() : await next(host, 'approvals', (list) => list.length)
  )[0];
}

/** The error that a promise rejects with. */
export function failure(promise) {
  return promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, but got ${JSON.stringify(value)}`)),
    (error) => error,
  );
}

export async function kill(host) {
  const exited = next(host, 'exit');
  process.kill((await host.start()).pid, 'SIGKILL');
  await exited;
}
