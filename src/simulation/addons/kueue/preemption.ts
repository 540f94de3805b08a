/** Which admitted Workloads give way to one that waits: borrowers first, then the least important and the newest. */
import { byAge, byName, compareText, type KubeObject } from '../../../api/objects/objects.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { whyInactive } from './activity.js';
import type { Assignment } from './flavors.js';
import { conditionHeld, phaseOf, priorityOf } from './kinds.js';
import type { Queue } from './queues.js';
import { type FlavorResource, quotaHeldBy, Reservations } from './reservations.js';
import { podsOf } from './workloads.js';

export interface Contest extends Pick<Assignment, 'use' | 'contested'> {
  readonly workload: KubeObject;
  readonly queue: Queue;
  /** Whether the nodes have room, where admission asks that too. */
  hasRoom?(): boolean;
}

interface Candidate {
  readonly workload: KubeObject;
  /** Its queue and that one's cohorts, below the one that it shares with the preemptor. Empty in the preemptor's queue. */
  readonly borrowers: readonly Queue[];
  /** Whether the preemptor stands nearer to the quota than it does. */
  readonly isOutranked: boolean;
  /** Whether it gives way even to a preemptor that borrows. */
  readonly yieldsToBorrower: boolean;
}

/** A Workload that needs the quota of its whole tree of cohorts preempts only if `borrowWithinCohort` allows it. */
export function mayPreemptFor(queue: Queue, key: FlavorResource, amount: number): boolean {
  return (
    amount <= queue.quota(key) ||
    queue.lenderOf(key, amount) !== queue.root ||
    mayBorrowWhilePreempting(queue)
  );
}

/** Undefined if no evictions that the queue's policies allow would do. */
export function victimsOf(contest: Contest, cluster: Cluster): KubeObject[] | undefined {
  const { queue, use, contested } = contest;
  const candidates = candidatesFor(contest, cluster);
  const attempt = (mayBorrow: boolean): KubeObject[] | undefined => {
    const fits = (): boolean =>
      [...use].every(
        ([key, amount]) => amount <= queue.free(key) && (mayBorrow || !queue.borrows(key, amount)),
      ) &&
      (contest.hasRoom?.() ?? true);
    const victims = new Map<KubeObject, KubeObject[]>();
    for (const { workload, borrowers, yieldsToBorrower } of candidates) {
      const isDue = borrowers.every((each) => contested.some((key) => each.borrows(key)));
      if (!isDue || (mayBorrow && !yieldsToBorrower)) continue;
      victims.set(workload, [workload, ...(contest.hasRoom ? podsOf(workload, cluster) : [])]);
      for (const object of victims.get(workload)!) cluster.remove(object);
      if (fits()) return withoutNeedless(victims, fits, cluster);
    }
    return undefined;
  };
  if (candidates.length === 0) return undefined;
  const reclaimsFirst =
    candidates.some(({ yieldsToBorrower }) => !yieldsToBorrower) &&
    !mayBorrowWhilePreempting(queue) &&
    !contested.some((key) => queue.borrows(key, 1));
  return cluster.whatIf(() => attempt(!reclaimsFirst)) ?? cluster.whatIf(() => attempt(reclaimsFirst));
}

/** An early victim may be spared once a later one has made the room. */
function withoutNeedless(
  victims: ReadonlyMap<KubeObject, readonly KubeObject[]>,
  fits: () => boolean,
  cluster: Cluster,
): KubeObject[] {
  return [...victims].reverse().flatMap(([victim, objects]) => {
    for (const object of objects) cluster.put(object);
    if (fits()) return [];
    for (const object of objects) cluster.remove(object);
    return victim;
  });
}

function mayBorrowWhilePreempting({ spec }: Queue): boolean {
  return (spec.preemption?.borrowWithinCohort?.policy ?? 'Never') !== 'Never';
}

function candidatesFor({ workload, queue, use, contested }: Contest, cluster: Cluster): Candidate[] {
  const { withinClusterQueue, reclaimWithinCohort, borrowWithinCohort } = queue.spec.preemption ?? {};
  const priority = priorityOf(workload);
  const holdersIn = ({ name }: Queue, policy = 'Never'): KubeObject[] =>
    (policy === 'Never' ? [] : [...cluster.index(Reservations).holders.get(name)]).filter((other) => {
      const isNewerEqual =
        policy === 'LowerOrNewerEqualPriority' &&
        priorityOf(other) === priority &&
        byAge(other, workload) > 0;
      return (
        (policy === 'Any' || priorityOf(other) < priority || isNewerEqual) &&
        contested.some((key) => quotaHeldBy(other).has(key))
      );
    });
  const { lineage } = queue;
  const threshold = mayBorrowWhilePreempting(queue)
    ? Math.min(priority - 1, borrowWithinCohort?.maxPriorityThreshold ?? Infinity)
    : -Infinity;
  const others = queue.root.clusterQueues.flatMap((other) => {
    const borrowers = other.lineage.filter((each) => !lineage.includes(each));
    if (borrowers.length === 0 || whyInactive(other, cluster)) return [];
    // A side of the tree that stays within its own quota takes back what it lent from anybody.
    const ownSide = lineage.slice(0, lineage.indexOf(borrowers.at(-1)!.cohort!));
    const isOutranked = [...use].every(([key, amount]) => ownSide.includes(queue.lenderOf(key, amount)));
    return holdersIn(other, reclaimWithinCohort).map((each) => ({
      workload: each,
      borrowers,
      isOutranked,
      yieldsToBorrower: isOutranked || priorityOf(each) <= threshold,
    }));
  });
  const own = holdersIn(queue, withinClusterQueue).map((each) => ({
    workload: each,
    borrowers: [],
    isOutranked: false,
    yieldsToBorrower: true,
  }));
  const isEvicted = ({ workload: each }: Candidate): number => Number(phaseOf(each) === 'evicted');
  return [...others.sort(byWorth), ...own.sort(byWorth)].sort((a, b) => isEvicted(b) - isEvicted(a));
}

function byWorth(first: Candidate, second: Candidate): number {
  const [a, b] = [first.workload, second.workload];
  const admittedAt = (workload: KubeObject): string =>
    conditionHeld(workload, 'QuotaReserved')?.lastTransitionTime ?? '';
  return (
    Number(second.isOutranked) - Number(first.isOutranked) ||
    priorityOf(a) - priorityOf(b) ||
    compareText(admittedAt(b), admittedAt(a)) ||
    byName(b, a)
  );
}
