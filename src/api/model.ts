/** What can be done with any modelled type, by its name: `parse('Pod', data)`, `merge('PodSpec', base, patch)`. */
import { BerthError } from './error.js';
import type { Types } from './generated/types.js';
import { decode, type Refuse } from './model/decode.js';
import { firstDifference } from './model/equal.js';
import { canonicalJson } from './model/json.js';
import { mergeValues } from './model/merge.js';
import { shapeNamed, zeroOf } from './model/shape.js';
import { refuseMistake } from './model/surprises.js';
import { formatPath } from './objects.js';
import { KINDS } from './generated/kinds.js';

export type TypeName = keyof Types;

/** Any part of a value. A null deletes its field. */
export type Patch<T> = T extends readonly (infer Item)[]
  ? readonly Patch<Item>[]
  : T extends object
    ? { readonly [K in keyof T]?: Patch<T[K]> | null }
    : T;

/** Checks data against the type's schema, drops its nulls and respells its quantities. Adds no defaults. */
export function parse<N extends TypeName>(name: N, data: unknown): Types[N] {
  const refuse: Refuse = (path, problem) => {
    throw new BerthError('invalid-input', `${formatPath([name, ...path])} ${problem}`);
  };
  return decode(data, shapeNamed(name), {
    refuse,
    notice: (path, surprise) => refuseMistake(path, surprise, refuse),
  });
}

/** JSON with sorted keys and the API server's spelling of quantities. */
export function serialize<N extends TypeName>(name: N, value: Types[N]): string {
  return canonicalJson(parse(name, value));
}

/** A value that has only its required fields, each at its zero. */
export function empty<N extends TypeName>(name: N): Types[N] {
  const root = Object.entries(KINDS).find(([, { schema }]) => schema === name);
  const header = root && { apiVersion: root[1].apiVersion, kind: root[0], metadata: { name: '' } };
  const zero = zeroOf(shapeNamed(name));
  return (header ? Object.assign(header, zero) : zero) as Types[N];
}

/** A deep copy that shares nothing with the original. */
export function clone<T extends Types[TypeName]>(value: T): T {
  return structuredClone(value);
}

/** `0.5` equals `500m`, and an empty list or map equals an absent one. Defaults are not filled in. */
export function semanticallyEqual<N extends TypeName>(
  name: N,
  a: Types[N] | undefined,
  b: Types[N] | undefined,
): boolean {
  return firstDifference(a, b, shapeNamed(name)) === undefined;
}

/** A deep merge in which each list follows its merge key, or is replaced if it has none. */
export function merge<N extends TypeName>(name: N, base: Types[N], patch: Patch<Types[N]>): Types[N] {
  return parse(name, mergeValues({ live: base, wanted: patch }, shapeNamed(name), 'patch'));
}
