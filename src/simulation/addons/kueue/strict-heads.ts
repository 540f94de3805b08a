/** A stuck head of a StrictFIFO queue comes up in every cycle, and each time keeps its quota from the cohort's borrowers. */
import { displayName, type KubeObject } from '../../../api/objects/objects.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { queueFor } from './activity.js';
import { type Assignment, assignFlavors, type Lack } from './flavors.js';
import { specOf } from './kinds.js';
import { mayPreemptFor } from './preemption.js';
import { type Queue, Queues } from './queues.js';
import { byTurn, type QuotaUse, Reservations } from './reservations.js';
import { subjectOf } from './workloads.js';

interface StuckHead {
  readonly workload: KubeObject;
  readonly queue: Queue;
  readonly assignment: Assignment;
}

/** Set if quota that is free for this assignment is gone once the heads before it have had their turn. */
export function reservedAhead(
  workload: KubeObject,
  queue: Queue,
  { use, distance, contested }: Assignment,
  cluster: Cluster,
): Extract<Lack, { kind: 'reserved' }> | undefined {
  if (contested.length > 0) return undefined;
  // One that can take its quota back from anybody has no need to keep it.
  const heads = queue.root.clusterQueues
    .filter(
      (other) => other !== queue && other.isStrict && other.spec.preemption?.reclaimWithinCohort !== 'Any',
    )
    .flatMap((other) => stuckHeadOf(other, cluster) ?? [])
    .filter((head) => (head.assignment.distance - distance || byTurn(head.workload, workload)) < 0);
  if (heads.length === 0) return undefined;
  const kept = new Map(heads.map((head) => [head.queue.name, keptBy(head)]));
  const [key] =
    cluster
      .index(Reservations)
      .supposing(kept, () => [...use].find(([each, amount]) => amount > Math.max(queue.free(each), 0))) ?? [];
  if (!key) return undefined;
  const head = heads.find(({ assignment }) => assignment.use.has(key))!;
  const [flavor = '', resource] = key.split(' ');
  return {
    kind: 'reserved',
    flavor,
    clusterQueue: head.queue.name,
    message: `the idle ${resource} of flavor ${flavor} is kept for ${displayName(subjectOf(head.workload, cluster))}, which is stuck at the head of StrictFIFO ClusterQueue ${head.queue.name}`,
  };
}

/** Only one that preemption could let in keeps anything, though there be nobody to preempt. */
function stuckHeadOf(queue: Queue, cluster: Cluster): StuckHead | undefined {
  let workload: KubeObject | undefined;
  for (const pending of cluster.index(Queues).pendingIn(queue)) {
    for (const each of pending)
      if ((!workload || byTurn(each, workload) < 0) && queueFor(each, cluster) === queue) workload = each;
  }
  if (!workload) return undefined;
  const assignment = assignFlavors(specOf(workload).podSets, {
    queue,
    cluster,
    victimsFor: (key, amount) => (mayPreemptFor(queue, key, amount) ? [] : undefined),
  });
  return Array.isArray(assignment) || assignment.contested.length === 0
    ? undefined
    : { workload, queue, assignment };
}

function keptBy({ queue, assignment: { use, distance } }: StuckHead): QuotaUse {
  return new Map(
    [...use].map(([key, amount]) => {
      const limit = distance > 0 ? queue.ceiling(key) : queue.quota(key);
      return [key, Math.max(Math.min(amount, limit - queue.used(key)), 0)];
    }),
  );
}
