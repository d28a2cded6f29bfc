import type { Actions } from '../api.js';

declare global {
  function workbench<Name extends keyof Actions>(
    name: Name,
    ...args: Parameters<Actions[Name]>
  ): ReturnType<Actions[Name]>;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Strings become text nodes. Only `markdown` ever parses anything as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Shows a dialog. True if its button with the value 'yes' closed it. */
export function ask(id: string): Promise<boolean> {
  const dialog = byId<HTMLDialogElement>(id);
  dialog.returnValue = 'no';
  dialog.showModal();
  return new Promise((resolve) =>
    dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes'), { once: true }),
  );
}

export function badge(text: string, kind = text): HTMLElement {
  return element('span', { className: `badge ${kind}` }, text);
}

/** Follows new content, unless the user has scrolled up to read. */
export function keepingToEnd(scroller: HTMLElement, change: () => void): void {
  const wasAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;
  change();
  if (wasAtEnd) scroller.scrollTop = scroller.scrollHeight;
}

const drawn = new WeakMap<HTMLElement, string>();

/** Leaves the content alone while `data` is unchanged, so that focus, selection and a click in progress survive. */
export function redraw(parent: HTMLElement, data: unknown, children: () => (Node | string)[]): void {
  const key = JSON.stringify(data);
  if (drawn.get(parent) !== key) parent.replaceChildren(...children());
  drawn.set(parent, key);
}

/** One child of an element. `draw` gets the node that it returned before, which it may change or replace. */
export interface Part {
  key: string;
  data: unknown;
  draw(earlier: HTMLElement | undefined): HTMLElement;
}

const drawnParts = new WeakMap<HTMLElement, Map<string, { data: unknown; node: HTMLElement }>>();

/** Draws only the parts whose data is another object than before. In a snapshot, those are the ones that have changed. */
export function drawParts(parent: HTMLElement, parts: Part[]): HTMLElement {
  const before = drawnParts.get(parent);
  const now = new Map(
    parts.map(({ key, data, draw }) => {
      const earlier = before?.get(key);
      return [key, { data, node: earlier && earlier.data === data ? earlier.node : draw(earlier?.node) }];
    }),
  );
  for (const [key, { node }] of before ?? []) if (now.get(key)?.node !== node) node.remove();
  let next = parent.firstChild;
  for (const { node } of now.values()) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
  drawnParts.set(parent, now);
  return parent;
}

export function withoutColours(text: string): string {
  // oxlint-disable-next-line no-control-regex -- Escapes are what it removes.
  return text.replace(/\x1b\[[\d;?]*[a-zA-Z]/g, '');
}
