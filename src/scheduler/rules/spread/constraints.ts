/** A pod's spread constraints, its own or the default ones, with the pods and the nodes that each counts. */
import type { LabelSelector, Node, Pod, TopologySpreadConstraint } from '../../../api/generated/types.js';
import { HOSTNAME, ZONE } from '../../../api/objects/labels.js';
import { controllerOf, entry } from '../../../api/objects/objects.js';
import { namespaceOf } from '../../../api/objects/pods.js';
import { type Requirement, requirementsOf } from '../../../api/objects/selectors.js';
import { repellingTaints } from '../../../api/objects/taints.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { DomainCounter } from '../../../cluster/domain-counter.js';
import { idOf, keyOf } from '../../../cluster/memo.js';
import { PodCounts, type PodQuery, selects } from '../../../cluster/pod-counts.js';
import { PodSelectors } from '../../../cluster/pod-selectors.js';
import { type LabelTopology, RestrictedTopology, topologyOf } from '../../../cluster/topology.js';
import { workloadKindOf } from '../../../workloads/index.js';
import type { RuleSettings } from '../../rule-settings.js';
import { selectionKey, selectsNode } from '../node-affinity/index.js';

export interface Constraint {
  readonly source: TopologySpreadConstraint;
  /** Its place in the pod's list. */
  readonly index: number;
  /** Ask for it anew on each use: a counter that lies unused is dropped. */
  readonly pods: () => DomainCounter;
  readonly topology: LabelTopology;
  readonly selectsItself: boolean;
  /** The domains, with only the nodes whose pods count. */
  readonly counted: RestrictedTopology;
}

export interface Constraints {
  readonly hard: readonly Constraint[];
  readonly soft: readonly Constraint[];
  /** The built-in constraints make do with the labels that a node has. Others leave out a node that lacks any. */
  readonly isBuiltIn: boolean;
}

const BUILT_IN: readonly TopologySpreadConstraint[] = [
  { topologyKey: HOSTNAME, maxSkew: 3, whenUnsatisfiable: 'ScheduleAnyway' },
  { topologyKey: ZONE, maxSkew: 5, whenUnsatisfiable: 'ScheduleAnyway' },
];

export function constraintsOf(pod: Pod, cluster: Cluster, { defaultConstraints }: RuleSettings): Constraints {
  const own = pod.spec.topologySpreadConstraints ?? [];
  const siblings = own.length > 0 ? undefined : siblingRequirements(pod, cluster);
  const sources = siblings?.length ? (defaultConstraints ?? BUILT_IN) : own;
  const isBuiltIn = sources === BUILT_IN;
  const ofSiblings = siblings?.length ? matches(siblings, pod, cluster) : undefined;

  const resolve = (when: TopologySpreadConstraint['whenUnsatisfiable']): Constraint[] => {
    const chosen = sources.filter(({ whenUnsatisfiable }) => whenUnsatisfiable === when);
    const labels = isBuiltIn ? [] : chosen.map(({ topologyKey }) => topologyKey);
    return chosen.map((source) => {
      const { pods, selectsItself } = ofSiblings ?? matches(ownRequirements(source, pod), pod, cluster);
      return {
        source,
        index: sources.indexOf(source),
        pods,
        selectsItself,
        topology: topologyOf(cluster.nodes, source.topologyKey),
        counted: countedDomains(source, labels, pod, cluster),
      };
    });
  };
  return { hard: resolve('DoNotSchedule'), soft: resolve('ScheduleAnyway'), isBuiltIn };
}

function ownRequirements(source: TopologySpreadConstraint, { metadata }: Pod): Requirement[] | undefined {
  const sameValues = (source.matchLabelKeys ?? []).flatMap((key) => {
    const value = entry(metadata.labels, key);
    return value === undefined ? [] : [{ key, operator: 'In', values: [value] }];
  });
  return source.labelSelector && [...requirementsOf(source.labelSelector), ...sameValues];
}

/** Default constraints count the pods that share all of this pod's Services, and its controller if that is of a kind that spreads. */
function siblingRequirements(pod: Pod, cluster: Cluster): Requirement[] {
  const services = cluster.index(PodSelectors).services.selecting(pod);
  const shared = services.flatMap(({ spec }) => requirementsOf({ matchLabels: spec.selector }));
  return [...shared, ...requirementsOf(controllerSelector(pod, cluster) ?? {})];
}

function controllerSelector(pod: Pod, cluster: Cluster): LabelSelector | undefined {
  const owner = controllerOf(pod);
  const kind = workloadKindOf(owner);
  if (!kind?.spreadsByDefault || kind.apiVersion !== owner?.apiVersion) return undefined;
  const controller = cluster.get(kind.kind, namespaceOf(pod), owner.name);
  return controller && kind.selector(controller);
}

function matches(
  requirements: readonly Requirement[] | undefined,
  pod: Pod,
  cluster: Cluster,
): Pick<Constraint, 'pods' | 'selectsItself'> {
  // An empty selector matches the pod itself, yet counts no other.
  if (!requirements?.length) {
    const none = new DomainCounter(cluster.nodes);
    return { pods: () => none, selectsItself: requirements !== undefined };
  }
  const query: PodQuery = { requirements, namespaces: [namespaceOf(pod)], countsTerminating: false };
  return { pods: () => cluster.index(PodCounts).matching(query), selectsItself: selects(query, pod) };
}

function countedDomains(
  { topologyKey, nodeAffinityPolicy, nodeTaintsPolicy }: TopologySpreadConstraint,
  labels: readonly string[],
  { spec }: Pod,
  { nodes }: Cluster,
): RestrictedTopology {
  const honoursAffinity = nodeAffinityPolicy !== 'Ignore';
  const honoursTaints = nodeTaintsPolicy === 'Honor';
  const counts = (node: Node): boolean =>
    labels.every((label) => entry(node.metadata.labels, label) !== undefined) &&
    (!honoursAffinity || selectsNode(spec, node)) &&
    (!honoursTaints || repellingTaints(node.spec.taints, spec.tolerations).length === 0);
  const policies = `${honoursAffinity && selectionKey(spec)} ${honoursTaints && keyOf(spec.tolerations)}`;
  const whole = topologyOf(nodes, topologyKey);
  return nodes.view(
    `counted ${idOf(whole)} ${labels.join()} ${policies}`,
    () => new RestrictedTopology(nodes, whole, counts),
  );
}
