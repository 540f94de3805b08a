/** Whether Kueue considers a Workload at all. */
import type { KubeObject } from '../../../api/objects/objects.js';
import { matchesSelector } from '../../../api/objects/selectors.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { flavorNamed } from './flavors.js';
import { localSpecOf, specOf } from './kinds.js';
import { localQueueOf, type Queue, Queues } from './queues.js';

export interface Closed {
  readonly kind: 'no-queue' | 'inactive';
  readonly message: string;
}

/** The ClusterQueue that considers the Workload, or why none does. */
export function queueFor(workload: KubeObject, cluster: Cluster): Queue | Closed {
  const { namespace = 'default' } = workload.metadata;
  const inactive = (message: string): Closed => ({ kind: 'inactive', message });
  const local = localQueueOf(workload, cluster);
  if (!local)
    return {
      kind: 'no-queue',
      message: `namespace ${namespace} has no LocalQueue ${specOf(workload).queueName}`,
    };
  const { clusterQueue, stopPolicy = 'None' } = localSpecOf(local);
  const queue = cluster.index(Queues).named(clusterQueue);
  if (!queue) return inactive(`there is no ClusterQueue ${clusterQueue}`);
  if (specOf(workload).active === false)
    return inactive(`its Workload ${workload.metadata.name} is deactivated`);
  if (stopPolicy !== 'None') return inactive(`the LocalQueue has stopPolicy ${stopPolicy}`);
  const why = whyInactive(queue, cluster);
  if (why) return inactive(why);
  const labels = {
    'kubernetes.io/metadata.name': namespace,
    ...cluster.get('Namespace', undefined, namespace)?.metadata.labels,
  };
  return matchesSelector(queue.spec.namespaceSelector, labels)
    ? queue
    : inactive(`the namespaceSelector of ClusterQueue ${clusterQueue} leaves out ${namespace}`);
}

/** An inactive ClusterQueue admits nothing, and nobody preempts its Workloads. */
export function whyInactive({ name, spec, root }: Queue, cluster: Cluster): string | undefined {
  const { resourceGroups = [], stopPolicy = 'None' } = spec;
  if (stopPolicy !== 'None') return `ClusterQueue ${name} has stopPolicy ${stopPolicy}`;
  if (root.closesCircle)
    return `ClusterQueue ${name} is inactive, since cohort ${root.name} is its own ancestor`;
  const missing = resourceGroups
    .flatMap(({ flavors }) => flavors)
    .find((flavor) => !flavorNamed(flavor.name, cluster));
  return (
    missing &&
    `ClusterQueue ${name} is inactive, since its flavor ${missing.name} or that one's topology doesn't exist`
  );
}
