import type { CodexNotification } from 'codex-host';
import type { ThreadItem } from 'codex-host/protocol';
import { byId, keepingToEnd, withoutColours } from './dom.js';
import { type ItemView, viewOf } from './items.js';

/** One showing of one conversation. It can begin at any moment of a turn. */
export class Chat {
  readonly id: string;
  readonly #cwd: string;
  readonly #views = new Map<string, ItemView>();
  /** Notifications that came while the history was on its way. */
  #early: CodexNotification[] | undefined = [];
  #isClosed = false;

  constructor(id: string, cwd: string) {
    this.id = id;
    this.#cwd = cwd;
  }

  async load(): Promise<void> {
    try {
      const { history, snapshot } = await workbench.open(this.id);
      if (this.#isClosed) return;
      keepingToEnd(byId('scroller'), () => {
        // Ids may repeat from turn to turn, so only the running turn's items are kept track of.
        byId('chat').replaceChildren(
          ...history.flatMap(({ items }) => items.map((item) => viewOf(item, this.#cwd).node)),
        );
        for (const item of snapshot.items) this.#put(item);
        for (const notification of this.#early ?? []) if (notification.seq > snapshot.seq) this.#apply(notification);
      });
    } finally {
      this.#early = undefined;
    }
  }

  close(): void {
    this.#isClosed = true;
    byId('chat').replaceChildren();
  }

  receive(notification: CodexNotification): void {
    if (this.#early) this.#early.push(notification);
    else keepingToEnd(byId('scroller'), () => this.#apply(notification));
  }

  #apply({ method, params }: CodexNotification): void {
    switch (method) {
      case 'item/started':
      case 'item/completed':
        return this.#put(params.item, method === 'item/started');
      case 'item/agentMessage/delta':
      case 'item/reasoning/summaryTextDelta':
      case 'item/commandExecution/outputDelta':
        return this.#views.get(params.itemId)?.stream?.append(withoutColours(params.delta));
    }
  }

  #put(item: ThreadItem, isNew = false): void {
    const [earlier, view] = [isNew ? undefined : this.#views.get(item.id), viewOf(item, this.#cwd)];
    if (earlier) earlier.node.replaceWith(view.node);
    else byId('chat').append(view.node);
    this.#views.set(item.id, view);
  }
}
