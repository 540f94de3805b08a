/** The quota that admitted Workloads hold, and the Workloads that wait for some. */
import { byAge, byName, compareText, entry, type KubeObject } from '../../../api/objects/objects.js';
import { type Amounts, amountOf, podRequests } from '../../../api/objects/resources.js';
import { podSpecDefaults } from '../../../api/schema/defaults.js';
import type { Change, EventHandlers, Index } from '../../../cluster/cluster.js';
import { oncePer } from '../../../cluster/memo.js';
import { addCount, ensure, Multimap } from '../../../cluster/multimap.js';
import { phaseOf, priorityOf, type QueuedPodSet, specOf, statusOf, WORKLOAD_KIND } from './kinds.js';

/** A flavor and a resource, which have one quota in each queue. */
export type FlavorResource = `${string} ${string}`;
export type QuotaUse = ReadonlyMap<FlavorResource, number>;

/** Those of one pod that are above zero. */
export const requestsOf = oncePer(
  ({ template }: QueuedPodSet): Amounts =>
    new Map([...podRequests(podSpecDefaults(template.spec))].filter(([, amount]) => amount > 0)),
);

/** Pods that have done their work give their share back. */
export const quotaHeldBy = oncePer((workload: KubeObject): QuotaUse => {
  const { admission, reclaimablePods } = statusOf(workload);
  const held = new Map<FlavorResource, number>();
  for (const { name, count, flavors, resourceUsage = {} } of admission?.podSetAssignments ?? []) {
    const left = count - (reclaimablePods?.find((each) => each.name === name)?.count ?? 0);
    for (const [resource, quantity] of Object.entries(resourceUsage)) {
      const amount =
        left === count
          ? amountOf(resource, quantity)
          : Math.round((amountOf(resource, quantity) / count) * left);
      addCount(held, `${entry(flavors, resource) ?? ''} ${resource}`, amount);
    }
  }
  return held;
});

/** The order of a queue. Within one second, uids tell the order in which a simulation made them. */
export function byTurn(a: KubeObject, b: KubeObject): number {
  const serialOf = ({ metadata }: KubeObject): string => metadata.uid?.slice(-12) ?? '';
  return (
    priorityOf(b) - priorityOf(a) || byAge(a, b) || compareText(serialOf(a), serialOf(b)) || byName(a, b)
  );
}

export class Reservations implements Index {
  readonly handlers: EventHandlers = { [WORKLOAD_KIND]: (change: Change) => this.#update(change) };
  readonly pending = new Set<KubeObject>();
  readonly pendingByLocalQueue = new Multimap<string, KubeObject>();
  /** By ClusterQueue. */
  readonly holders = new Multimap<string, KubeObject>();
  readonly #used = new Map<string, Map<FlavorResource, number>>();

  used(queue: string, key: FlavorResource): number {
    return this.#used.get(queue)?.get(key) ?? 0;
  }

  /** Asks as if these ClusterQueues used this much more. */
  supposing<T>(more: ReadonlyMap<string, QuotaUse>, ask: () => T): T {
    for (const [queue, use] of more) this.#use(queue, use, 1);
    const answer = ask();
    for (const [queue, use] of more) this.#use(queue, use, -1);
    return answer;
  }

  /** Kueue's configuration can exclude a resource from quota. That shows in a Workload that got none of it. */
  isExcluded(resource: string): boolean {
    const isUncounted = (workload: KubeObject): boolean =>
      statusOf(workload).admission!.podSetAssignments.some(({ name, flavors }) => {
        const set = specOf(workload).podSets.find((each) => each.name === name);
        return set && requestsOf(set).has(resource) && entry(flavors, resource) === undefined;
      });
    return [...this.holders.keys()].some((queue) => [...this.holders.get(queue)].some(isUncounted));
  }

  #update({ before, after }: Change): void {
    if (before) this.#count(before, 'delete');
    if (after) this.#count(after, 'add');
  }

  #count(workload: KubeObject, way: 'add' | 'delete'): void {
    const phase = phaseOf(workload);
    if (phase === 'pending') {
      this.pending[way](workload);
      this.pendingByLocalQueue[way](`${workload.metadata.namespace}/${specOf(workload).queueName}`, workload);
    }
    if (phase === 'pending' || phase === 'finished') return;
    const { clusterQueue } = statusOf(workload).admission!;
    this.holders[way](clusterQueue, workload);
    this.#use(clusterQueue, quotaHeldBy(workload), way === 'add' ? 1 : -1);
  }

  #use(queue: string, use: QuotaUse, sign: 1 | -1): void {
    const used = ensure(this.#used, queue, () => new Map<FlavorResource, number>());
    for (const [key, amount] of use) addCount(used, key, sign * amount);
  }
}
