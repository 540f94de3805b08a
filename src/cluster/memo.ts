/** Ways to do work once. */

/** Remembers a function's result for each object. Replicas share their parts, so they share the results. */
export function oncePer<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const results = new WeakMap<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key)!;
  };
}

const stringify = oncePer<object, string>((part) => JSON.stringify(part));

/** A cache key for part of an object: parts with equal keys are equal. */
export function keyOf(part: object | undefined): string {
  return part ? stringify(part) : '';
}

let lastId = 0;

/** A short cache key for an object that is itself long-lived. No other object ever gets it. */
export const idOf = oncePer<object, number>(() => ++lastId);

/** A cache that forgets what was used longest ago. */
export class RecentlyUsed<V> {
  readonly #entries = new Map<string, { readonly value: V; lastUse: number }>();
  readonly #capacity: number;
  readonly #onForget: ((value: V) => void) | undefined;
  #uses = 0;

  constructor(capacity: number, onForget?: (value: V) => void) {
    this.#capacity = capacity;
    this.#onForget = onForget;
  }

  get(key: string, build: () => V): V {
    let entry = this.#entries.get(key);
    if (!entry) {
      entry = { value: build(), lastUse: 0 };
      if (this.#entries.size >= this.#capacity) this.#forgetOlderHalf();
      this.#entries.set(key, entry);
    }
    entry.lastUse = ++this.#uses;
    return entry.value;
  }

  #forgetOlderHalf(): void {
    const byAge = [...this.#entries].sort(([, a], [, b]) => a.lastUse - b.lastUse);
    for (const [key, { value }] of byAge.slice(0, Math.ceil(byAge.length / 2))) {
      this.#entries.delete(key);
      this.#onForget?.(value);
    }
  }
}
