/**
 * Chooses devices for a pod's claims on one node: the first choice, in the order of requests and devices, that meets them all.
 * Counting settles most refusals before the search starts, and cuts it short after each wrong turn.
 */
import { countsAllow, type Need } from './counting.js';
import { type Fault, isPick, type Offer, offerFor, type Supply } from './offers.js';
import type { Request } from './requests.js';
import { type Pick, Stock } from './stock.js';

/** Kubernetes' limit on the devices of one claim. */
export const DEVICES_PER_CLAIM = 32;
/** How many times a search may look at a device. */
export const STEP_LIMIT = 200_000;

export type Outcome =
  | { readonly kind: 'allocated'; readonly picks: readonly Pick[] }
  | { readonly kind: 'refused'; readonly by: 'counting' | 'search' }
  | { readonly kind: 'undecided' }
  | { readonly kind: 'failed'; readonly fault: Fault };

/** A request's offers, one for each option. */
type Choice = readonly Offer[];

export function allocate(requests: readonly Request[], supply: Supply, stepLimit = STEP_LIMIT): Outcome {
  const stock = new Stock(supply.holdingsOf);
  const choices: Choice[] = [];
  const fewest: number[] = [];
  for (const options of requests) {
    const offers: Offer[] = [];
    for (const option of options) {
      const offer = offerFor(option, supply, stock);
      if ('fault' in offer) return { kind: 'failed', fault: offer };
      offers.push(offer);
    }
    choices.push(offers);
    const [option] = options;
    if (!option) continue;
    const count = (fewest[option.claim] =
      (fewest[option.claim] ?? 0) + Math.min(...offers.map((offer) => offer.count)));
    if (count > DEVICES_PER_CLAIM) return { kind: 'failed', fault: { fault: 'too-many', option, count } };
  }
  return new Search(choices, stock, stepLimit).run();
}

/** Whether trying the offer may end in a fault. Counting must not skip what Kubernetes would stumble on. */
function isRisky({ option, entries }: Offer): boolean {
  return !entries.every(isPick) || (option.count === 'all' && option.constraints.length > 0);
}

/** Each step returns the outcome that ends the search, or nothing to try another way. */
class Search {
  readonly #choices: readonly Choice[];
  readonly #stock: Stock;
  #stepsLeft: number;
  #hasBacktracked = false;

  constructor(choices: readonly Choice[], stock: Stock, stepLimit: number) {
    this.#choices = choices;
    this.#stock = stock;
    this.#stepsLeft = stepLimit;
  }

  run(): Outcome {
    if (!this.#countsAllow(this.#choices)) return { kind: 'refused', by: 'counting' };
    return this.#meet(0) ?? { kind: 'refused', by: 'search' };
  }

  #meet(request: number): Outcome | undefined {
    const { picks } = this.#stock;
    const offers = this.#choices[request];
    if (!offers) return { kind: 'allocated', picks: [...picks] };
    for (const offer of offers) {
      const taken = picks.filter(({ option }) => option.claim === offer.option.claim).length;
      const outcome = taken + offer.count <= DEVICES_PER_CLAIM && this.#take(request, offer);
      if (outcome) return outcome;
    }
    return undefined;
  }

  /** Takes devices in their order only, so that no set of them is tried twice. */
  #take(request: number, offer: Offer): Outcome | undefined {
    const { option, count, entries } = offer;
    if (count === 0) return this.#meet(request + 1);
    if (this.#hasBacktracked && !this.#countsAllow([[offer], ...this.#choices.slice(request + 1)]))
      return undefined;
    const stock = this.#stock;
    const all = option.count === 'all';
    for (const [index, entry] of (all ? entries.slice(0, 1) : entries).entries()) {
      if (--this.#stepsLeft < 0) return { kind: 'undecided' };
      if (!isPick(entry)) {
        if (entry.fault === 'selector' && stock.isTaken(option, entry.device)) continue;
        return { kind: 'failed', fault: entry };
      }
      if (!stock.isFree(entry)) continue;
      const constraint = stock.brokenConstraint(entry);
      if (constraint && all)
        return { kind: 'failed', fault: { fault: 'constraint', option, device: entry.device, constraint } };
      if (constraint) continue;

      const again = entry.device.spec.allowMultipleAllocations && !all;
      stock.picks.push(entry);
      const outcome = this.#take(request, {
        option,
        count: count - 1,
        entries: entries.slice(again ? index : index + 1),
      });
      if (outcome) return outcome;
      stock.picks.pop();
    }
    this.#hasBacktracked = true;
    return undefined;
  }

  #countsAllow(choices: readonly Choice[]): boolean {
    const firstRisky = choices.findIndex((offers) => offers.some(isRisky));
    const needs = (firstRisky < 0 ? choices : choices.slice(0, firstRisky)).map((offers) =>
      this.#leastNeed(offers),
    );
    return countsAllow(needs, this.#stock);
  }

  /** No more than the request needs, whichever option meets it. */
  #leastNeed(offers: Choice): Need {
    const stock = this.#stock;
    const needs = offers.map(({ option, count, entries }): Need => {
      this.#stepsLeft -= entries.length;
      const picks = entries
        .filter(isPick)
        .filter((pick) => stock.isFree(pick) && !stock.brokenConstraint(pick));
      return { count, picks, constraints: option.constraints };
    });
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
