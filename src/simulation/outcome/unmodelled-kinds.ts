/** Finds the objects in a change that make pods through an operator which Berth doesn't run. */
import {
  controllerOf,
  displayName,
  groupKindOf,
  groupOf,
  type Kind,
  kindOf,
  refTo,
} from '../../api/objects/objects.js';
import type { Cluster, Indexer } from '../../cluster/cluster.js';
import { WORKLOAD_KINDS } from '../../workloads/index.js';
import { looksLikeWorkload } from '../../workloads/unmodelled.js';
import { COMPONENTS } from '../control-plane.js';
import type { ChangeResult } from '../core/component.js';
import type { Notes } from '../core/notes.js';

/** Pods and workloads, by the kind of their controller if that is no workload. */
const BY_OPERATOR_KIND = ['Pod' as const, ...WORKLOAD_KINDS.map(({ kind }) => kind)].map(
  (kind): Indexer<Kind> => ({
    kind,
    keys(object) {
      const owner = controllerOf(object);
      return owner && !kindOf(owner) ? [groupKindOf(owner)] : [];
    },
  }),
);

const READ_BY_COMPONENTS = new Set(
  COMPONENTS.flatMap(({ reads = [] }) => reads.flatMap(({ types }) => types.map(groupKindOf))),
);

/** They make pods, although nothing in a manifest of theirs need show it. */
const WITHOUT_TEMPLATE = new Set([
  'KafkaSource.sources.knative.dev',
  'KnativeEventing.operator.knative.dev',
  'KnativeServing.operator.knative.dev',
  'LocalModelCache.serving.kserve.io',
  'NIMCache.apps.nvidia.com',
  'SandboxClaim.extensions.agents.x-k8s.io',
  'ServiceMeshControlPlane.maistra.io',
  'Subscription.operators.coreos.com',
]);

/** They hold images or templates for others to use, and make no pods themselves. */
const CATALOGUES = new Set([
  'ClusterImageCatalog.postgresql.cnpg.io',
  'ClusterStorageContainer.serving.kserve.io',
  'ImageCatalog.postgresql.cnpg.io',
]);

export function doubtUnmodelledKinds({ applied }: ChangeResult, cluster: Cluster, notes: Notes): void {
  for (const object of applied) {
    const kind = groupKindOf(object);
    if (
      kindOf(object) ||
      READ_BY_COMPONENTS.has(kind) ||
      CATALOGUES.has(kind) ||
      isDescribedPart(kind, cluster)
    )
      continue;
    const ownsPods = (): boolean =>
      BY_OPERATOR_KIND.some((indexer) => cluster.lookup(indexer, kind).size > 0);
    if (!WITHOUT_TEMPLATE.has(kind) && !looksLikeWorkload(object) && !ownsPods()) continue;
    const ref = refTo(object);
    notes.doubt({
      kind: 'unmodelled-workload',
      object: ref,
      message: `${displayName(ref)} makes pods, and Berth doesn't model the kind ${object.kind} of ${groupOf(object.apiVersion)}`,
      settle: 'Describe its kind in a file for --kinds',
    });
  }
}

/** An operated kind, or one that such a kind builds its pods from. */
function isDescribedPart(kind: string, { kinds }: Cluster): boolean {
  return (
    kinds.has(kind) || [...kinds.values()].some(({ uses }) => uses.some((type) => groupKindOf(type) === kind))
  );
}
