/**
 * Chooses devices for a pod's claims on one node: the first choice, in the order of requests and devices, that meets them all.
 * Counting settles most refusals before the search starts, and cuts it short after each wrong turn.
 */
import { countsAllow, type Need } from './counting.js';
import { offersFor } from './fallbacks.js';
import { type Fault, isInTheWay, isPick, type Offer, type Supply } from './offers.js';
import type { Alternatives } from './requests.js';
import { type DevicePick, Stock } from './stock.js';

/** Kubernetes' limit on the devices of one claim. */
export const DEVICES_PER_CLAIM = 32;
/** How many times a search may look at a device after its first wrong turn. */
export const STEP_LIMIT = 200_000;

export type Outcome =
  | { readonly kind: 'allocated'; readonly picks: readonly DevicePick[] }
  | { readonly kind: 'refused'; readonly by: 'counting' | 'search' }
  | { readonly kind: 'undecided' }
  | { readonly kind: 'failed'; readonly fault: Fault };

/** A request's offers, one for each option. */
type Choice = readonly Offer[];

export function allocate(requests: readonly Alternatives[], supply: Supply, stepLimit = STEP_LIMIT): Outcome {
  const stock = new Stock(supply.holdingsOf);
  const choices: Choice[] = [];
  const fewest: number[] = [];
  for (const options of requests) {
    const offers = offersFor(options, supply, stock);
    if ('fault' in offers) return { kind: 'failed', fault: offers };
    choices.push(offers);
    const [option] = options;
    if (!option) continue;
    const count = (fewest[option.claim] =
      (fewest[option.claim] ?? 0) + Math.min(...offers.map((offer) => offer.count)));
    if (count > DEVICES_PER_CLAIM) return { kind: 'failed', fault: { fault: 'too-many', option, count } };
  }
  return new Search(choices, stock, stepLimit).run();
}

/** Each step returns the outcome that ends the search, or nothing to try another way. */
class Search {
  readonly #choices: readonly Choice[];
  readonly #stock: Stock;
  readonly #mostNeeded: number;
  #stepsLeft: number;
  #hasBacktracked = false;

  constructor(choices: readonly Choice[], stock: Stock, stepLimit: number) {
    this.#choices = choices;
    this.#stock = stock;
    this.#mostNeeded = choices.reduce(
      (sum, offers) => sum + Math.max(...offers.map(({ count }) => count)),
      0,
    );
    this.#stepsLeft = stepLimit;
  }

  run(): Outcome {
    if (!this.#countsAllow(this.#choices)) return { kind: 'refused', by: 'counting' };
    return this.#meet(0) ?? { kind: 'refused', by: 'search' };
  }

  #meet(request: number): Outcome | undefined {
    const offers = this.#choices[request];
    if (!offers) return { kind: 'allocated', picks: [...this.#stock.picks] };
    for (const offer of offers) {
      const outcome = this.#take(request, offer);
      if (outcome) return outcome;
    }
    return undefined;
  }

  /** Takes devices in their order only, so that no set of them is tried twice. */
  #take(request: number, offer: Offer): Outcome | undefined {
    const { option, count, entries, from, next } = offer;
    const stock = this.#stock;
    if (count === 0) return next ? this.#take(request, next) : this.#meet(request + 1);
    const taken = stock.picks.filter((pick) => pick.option.claim === option.claim).length;
    if (taken + count > DEVICES_PER_CLAIM) return undefined;
    if (--this.#stepsLeft < 0) return { kind: 'undecided' };
    if (this.#hasBacktracked && !this.#countsAllow([[offer], ...this.#choices.slice(request + 1)]))
      return undefined;
    const all = option.count === 'all';
    const end = all ? Math.min(from + 1, entries.length) : entries.length;
    for (let index = from; index < end; index++) {
      const entry = entries[index]!;
      if (this.#hasBacktracked) this.#stepsLeft--;
      if (!isPick(entry)) {
        if (isInTheWay(entry, stock)) return { kind: 'failed', fault: entry };
        continue;
      }
      if (!stock.canTake(entry)) continue;
      const constraint = stock.brokenConstraint(entry);
      if (constraint && all)
        return { kind: 'failed', fault: { fault: 'constraint', option, device: entry.device, constraint } };
      if (constraint) continue;

      const again = entry.device.spec.allowMultipleAllocations && !all;
      stock.picks.push(entry);
      const outcome = this.#take(request, { ...offer, count: count - 1, from: again ? index : index + 1 });
      if (outcome) return outcome;
      stock.picks.pop();
    }
    this.#hasBacktracked = true;
    return undefined;
  }

  #countsAllow(choices: readonly Choice[]): boolean {
    const firstRisky = choices.findIndex((offers) => offers.some(({ isRisky }) => isRisky));
    const safe = firstRisky < 0 ? choices : choices.slice(0, firstRisky);
    return countsAllow(
      safe.map((offers) => this.#leastNeed(offers)),
      this.#stock,
    );
  }

  #needOf({ option, count, entries, from }: Offer): Need {
    const stock = this.#stock;
    const { constraints } = option;
    const picks: DevicePick[] = [];
    // With enough independent devices for every request at once, the rest of a large pool can't matter.
    let lacking = constraints.length > 0 ? Infinity : this.#mostNeeded;
    for (let index = from; index < entries.length && lacking > 0; index++) {
      const entry = entries[index]!;
      if (this.#hasBacktracked) this.#stepsLeft--;
      if (!isPick(entry) || !stock.canTake(entry) || stock.brokenConstraint(entry)) continue;
      picks.push(entry);
      if (entry.device.draws.length === 0) lacking--;
    }
    return { count, picks, constraints };
  }

  /** No more than the request needs, whichever option meets it. */
  #leastNeed(offers: Choice): Need {
    const stock = this.#stock;
    const needs = offers.map((offer) => this.#needOf(offer));
    const [first, ...others] = needs.length > 1 ? needs.filter((need) => countsAllow([need], stock)) : needs;
    return others.reduce(
      (least, { count, picks, constraints }) => ({
        count: Math.min(least.count, count),
        picks: [...least.picks, ...picks],
        constraints: least.constraints.filter((constraint) => constraints.includes(constraint)),
      }),
      first ?? { count: 1, picks: [], constraints: [] },
    );
  }
}
