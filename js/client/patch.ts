// Applies the core's patches. It knows nothing of what they describe.

/** A string names a member of an object, or the element of a list that has it as its `id`. A number is an index. */
type Step = string | number;

type Operation =
  | [operation: 'set', path: Step[], value: unknown]
  | [operation: 'append', path: Step[], text: string]
  | [operation: 'arrange', path: Step[], ids: string[]];

export type Patch = Operation[];

type Members = Record<Step, unknown>;
type Element = { id?: unknown } | null | undefined;

/** What one patch has made so far. It keeps a patch with thousands of operations on one list linear. */
interface Draft {
  /** No snapshot has these lists yet, so they can be changed in place. */
  copies: Set<unknown>;
  indexesById: Map<Element[], Map<unknown, number>>;
}

/** Leaves `state` as it is, and shares with it whatever has not changed. */
export function applyPatch<T>(state: T, patch: Patch): T {
  const draft: Draft = { copies: new Set(), indexesById: new Map() };
  let result: unknown = state;
  for (const operation of patch) result = changeAt(result, operation, 0, draft);
  return result as T;
}

/** `later`, with each part that equals one of `earlier` replaced by that. */
export function shareWith<T>(earlier: unknown, later: T): T {
  if (earlier === later || !isObject(earlier) || !isObject(later)) return later;
  if (Array.isArray(earlier) !== Array.isArray(later)) return later;
  const elements = Array.isArray(earlier) ? byId(earlier) : undefined;
  const entries = Object.entries(later).map(([key, part]) => {
    const counterpart =
      elements?.get((part as Element)?.id) ?? (Object.hasOwn(earlier, key) ? earlier[key] : undefined);
    return [key, shareWith(counterpart, part)] as const;
  });
  if (entries.length === Object.keys(earlier).length && entries.every(([key, part]) => earlier[key] === part)) {
    return earlier as T;
  }
  return (elements ? entries.map(([, part]) => part) : Object.fromEntries(entries)) as T;
}

function change(earlier: unknown, [operation, , value]: Operation): unknown {
  if (operation === 'set') return shareWith(earlier, value);
  if (operation === 'append') return ((earlier as string | null | undefined) ?? '') + value;
  const elements = byId(earlier as Element[]);
  return shareWith(
    earlier,
    value.map((id) => elements.get(id)),
  );
}

/** `node` is `depth` steps along the operation's path. */
function changeAt(node: unknown, operation: Operation, depth: number, draft: Draft): unknown {
  const step = operation[1][depth];
  if (step === undefined) return change(node, operation);
  if (typeof step === 'string' && !Array.isArray(node)) {
    const earlier = (node as Members)[step];
    const later = changeAt(earlier, operation, depth + 1, draft);
    if (later === earlier) return node;
    const copy = { ...(node as Members) };
    if (later === null) delete copy[step];
    else copy[step] = later;
    return copy;
  }
  const list = (node as Element[] | null | undefined) ?? [];
  const index = typeof step === 'number' ? step : indexOf(list, step, draft);
  const later = changeAt(list[index], operation, depth + 1, draft);
  if (later === list[index]) return node;
  const copy: unknown[] = draft.copies.has(list) ? list : [...list];
  draft.copies.add(copy);
  // Only texts are named by index, and a later one can begin first.
  while (copy.length < index) copy.push('');
  copy[index] = later;
  draft.indexesById.get(copy as Element[])?.set(step, index);
  return copy;
}

/** The list's length if it has no such element. */
function indexOf(list: Element[], id: string, { indexesById }: Draft): number {
  if (list.at(-1)?.id === id) return list.length - 1;
  const indexes = indexesById.get(list) ?? new Map(list.map((element, index) => [element?.id, index]));
  indexesById.set(list, indexes);
  return indexes.get(id) ?? list.length;
}

function byId(list: Element[]): Map<unknown, Element> {
  return new Map(list.filter((element) => element?.id !== undefined).map((element) => [element?.id, element]));
}

function isObject(value: unknown): value is Members {
  return typeof value === 'object' && value !== null;
}
