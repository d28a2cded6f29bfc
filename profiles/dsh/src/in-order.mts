/** Runs the work that is given for one key a piece at a time, and never before the caller has returned. */
export function inOrder() {
  const latest = new WeakMap<object, Promise<unknown>>();
  return <Result,>(key: object, work: () => Promise<Result>): Promise<Result> => {
    const done = (latest.get(key) ?? Promise.resolve()).then(work);
    latest.set(
      key,
      done.catch(() => {}),
    );
    return done;
  };
}
