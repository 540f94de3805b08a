/** Functions on lists, sets, maps and optionals, with those that rewritten macros call. */
import { spend, spendOnText } from '../cost.js';
import { cel, fail } from '../library.js';
import { OURS } from '../rewrite.js';
import { type Ordered, order, Quantity, Semver } from '../values.js';
import type { FunctionTable } from './table.js';

type List = readonly unknown[];

function isNumber(value: unknown): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}

/** Values of different types are unequal, but for numbers. */
function equal(a: unknown, b: unknown): boolean {
  spend(1);
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return isNumber(a) && isNumber(b) && order(a, b) === 0;
  if (a instanceof Quantity) return b instanceof Quantity && a.compare(b) === 0;
  if (a instanceof Semver) return b instanceof Semver && a.compare(b) === 0;
  if (a instanceof Map) {
    return b instanceof Map && a.size === b.size && [...a].every(([key, value]) => equal(value, b.get(key)));
  }
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => equal(item, b[index]));
  }
  const { Optional } = cel();
  if (a instanceof Optional)
    return b instanceof Optional && equal(a.orValue(undefined), b.orValue(undefined));
  return equal(Number(a), Number(b)) && a?.constructor === b?.constructor;
}

/** To Kubernetes `version == "1.2.3"` is an error, although `"1.2.3" == version` is merely false. */
function equalOrFail(a: unknown, b: unknown): boolean {
  const maker = a instanceof Semver ? 'semver' : a instanceof Quantity && 'quantity';
  if (!maker || b === null || a?.constructor === b?.constructor) return equal(a, b);
  return fail(`no such overload: a ${maker} can only equal another, as in ${maker}("…")`);
}

function includes(list: List, value: unknown): boolean {
  return list.some((item) => equal(item, value));
}

function containsAll(list: List, wanted: List): boolean {
  return wanted.every((value) => includes(list, value));
}

/** The library writes `{}` as a plain object. Every other map is a Map. */
function asMap(value: unknown): ReadonlyMap<unknown, unknown> {
  if (value instanceof Map) return value;
  return value?.constructor === Object ? new Map() : fail('no such overload: expected a list or a map');
}

function has(holder: unknown, field: string): boolean {
  if (holder instanceof cel().Optional) return holder.hasValue() && has(holder.value(), field);
  if (holder instanceof Map) return holder.get(field) !== undefined;
  return typeof holder === 'object' && holder !== null && field in holder && !(field in Object.prototype);
}

function mapOf(entries: readonly (readonly [unknown, unknown])[]): Map<unknown, unknown> {
  spend(entries.length);
  const map = new Map(entries);
  return map.size === entries.length ? map : fail('insert failed: a key already exists');
}

function sortBy<T>(list: readonly T[], keys: readonly Ordered[]): T[] {
  spend(list.length);
  if (keys.some((key) => typeof key !== typeof keys[0] || typeof key === 'object')) {
    fail('list elements must have the same comparable type');
  }
  return list
    .map((item, index) => ({ item, key: keys[index] ?? 0 }))
    .sort((a, b) => order(a.key, b.key))
    .map(({ item }) => item);
}

function sort(list: readonly Ordered[]): Ordered[] {
  return sortBy(list, list);
}

function sum(list: List): number | bigint {
  spend(list.length);
  if (list.every((item) => typeof item === 'bigint')) return list.reduce((a, b) => a + b, 0n);
  if (list.every((item) => typeof item === 'number')) return list.reduce((a, b) => a + b, 0);
  return fail('no such overload: sum() takes a list of numbers');
}

function flatten(list: List, depth = 1n): List {
  if (depth < 0n) fail('level must be non-negative');
  spend(list.length);
  return list.flatMap((item) => (Array.isArray(item) && depth > 0n ? flatten(item, depth - 1n) : [item]));
}

function isZero(value: unknown): boolean {
  return !value || (Array.isArray(value) && !value.length) || (value instanceof Map && !value.size);
}

export const COLLECTION_FUNCTIONS: FunctionTable = {
  'list<A>.indexOf(A): int': (list: List, value: unknown) =>
    BigInt(list.findIndex((item) => equal(item, value))),
  'list<A>.lastIndexOf(A): int': (list: List, value: unknown) =>
    BigInt(list.findLastIndex((item) => equal(item, value))),
  'list.isSorted(): bool': (list: Ordered[]) => equal(list, sort(list)),
  'list<A>.min(): A': (list: Ordered[]) => sort(list)[0] ?? fail('min called on empty list'),
  'list<A>.max(): A': (list: Ordered[]) => sort(list).at(-1) ?? fail('max called on empty list'),
  'list.sum(): dyn': sum,
  'list<A>.sort(): list<A>': sort,
  'list<A>.reverse(): list<A>': (list: List) => flatten(list, 0n).toReversed(),
  'list<A>.distinct(): list<A>': (list: List) =>
    list.filter((value, index) => list.findIndex((item) => equal(item, value)) === index),
  'list.flatten(): list': flatten,
  'list.flatten(int): list': flatten,
  'list<A>.slice(int, int): list<A>': (list: List, start: bigint, end: bigint) =>
    start >= 0n && start <= end && end <= list.length
      ? flatten(list.slice(Number(start), Number(end)), 0n)
      : fail(`cannot slice(${start}, ${end}) a list of ${list.length}`),
  'list<A>.first(): optional<A>': (list: List) => cel().Optional.of(list[0]),
  'list<A>.last(): optional<A>': (list: List) => cel().Optional.of(list.at(-1)),
  [`${OURS}lists_range(int): list<int>`]: (length: bigint) => {
    spend(Math.max(Number(length), 0));
    return Array.from({ length: Number(length) }, (_, index) => BigInt(index));
  },
  [`${OURS}sets_contains(list, list): bool`]: containsAll,
  [`${OURS}sets_equivalent(list, list): bool`]: (a: List, b: List) => containsAll(a, b) && containsAll(b, a),
  [`${OURS}sets_intersects(list, list): bool`]: (a: List, b: List) => a.some((value) => includes(b, value)),
  [`${OURS}optional_ofNonZeroValue(A): optional<A>`]: (value: unknown) =>
    cel().Optional.of(isZero(value) ? undefined : value),

  [`${OURS}has(dyn, string): bool`]: has,
  [`${OURS}equal(dyn, dyn): bool`]: equalOrFail,
  [`${OURS}unequal(dyn, dyn): bool`]: (a: unknown, b: unknown) => !equal(a, b),
  [`${OURS}in(dyn, dyn): bool`]: (value: unknown, among: unknown) =>
    Array.isArray(among) ? includes(among, value) : asMap(among).has(value),
  [`${OURS}map(list<K>, list<V>): map<K, V>`]: (keys: List, values: List) =>
    mapOf(keys.map((key, index) => [key, values[index]])),
  [`${OURS}merge(list): map`]: (maps: List) => mapOf(maps.flatMap((map) => [...asMap(map)])),
  [`${OURS}pairs(dyn): list<dyn>`]: (range: unknown) => {
    const pairs = Array.isArray(range)
      ? range.map((item, index) => [BigInt(index), item])
      : [...asMap(range)];
    spendOnText(pairs.length);
    return pairs;
  },
  [`${OURS}sortBy(list<A>, list): list<A>`]: sortBy,
  [`${OURS}spend(int): bool`]: (cost: bigint) => {
    spend(Number(cost));
    return true;
  },
  [`${OURS}grown(A): A`]: (value: unknown) => {
    if (typeof value === 'string' || value instanceof Uint8Array || Array.isArray(value))
      spendOnText(value.length);
    return value;
  },
};
