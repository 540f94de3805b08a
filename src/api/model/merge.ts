/** Kubernetes' strategic merge. Without a schema it is a JSON merge patch: maps merge, and lists are replaced. */
import { entry } from '../objects.js';
import { type Fields, isFields } from '../field-patterns.js';
import { isList } from './json.js';
import { type Field, type ListShape, type Shape, shapeAt } from './shape.js';

export interface Sides {
  /** What exists. It stays wherever the other two are silent. */
  readonly live: unknown;
  /** What is asked for. A null deletes. */
  readonly wanted: unknown;
  /** What was asked for last time. Whatever it has and `wanted` lacks is deleted. */
  readonly previous?: unknown;
}

/** In `apply`, naming one member of a union, such as a volume's source, clears the others. In a `patch` it doesn't. */
export type MergeMode = 'apply' | 'patch';

export function mergeValues(sides: Sides, shape: Shape, mode: MergeMode): unknown {
  const visit = (
    { live, wanted, previous }: Sides,
    shape: Shape,
    strategy?: Field['patchStrategy'],
  ): unknown => {
    if (isList(wanted) && shape.type === 'list' && shape.merges) {
      const mergeItem = (item: Sides): unknown => visit(item, shape.items, strategy);
      return mergeList(listOrNone(live), wanted, listOrNone(previous), shape, mergeItem);
    }
    if (!isFields(wanted)) return wanted;
    const base = isFields(live) && strategy !== 'replace' ? live : {};
    const last = isFields(previous) ? previous : {};
    const merged = new Map(Object.entries(base));
    const clearsOthers = mode === 'apply' && strategy === 'retainKeys' && hasValues(wanted);
    for (const key of Object.keys(clearsOthers ? base : last)) {
      if (entry(wanted, key) === undefined) merged.delete(key);
    }
    for (const [key, value] of Object.entries(wanted)) {
      const inner = { live: entry(base, key), wanted: value, previous: entry(last, key) };
      const field = shape.type === 'struct' ? shape.fields.get(key) : undefined;
      if (value === null) merged.delete(key);
      else if (value !== undefined) merged.set(key, visit(inner, shapeAt(shape, key), field?.patchStrategy));
    }
    return Object.fromEntries(merged);
  };
  return visit(sides, shape);
}

function hasValues(object: Fields): boolean {
  return Object.values(object).some((value) => value !== null && value !== undefined);
}

function listOrNone(value: unknown): readonly unknown[] {
  return isList(value) ? value : [];
}

/** The wanted items in their order. An item that only `live` has stays ahead of those that it was ahead of. */
function mergeList(
  live: readonly unknown[],
  wanted: readonly unknown[],
  previous: readonly unknown[],
  shape: ListShape,
  mergeItem: (sides: Sides) => unknown,
): unknown[] {
  const [existing, asked, last] = [keyed(live, shape), keyed(wanted, shape), keyed(previous, shape)];
  const others = [...existing]
    .filter(([key]) => !asked.has(key) && !last.has(key))
    .map(([, other]) => other)
    .reverse();
  const merged: unknown[] = [];
  for (const [key, { item }] of asked) {
    const match = existing.get(key);
    while (match && (others.at(-1)?.index ?? Infinity) < match.index) merged.push(others.pop()?.item);
    merged.push(mergeItem({ live: match?.item, wanted: item, previous: last.get(key)?.item }));
  }
  return merged.concat(others.reverse().map(({ item }) => item));
}

/** A key may repeat, as port 53 does for TCP and UDP. The repeats pair up in order. */
function keyed(
  list: readonly unknown[],
  { mergeKey }: ListShape,
): Map<string, { item: unknown; index: number }> {
  const items = new Map<string, { item: unknown; index: number }>();
  const repeats = new Map<unknown, number>();
  for (const [index, item] of list.entries()) {
    if (item === null) continue;
    const key = mergeKey && isFields(item) ? item[mergeKey] : item;
    const repeat = repeats.get(key) ?? 0;
    repeats.set(key, repeat + 1);
    items.set(`${repeat}:${typeof key === 'string' || typeof key === 'number' ? key : ''}`, { item, index });
  }
  return items;
}
