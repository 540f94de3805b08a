/** Bounds how many requests are in flight, and how many start in a second. */
import { setTimeout as sleep } from 'node:timers/promises';

export interface RateLimit {
  readonly qps: number;
  /** How many may start at once after a quiet spell. */
  readonly burst: number;
}

export class Throttle {
  readonly #rate: RateLimit | undefined;
  readonly #signal: AbortSignal;
  readonly #waiting: (() => void)[] = [];
  #freeSlots: number;
  /** When all that have started would be through, had they kept to the steady rate. */
  #paidUntil = 0;

  constructor(slots: number, rate: RateLimit | undefined, signal: AbortSignal) {
    this.#freeSlots = slots;
    this.#rate = rate;
    this.#signal = signal;
  }

  /** How many wait for a slot. */
  get backlog(): number {
    return this.#waiting.length;
  }

  /** First come, first served. */
  async run<T>(request: () => Promise<T>): Promise<T> {
    if (this.#freeSlots > 0) this.#freeSlots--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const delayMs = this.#rate ? this.#book(this.#rate) : 0;
      if (delayMs > 0) await sleep(delayMs, undefined, { signal: this.#signal });
      return await request();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#freeSlots++;
    }
  }

  #book({ qps, burst }: RateLimit): number {
    const [now, intervalMs] = [performance.now(), 1000 / qps];
    this.#paidUntil = Math.max(this.#paidUntil, now) + intervalMs;
    return this.#paidUntil - burst * intervalMs - now;
  }
}
