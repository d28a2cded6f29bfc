import { check } from './errors.js';

export class Listeners<Events> {
  // Replaced on every change, so that a listener may add or remove others while an event is delivered.
  readonly #lists: { [E in keyof Events]?: ((value: Events[E]) => void)[] } = {};

  constructor(events: (keyof Events)[]) {
    for (const event of events) this.#lists[event] = [];
  }

  add<E extends keyof Events>(event: E, listener: (value: Events[E]) => void): void {
    check(
      Object.hasOwn(this.#lists, event),
      `event '${String(event)}'`,
      `one of ${Object.keys(this.#lists).join(', ')}`,
    );
    check(typeof listener === 'function', 'listener', 'a function');
    this.#lists[event] = [...(this.#lists[event] ?? []), listener];
  }

  remove<E extends keyof Events>(event: E, listener: (value: Events[E]) => void): void {
    const list = this.#lists[event] ?? [];
    if (list.includes(listener)) this.#lists[event] = list.toSpliced(list.lastIndexOf(listener), 1);
  }

  has(event: keyof Events): boolean {
    return Boolean(this.#lists[event]?.length);
  }

  emit<E extends keyof Events>(event: E, value: Events[E]): void {
    for (const listener of this.#lists[event] ?? []) {
      try {
        listener(value);
      } catch (error) {
        const detail = error instanceof Error ? error.stack : undefined;
        process.emitWarning(`A '${String(event)}' listener threw.`, { type: 'CodexHostWarning', detail });
      }
    }
  }
}
