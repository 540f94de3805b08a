/** What Kueue decides for one waiting Workload as things stand. It changes nothing. */
import type { KubeObject } from '../../../api/objects/objects.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { groupBy } from '../../../cluster/multimap.js';
import { type Assignment, assignFlavors, flavorsOf, type Lack } from './flavors.js';
import { type QueuedPodSet, specOf } from './kinds.js';
import { mayPreemptFor, victimsOf } from './preemption.js';
import { type Queue } from './queues.js';
import { reservedAhead } from './strict-heads.js';
import { findSlots, type Slot } from './topology.js';

export type Decision =
  | {
      readonly kind: 'admit';
      readonly queue: Queue;
      readonly assignment: Assignment;
      readonly slots: readonly Slot[];
    }
  | { readonly kind: 'preempt'; readonly assignment: Assignment; readonly victims: readonly KubeObject[] }
  | { readonly kind: 'wait'; readonly lacks: readonly Lack[] };

export interface Circumstances {
  readonly cluster: Cluster;
  readonly promised: readonly Slot[];
  readonly mayPreempt: boolean;
}

/** A set that may start with fewer pods gets as many as fit. */
export function decide(workload: KubeObject, queue: Queue, circumstances: Circumstances): Decision {
  const { podSets } = specOf(workload);
  const without = (fewer: number): Decision =>
    decideOn(
      fewer === 0
        ? podSets
        : podSets.map((set) => ({ ...set, count: Math.max(set.count - fewer, set.minCount ?? set.count) })),
      workload,
      queue,
      circumstances,
    );
  const whole = without(0);
  let [tooMany, enough] = [0, Math.max(...podSets.map(({ count, minCount = count }) => count - minCount))];
  if (whole.kind !== 'wait' || enough <= 0 || without(enough).kind === 'wait') return whole;
  while (enough - tooMany > 1) {
    const middle = (tooMany + enough) >> 1;
    if (without(middle).kind === 'wait') tooMany = middle;
    else enough = middle;
  }
  return without(enough);
}

function decideOn(
  podSets: readonly QueuedPodSet[],
  workload: KubeObject,
  queue: Queue,
  circumstances: Circumstances,
): Decision {
  const { cluster, mayPreempt } = circumstances;
  const full = new Set<string>();
  const lacks: Lack[] = [];
  for (;;) {
    const assignment = assignFlavors(podSets, {
      queue,
      cluster,
      without: full,
      victimsFor: (key, amount) =>
        mayPreempt && mayPreemptFor(queue, key, amount)
          ? victimsOf({ workload, queue, use: new Map([[key, amount]]), contested: [key] }, cluster)
          : undefined,
    });
    if (Array.isArray(assignment)) return { kind: 'wait', lacks: [...lacks, ...assignment] };
    const reserved = reservedAhead(workload, queue, assignment, cluster);
    if (reserved) {
      lacks.push(reserved);
      full.add(reserved.flavor);
      continue;
    }
    const slotsNow = (): ReturnType<typeof slotsFor> => slotsFor(podSets, assignment, circumstances);
    const slots = slotsNow();
    const hasRoom = Array.isArray(slots);
    if (hasRoom && assignment.contested.length === 0) return { kind: 'admit', queue, assignment, slots };

    const contest = hasRoom
      ? assignment
      : {
          use: assignment.use,
          contested: [...assignment.use.keys()],
          hasRoom: () => Array.isArray(slotsNow()),
        };
    const victims = mayPreempt ? victimsOf({ ...contest, workload, queue }, cluster) : undefined;
    if (victims) return { kind: 'preempt', assignment, victims };
    if (hasRoom) return decideOn(podSets, workload, queue, { ...circumstances, mayPreempt: false });
    lacks.push(slots);
    full.add(slots.flavor);
  }
}

/** Empty where no flavor has a topology. */
function slotsFor(
  podSets: readonly QueuedPodSet[],
  assignment: Assignment,
  { cluster, promised }: Circumstances,
): Slot[] | Extract<Lack, { kind: 'topology' }> {
  const slots: Slot[] = [];
  const wanted = podSets.filter(({ count }) => count > 0);
  for (const sets of groupBy(
    wanted,
    ({ name, topologyRequest }) => topologyRequest?.podSetGroupName ?? ` ${name}`,
  )) {
    const flavor = flavorsOf(assignment.podSets[podSets.indexOf(sets[0])]!, cluster).find(
      ({ levels }) => levels.length > 0,
    );
    const found = flavor ? findSlots(sets, flavor, [...promised, ...slots], cluster) : [];
    if (!Array.isArray(found)) return found;
    slots.push(...found);
  }
  return slots;
}
