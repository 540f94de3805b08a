/**
 * Proves, without a search, that requests can't be met. Each test is a necessary condition only:
 * passing them all says nothing, and failing one is final.
 */
import type { Counter, PoolDevice } from './pools.js';
import { type Constraint, constrainedValue } from './requests.js';
import type { Pick, Stock } from './stock.js';

/** So many devices out of these, each of which is free if taken alone. */
export interface Need {
  readonly count: number;
  readonly picks: readonly Pick[];
  readonly constraints: readonly Constraint[];
}

export function countsAllow(needs: readonly Need[], stock: Stock): boolean {
  if (!suffice(needs, stock)) return false;
  const constraints = new Set(needs.flatMap((need) => need.constraints));
  return [...constraints].every((constraint) => constraintAllows(constraint, needs, stock));
}

function suffice(needs: readonly Need[], stock: Stock): boolean {
  if (needs.some(({ count, picks }) => (count > 1 ? supply(picks, stock) < count : picks.length < count)))
    return false;
  const rivals = needs.filter(({ picks }) => picks.every(isExclusive));
  if (rivals.length < 2) return true;
  const everyDevice = new Map(rivals.flatMap(({ picks }) => picks.map((pick) => [pick.device, pick])));
  return (
    supply([...everyDevice.values()], stock) >= totalOf(rivals) && canAssign(rivals, (pick) => pick.device)
  );
}

export function constraintAllows(constraint: Constraint, needs: readonly Need[], stock: Stock): boolean {
  const bound = needs.filter(({ constraints }) => constraints.includes(constraint));
  const valueOf = (pick: Pick): string | undefined => constrainedValue(constraint, pick.device);
  if (constraint.kind === 'distinct') return canAssign(bound, valueOf);
  const within = (value: string | undefined): Need[] =>
    needs.map((need) =>
      bound.includes(need) ? { ...need, picks: need.picks.filter((pick) => valueOf(pick) === value) } : need,
    );
  return [...new Set(bound[0]?.picks.map(valueOf))].some(
    (value) => value !== undefined && suffice(within(value), stock),
  );
}

function isExclusive({ option, device }: Pick): boolean {
  return !option.adminAccess && !device.spec.allowMultipleAllocations;
}

function totalOf(needs: readonly Need[]): number {
  return needs.reduce((total, { count }) => total + count, 0);
}

/** At most how many of these can be taken together. */
export function supply(picks: readonly Pick[], stock: Stock): number {
  let total = 0;
  const partitions = new Map<Counter, PoolDevice[]>();
  for (const pick of picks) {
    const { device } = pick;
    const counter = device.draws[0]?.counter;
    if (device.spec.allowMultipleAllocations) total += sharesLeft(pick, stock);
    else if (counter) partitions.set(counter, [...(partitions.get(counter) ?? []), device]);
    else total++;
  }
  for (const devices of partitions.values()) {
    const counters = new Set(devices.flatMap(({ draws }) => draws.map(({ counter }) => counter)));
    total += Math.min(...[...counters].map((counter) => mostWithin(counter, devices, stock)));
  }
  return total;
}

function sharesLeft({ device, shares }: Pick, stock: Stock): number {
  return Math.min(
    ...shares.map((share) =>
      share.amount > 0n ? Number(stock.capacityLeft(device, share) / share.amount) : Infinity,
    ),
  );
}

/** How many of the devices one counter allows, taking the smallest first. */
function mostWithin(counter: Counter, devices: readonly PoolDevice[], stock: Stock): number {
  const amounts = devices.map(({ id }) => counter.consumers.get(id) ?? 0n).sort((a, b) => Number(a - b));
  let left = stock.counterLeft(counter);
  return amounts.filter((amount) => amount === 0n || (left -= amount) >= 0n).length;
}

/** Whether each need can have its count of keys to itself: a bipartite matching, by augmenting paths. */
function canAssign<Key>(needs: readonly Need[], keyOf: (pick: Pick) => Key | undefined): boolean {
  const owners = new Map<Key, readonly Key[]>();
  const assign = (keys: readonly Key[], tried: Set<readonly Key[]>): boolean => {
    tried.add(keys);
    const yields = (key: Key): boolean => {
      const owner = owners.get(key);
      return owner !== undefined && !tried.has(owner) && assign(owner, tried);
    };
    const key = keys.find((candidate) => !owners.has(candidate)) ?? keys.find(yields);
    if (key !== undefined) owners.set(key, keys);
    return key !== undefined;
  };
  return needs.every(({ count, picks }) => {
    const keys = picks.map(keyOf).filter((key) => key !== undefined);
    return Array.from({ length: count }).every(() => assign(keys, new Set()));
  });
}
