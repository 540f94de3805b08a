/** Keeps jobs and pods in step with their Workloads: they run while those are admitted, and only then. */
import type { Pod } from '../../../api/generated/types.js';
import { isKind, type KubeObject } from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { isActive, isFinished } from '../../../api/objects/pods.js';
import type { Change, Cluster } from '../../../cluster/cluster.js';
import { operatedKindOf, ownersAbove } from '../../../cluster/operated.js';
import { resumed, withSuspension } from '../../../cluster/suspension.js';
import { hasEnded as hasJobEnded } from '../../../workloads/job.js';
import type { OperatedKinds } from '../../../workloads/operated/index.js';
import { hasEnded } from '../../../workloads/operated/state.js';
import type { Controller } from '../../core/controller.js';
import { podsBehind } from '../../core/history.js';
import type { Observer, World } from '../../core/world.js';
import { assignFlavors } from './flavors.js';
import { ungate } from './gates.js';
import {
  ADMISSION_GATE,
  CLUSTER_QUEUE_KIND,
  hasGate,
  localSpecOf,
  phaseOf,
  specOf,
  statusOf,
  WORKLOAD,
  WORKLOAD_KIND,
} from './kinds.js';
import { localQueueOf, Queues } from './queues.js';
import { queuedJobAbove, setsOfJob, type Unit, unitOf } from './units.js';
import { shapeOf } from './webhooks.js';
import { admit, createWorkload, evict, finish, podsOf, requeue, workloadFor } from './workloads.js';

/** The jobs that no longer match their Workloads. */
class Resized implements Observer {
  readonly handlers = {};
  readonly uids = new Set<string | undefined>();
  /** The versions that Kueue itself wrote. */
  readonly own = new WeakSet<KubeObject>();
}

export function hasFinished(job: KubeObject, cluster: Cluster): boolean {
  const kind = operatedKindOf(job, cluster);
  return isKind(job, 'Job') ? hasJobEnded(job) : kind !== undefined && hasEnded(job, kind);
}

function reconcileJob(job: KubeObject, world: World): void {
  const { cluster } = world;
  const unit = unitOf(job, cluster);
  if (unit?.owner !== job) return;
  const resized = world.observer(Resized);
  const stored = workloadFor(unit, cluster);
  if (hasFinished(job, cluster)) return stored && finish(stored, world);
  const isOutdated =
    stored && (resized.uids.delete(job.metadata.uid) || specOf(stored).queueName !== unit.queueName);
  if (isOutdated) world.remove(stored);
  const running = stored
    ? undefined
    : podsBehind(job, cluster).find((pod) => isActive(pod) && pod.spec.nodeName);
  const workload = stored && !isOutdated ? stored : enqueue(unit, running, world);
  const phase = workload && phaseOf(workload);
  const next =
    phase === 'admitted'
      ? started(job, workload!, cluster)
      : stopped(job, phase === 'evicted' ? workload : undefined, cluster);
  resized.own.add(next);
  if (next !== job && unit.podSets().length > 0) world.update(next);
  if (phase === 'evicted' && podsOf(workload!, cluster).length === 0) requeue(workload!, world);
}

/** Partial admission leaves it fewer pods. */
function started(job: KubeObject, workload: KubeObject, cluster: Cluster): KubeObject {
  const next = resumed(job, cluster);
  const [{ count } = { count: 0 }] = statusOf(workload).admission!.podSetAssignments;
  return next !== job && specOf(workload).podSets[0]?.minCount
    ? withField(next, ['spec', 'parallelism'], count)
    : next;
}

/** An evicted job gets back the templates that it had before its flavors were written into them. */
function stopped(job: KubeObject, evicted: KubeObject | undefined, cluster: Cluster): KubeObject {
  const suspended = withSuspension(job, true, cluster);
  if (suspended === job || !evicted) return suspended;
  return setsOfJob(job, cluster).reduce((next, set) => {
    const original = specOf(evicted).podSets.find(({ name }) => name === set.name)?.template.spec;
    const path = original && set.template.spec.nodeSelector && set.pathTo(['spec', 'nodeSelector']);
    return path ? withField(next, path, original.nodeSelector) : next;
  }, suspended);
}

/** What runs although no Workload was read for it holds the quota of the flavor that its node belongs to. */
function enqueue(unit: Unit, running: Pod | undefined, world: World): KubeObject | undefined {
  const { cluster } = world;
  const workload = unit.podSets().length > 0 ? createWorkload(unit, world) : undefined;
  const queue = workload && running && cluster.index(Queues).of(workload);
  if (!queue) return workload;
  const nodeSelector = cluster.get('Node', undefined, running.spec.nodeName!)?.metadata.labels;
  const sets = specOf(workload).podSets.map((set) =>
    withField(set, ['template', 'spec', 'nodeSelector'], nodeSelector),
  );
  const assignment = assignFlavors(sets, { queue, cluster, victimsFor: () => [] });
  return admit(workload, queue.name, Array.isArray(assignment) ? [] : assignment.podSets, world);
}

function reconcilePod(pod: Pod, world: World): void {
  const { cluster } = world;
  const unit = isActive(pod) && unitOf(pod, cluster);
  if (!unit) return;
  const isGated = hasGate(pod, ADMISSION_GATE);
  const workload =
    workloadFor(unit, cluster) ??
    (unit.isJob ? undefined : enqueue(unit, isGated || !pod.spec.nodeName ? undefined : pod, world));
  if (workload && phaseOf(workload) === 'admitted') ungate(pod, unit, workload, world);
}

/** For a Workload of gated pods. That of a serving group outlasts its pods while their owner wants them back. */
function reconcileGroup(workload: KubeObject, world: World): void {
  const { cluster } = world;
  const [owner] = ownersAbove(workload, cluster);
  if (owner && queuedJobAbove(owner, cluster)) return;
  const pods = podsOf(workload, cluster);
  if (pods.length === 0) return world.remove(workload);
  if (phaseOf(workload) !== 'evicted') return;
  const started = pods.filter((pod) => !hasGate(pod, ADMISSION_GATE));
  if (started.length === 0) requeue(workload, world);
  for (const pod of started.filter(isActive)) world.delete(pod);
}

/** Stopping a queue with HoldAndDrain, or deactivating a Workload, evicts it. */
function reconcileWorkload(workload: KubeObject, world: World): void {
  const { cluster } = world;
  const local = localQueueOf(workload, cluster);
  const policies = [
    local && localSpecOf(local).stopPolicy,
    cluster.index(Queues).of(workload)?.spec.stopPolicy,
  ];
  const why = policies.includes('HoldAndDrain')
    ? 'evicted, since its queue is drained'
    : specOf(workload).active === false && 'deactivated';
  if (why && phaseOf(workload) === 'admitted') evict(workload, why, world);
  else reconcileGroup(workload, world);
}

const isGone = ({ before, after }: Change<Pod>): boolean =>
  before !== undefined && (!after || (isFinished(after) && !isFinished(before)));

/** The jobs with a queue, whether or not they have a Workload. */
export function queuedJobs(cluster: Cluster): KubeObject[] {
  const jobs = [
    ...cluster.list('Job'),
    ...[...cluster.kinds.values()].flatMap((kind) => cluster.listAny(kind)),
  ];
  return jobs.filter((job) => queuedJobAbove(job, cluster) === job);
}

export function controllersFor(kinds: OperatedKinds): Controller[] {
  const changed = ({ before, after }: Change, world: World): KubeObject[] | undefined => {
    const { cluster } = world;
    if (!after || queuedJobAbove(after, cluster) !== after) return undefined;
    const resized = world.observer(Resized);
    const isEdited =
      before && 'spec' in before && 'spec' in after && before.spec !== after.spec && !resized.own.has(after);
    if (isEdited && shapeOf(before, cluster, 'with counts') !== shapeOf(after, cluster, 'with counts'))
      resized.uids.add(after.metadata.uid);
    return !before ||
      isEdited ||
      hasFinished(after, cluster) ||
      before.metadata.labels !== after.metadata.labels
      ? [after]
      : undefined;
  };
  const jobs: Controller = {
    kind: 'Job',
    watches: {
      ...Object.fromEntries(['Job', ...kinds.keys()].map((kind) => [kind, changed])),
      'WorkloadPriorityClass.kueue.x-k8s.io': (_: Change, { cluster }: World) => queuedJobs(cluster),
      [WORKLOAD_KIND]: ({ before, after }: Change, { cluster }: World) =>
        before ? ownersAbove(after ?? before, cluster).slice(0, 1) : undefined,
      Pod: (change, { cluster }) =>
        isGone(change) ? [queuedJobAbove(change.before!, cluster) ?? []].flat() : undefined,
    },
    reconcile: (job, world) => (isKind(job, 'Pod') ? undefined : reconcileJob(job, world)),
  };
  const pods: Controller<'Pod'> = {
    kind: 'Pod',
    watches: {
      Pod: ({ before, after }) =>
        after && (after.spec.schedulingGates?.length || (!before && after.spec.nodeName))
          ? [after]
          : undefined,
      [WORKLOAD_KIND]: ({ before, after }: Change, { cluster }: World) =>
        before && after && phaseOf(after) === 'admitted' ? podsOf(after, cluster) : undefined,
    },
    reconcile: reconcilePod,
  };
  const all = (_: Change, { cluster }: World): KubeObject[] => cluster.listAny(WORKLOAD);
  const workloads: Controller = {
    kind: WORKLOAD_KIND,
    watches: {
      [CLUSTER_QUEUE_KIND]: all,
      'LocalQueue.kueue.x-k8s.io': all,
      [WORKLOAD_KIND]: ({ before, after }: Change) => (before && after ? [after] : undefined),
      Pod(change, { cluster }) {
        const unit = isGone(change) && unitOf(change.before!, cluster);
        return unit && !unit.isJob ? [workloadFor(unit, cluster) ?? []].flat() : undefined;
      },
    },
    reconcile: reconcileWorkload,
  };
  return [jobs, pods, workloads];
}
