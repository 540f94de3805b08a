/** Random choices that a seed fixes for good: recordings depend on them, so no library's upgrade may change them. */
import { createHash } from 'node:crypto';

export class Dice {
  readonly #seed: number;
  #throws = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  between(low: number, high: number): number {
    const digest = createHash('sha256')
      .update(`${this.#seed} ${this.#throws++}`)
      .digest();
    return low + (digest.readUInt32BE() % (high - low + 1));
  }

  oneOf<const T>(...choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }

  /** What `make` gives, so many times in a hundred. */
  sometimes<T>(percent: number, make: () => T): T | undefined {
    return this.between(1, 100) <= percent ? make() : undefined;
  }

  several<T>(low: number, high: number, make: (index: number) => T): T[] {
    return Array.from({ length: this.between(low, high) }, (_, index) => make(index));
  }
}
