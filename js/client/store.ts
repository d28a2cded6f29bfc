import type { Store } from './types.js';

/** Its two methods are bound, because React calls them without an object. */
export class Value<T> implements Store<T> {
  readonly #listeners = new Set<{ onChange(): void }>();
  #value: T;
  #announced: T;

  constructor(value: T) {
    this.#value = this.#announced = value;
  }

  readonly getSnapshot = (): T => this.#value;

  readonly subscribe = (onChange: () => void): (() => void) => {
    const listener = { onChange };
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };

  /** Listeners hear of it with `announce`, so that none finds one store changed and another not yet. */
  set(value: T): void {
    this.#value = value;
  }

  announce(): void {
    if (this.#announced === this.#value) return;
    this.#announced = this.#value;
    for (const listener of Array.from(this.#listeners)) {
      try {
        if (this.#listeners.has(listener)) listener.onChange();
      } catch (error) {
        console.error(error);
      }
    }
  }
}
