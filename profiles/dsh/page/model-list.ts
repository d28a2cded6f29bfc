import { PROVIDER } from '../src/shared.mjs';
import type { ModelDirectory } from './dsh.js';

/** Leaves in a session's list only the models that it can run, for DSH's own picker and `/model` alike. Returns the function that ends this. */
export function filterModels(directory: ModelDirectory, isCodex: boolean): () => void {
  const fits = ({ id }: { id: string }) => (id === PROVIDER) === isCodex;
  function filter(): void {
    const state = directory.store.getSnapshot();
    if (state.groups.every(fits) && state.failures.every(fits)) return;
    directory.store.set({ ...state, groups: state.groups.filter(fits), failures: state.failures.filter(fits) });
  }
  const stop = directory.store.subscribe(filter);
  filter();
  // Brings back what was left out while the session had another agent preset. The picker reports a failure itself.
  directory.load().catch(() => {});
  return stop;
}
