import type { Bridge } from '../bridge.js';

declare global {
  const workbench: Bridge;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Strings become text nodes. Nothing in this page is ever parsed as HTML. */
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

export function withoutColours(text: string): string {
  // oxlint-disable-next-line no-control-regex -- Escapes are what it removes.
  return text.replace(/\x1b\[[\d;?]*[a-zA-Z]/g, '');
}
