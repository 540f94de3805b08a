/** What gets a workload through Kueue: more quota, the queue that it meant, or a looser topology. */
import { type FieldPath, type KubeObject, refTo } from '../../../api/objects/objects.js';
import { valueAt } from '../../../api/objects/plain-data.js';
import { amountOf, quantityOf } from '../../../api/objects/resources.js';
import { likelyMeant } from '../../../api/schema/nearest.js';
import { listed } from '../../../api/words.js';
import { groupBy } from '../../../cluster/multimap.js';
import {
  CLUSTER_QUEUE,
  KUEUE,
  LOCAL_QUEUE,
  QUEUE_NAME,
  queueSpecOf,
} from '../../../simulation/addons/kueue/kinds.js';
import type { QueueWait, QuotaShortage } from '../../../simulation/core/problem.js';
import { append, type Proposal, set, single, WEIGHT } from '../remedy.js';
import { ofKind, problemsOfKind, type Situation } from '../situation.js';

const GROUPS = ['spec', 'resourceGroups'] as const;
/** Quota is somebody else's to give, though easier to come by than machines. */
const OF_QUOTA = WEIGHT.policy + 10;

export function proposeForQueues(situation: Situation): Proposal[] {
  return problemsOfKind(situation.issue, 'queued').flatMap((wait) => {
    const { obstacles, clusterQueue: name = '' } = wait;
    const queue = situation.cluster.find({ ...CLUSTER_QUEUE, name });
    if (!queue) return ofKind(obstacles, 'no-queue').flatMap(() => otherQueue(wait, situation));
    return [
      ...groupBy(ofKind(obstacles, 'quota'), ({ flavor }) => flavor).map((short) =>
        moreQuota(short, queue, wait, situation),
      ),
      ...ofKind(obstacles, 'resource-not-covered').flatMap(({ resource }) =>
        covered(resource, queue, situation),
      ),
      ...ofKind(obstacles, 'topology').flatMap(({ level }) => (level ? preferred(level, situation) : [])),
      ...ofKind(obstacles, 'behind').map(() => bestEffort(queue)),
      ...ofKind(obstacles, 'reserved').map(({ clusterQueue }) =>
        bestEffort(situation.cluster.find({ ...CLUSTER_QUEUE, name: clusterQueue })!),
      ),
    ];
  });
}

/** Each level is quota for one more like the one that waits, since others may stand before it. */
function moreQuota(
  shortages: readonly [QuotaShortage, ...QuotaShortage[]],
  queue: KubeObject,
  { position }: QueueWait,
  { podsMissing }: Situation,
): Proposal {
  const [{ flavor }] = shortages;
  const entries = (queueSpecOf(queue).resourceGroups ?? []).flatMap(({ flavors }, group) =>
    flavors.flatMap(({ name, resources }, index) =>
      resources.flatMap(({ name: resource, nominalQuota }, position) => {
        const shortage = name === flavor && shortages.find((each) => each.resource === resource);
        const path = [...GROUPS, group, 'flavors', index, 'resources', position, 'nominalQuota'];
        return shortage ? { ...shortage, path, nominal: amountOf(resource, nominalQuota) } : [];
      }),
    ),
  );
  return {
    topic: `quota ${flavor} ${shortages.map(({ resource }) => resource).join()}`,
    levels: podsMissing + position - 1,
    remedy(level) {
      const raised = entries.map(({ resource, path, nominal, needed, free }) => ({
        resource,
        path,
        to: quantityOf(resource, nominal + needed * level - free),
      }));
      return {
        title: `raise the quota of flavor ${flavor} in ClusterQueue ${queue.metadata.name} to ${listed(raised.map(({ resource, to }) => `${to} ${resource}`))}`,
        weight: OF_QUOTA,
        edits: raised.map(({ path, to }) => set(refTo(queue), path, to)),
      };
    },
  };
}

/** With all that the nodes have, so that it limits nobody who didn't ask for it before. */
function covered(resource: string, queue: KubeObject, { cluster }: Situation): Proposal[] {
  const [group] = queueSpecOf(queue).resourceGroups ?? [];
  const total = cluster.nodes.allocatable(resource).reduce((sum, amount) => sum + amount, 0);
  if (!group || total === 0) return [];
  const [target, nominalQuota] = [refTo(queue), quantityOf(resource, total)];
  const edits = [
    append(target, [...GROUPS, 0, 'coveredResources'], resource),
    ...group.flavors.map((_, index) =>
      append(target, [...GROUPS, 0, 'flavors', index, 'resources'], { name: resource, nominalQuota }),
    ),
  ];
  return [
    single({
      title: `give ClusterQueue ${target.name} a quota of ${nominalQuota} ${resource}`,
      weight: OF_QUOTA,
      edits,
    }),
  ];
}

function otherQueue({ queue }: QueueWait, { subject, cluster }: Situation): Proposal[] {
  if (!subject) return [];
  const names = cluster
    .listAny(LOCAL_QUEUE)
    .flatMap(({ metadata }) => (metadata.namespace === subject.ref.namespace ? metadata.name : []));
  const meant = names.length === 1 ? names[0] : likelyMeant(queue, names);
  const label: FieldPath = ['metadata', 'labels', QUEUE_NAME];
  const path = [label, ['spec', 'jobTemplate', ...label], subject.pathTo(label)].find(
    (each) => valueAt(subject.object, each) === queue,
  );
  if (!meant || !path) return [];
  const edits = [set(subject.ref, path, meant)];
  return [
    single({
      title: `queue ${meant} for ${queue}`,
      cost: 'check that it is the one you meant',
      weight: WEIGHT.tuning,
      edits,
    }),
  ];
}

function preferred(level: string, { subject }: Situation): Proposal[] {
  if (!subject) return [];
  const pathTo = (force: string): FieldPath =>
    subject.pathTo(['metadata', 'annotations', `${KUEUE}/podset-${force}-topology`]);
  return [
    single({
      title: `prefer one ${level}, and don't require it`,
      cost: `its pods may be in more than one ${level}`,
      weight: WEIGHT.compromise,
      edits: [set(subject.ref, pathTo('preferred'), level), set(subject.ref, pathTo('required'), undefined)],
    }),
  ];
}

function bestEffort(queue: KubeObject): Proposal {
  return single({
    title: `queueingStrategy: BestEffortFIFO in ClusterQueue ${queue.metadata.name}`,
    cost: 'small workloads may keep a large one waiting',
    weight: WEIGHT.compromise,
    edits: [set(refTo(queue), ['spec', 'queueingStrategy'], 'BestEffortFIFO')],
  });
}
