/** Sorts a node's devices, for one option, into those it could take and those that would end the attempt. */
import { repellingTaints } from '../../../api/taints.js';
import type { SelectorError } from '../../../cel/selector.js';
import { sharesOf } from './capacity.js';
import type { Pool, PoolDevice, TaintsOf } from './pools.js';
import type { Constraint, Option, OwnedSelector } from './requests.js';
import type { HoldingsOf, Pick, Stock } from './stock.js';
import { verdictOf } from './verdicts.js';

/** What a node has to give. */
export interface Supply {
  readonly pools: readonly Pool[];
  readonly holdingsOf: HoldingsOf;
  readonly taintsOf: TaintsOf;
}

/** Kubernetes takes these as errors, not refusals: one of them on any node ends the pod's whole attempt. */
export type Fault = { readonly option: Option } & (
  | {
      readonly fault: 'selector';
      readonly device: PoolDevice;
      readonly selector: OwnedSelector;
      readonly error: SelectorError;
    }
  | { readonly fault: 'incomplete-pool' | 'invalid-pool'; readonly pool: Pool }
  | { readonly fault: 'constraint'; readonly device: PoolDevice; readonly constraint: Constraint }
  | { readonly fault: 'too-many'; readonly count: number }
);

export interface Offer {
  readonly option: Option;
  /** How many to take. An option for all devices needs at least one. */
  readonly count: number;
  /** In the order of trying. A fault counts only if the search gets that far. */
  readonly entries: readonly (Pick | Fault)[];
}

export function isPick(entry: Pick | Fault): entry is Pick {
  return !('fault' in entry);
}

/** The device as a pick if the option's selectors and capacities accept it, whether or not it is free. */
function select(option: Option, device: PoolDevice): Pick | Fault | undefined {
  for (const selector of option.selectors) {
    const verdict = verdictOf(selector.selector, device);
    if (verdict === false) return undefined;
    if (verdict !== true) return { fault: 'selector', option, device, selector, error: verdict };
  }
  const shares = sharesOf(device.spec, option.capacity);
  return 'requested' in shares ? undefined : { option, device, shares };
}

export function offerFor(option: Option, supply: Supply, stock: Stock): Offer | Fault {
  const usable = (pick: Pick): boolean =>
    stock.isFree(pick) && repellingTaints(supply.taintsOf(pick.device), option.tolerations).length === 0;
  const entries: (Pick | Fault)[] = [];
  for (const pool of supply.pools) {
    if (pool.incomplete && option.count === 'all') return { fault: 'incomplete-pool', option, pool };
    if (pool.duplicate !== undefined) entries.push({ fault: 'invalid-pool', option, pool });
    for (const device of pool.devices) {
      const entry =
        option.count !== 'all' && stock.isTaken(option, device) ? undefined : select(option, device);
      // "All" leaves out a shared device that has no room, but not one that is taken or tainted.
      if (entry && (!isPick(entry) || (option.count === 'all' ? !stock.shortShare(entry) : usable(entry))))
        entries.push(entry);
    }
  }
  if (option.count !== 'all') return { option, count: option.count, entries };
  const picks = entries.filter(isPick);
  const firstUnusable = picks.findIndex((pick) => !usable(pick));
  const reached = firstUnusable < 0 ? picks : picks.slice(0, firstUnusable);
  return (
    entries.find((entry) => 'fault' in entry) ?? {
      option,
      count: Math.max(picks.length, 1),
      entries: reached,
    }
  );
}
