/** Chooses a flavor for each resource of each pod set: the first that suits its pods and has the quota. */
import type { PodSpec } from '../../../api/generated/types.js';
import { entry, type KubeObject } from '../../../api/objects/objects.js';
import { quantityOf } from '../../../api/objects/resources.js';
import {
  formatRequirement,
  type Labels,
  meets,
  REQUIRED,
  type Requirement,
  requirementsOf,
} from '../../../api/objects/selectors.js';
import { formatTaint, repellingTaints } from '../../../api/objects/taints.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { addCount } from '../../../cluster/multimap.js';
import {
  FLAVOR,
  type FlavorSpec,
  flavorSpecOf,
  type PodSetAssignment,
  type QueuedPodSet,
  type ResourceGroup,
  TOPOLOGY,
  topologySpecOf,
} from './kinds.js';
import type { Queue } from './queues.js';
import { type FlavorResource, type QuotaUse, requestsOf, Reservations } from './reservations.js';

export interface Flavor extends FlavorSpec {
  readonly name: string;
  /** The node labels of its topology, the widest first. Empty if it has none. */
  readonly levels: readonly string[];
}

/** Undefined if it, or its topology, doesn't exist. */
export function flavorNamed(name: string, cluster: Cluster): Flavor | undefined {
  const object = cluster.find({ ...FLAVOR, name });
  if (!object) return undefined;
  const spec = flavorSpecOf(object);
  if (!spec.topologyName) return { ...spec, name, levels: [] };
  const topology = cluster.find({ ...TOPOLOGY, name: spec.topologyName });
  return (
    topology && { ...spec, name, levels: topologySpecOf(topology).levels.map(({ nodeLabel }) => nodeLabel) }
  );
}

export function flavorsOf({ flavors }: PodSetAssignment, cluster: Cluster): Flavor[] {
  return [...new Set(Object.values(flavors ?? {}))].flatMap((name) => flavorNamed(name, cluster) ?? []);
}

/** As Kueue leaves the pods that it admits to these flavors. */
export function withFlavors(spec: PodSpec, flavors: readonly Flavor[]): PodSpec {
  return flavors.reduce(
    (own, { nodeLabels, tolerations }): PodSpec => ({
      ...own,
      ...(nodeLabels && { nodeSelector: { ...own.nodeSelector, ...nodeLabels } }),
      ...(tolerations && { tolerations: [...(own.tolerations ?? []), ...tolerations] }),
    }),
    spec,
  );
}

/** Why a pod set gets no flavor. The words and the holders are added only when somebody asks. */
export type Lack =
  | { readonly kind: 'quota'; readonly flavor: string; readonly resource: string; readonly needed: number }
  | { readonly kind: 'resource-not-covered'; readonly resource: string; readonly needed: number }
  | { readonly kind: 'flavor-mismatch'; readonly flavor: string; readonly message: string }
  | {
      readonly kind: 'reserved';
      readonly flavor: string;
      readonly clusterQueue: string;
      readonly message: string;
    }
  | { readonly kind: 'topology'; readonly flavor: string; readonly level?: string; readonly message: string };

export interface Assignment {
  readonly podSets: readonly PodSetAssignment[];
  readonly use: QuotaUse;
  /** The quotas that others must give way in. Empty if it fits as it is. */
  readonly contested: readonly FlavorResource[];
  /** The height of the furthest cohort that it borrows from, or 0. */
  readonly distance: number;
}

export interface FlavorSearch {
  readonly queue: Queue;
  readonly cluster: Cluster;
  /** Those that were tried already, and have no room. */
  readonly without?: ReadonlySet<string>;
  /** Whose eviction would free this much. Undefined if nobody's would. */
  victimsFor(key: FlavorResource, amount: number): readonly KubeObject[] | undefined;
}

/** What it takes to get an amount of one quota. Less is better. */
interface Cost {
  readonly evicts: (typeof EVICTS)[keyof typeof EVICTS];
  readonly distance: number;
}

const EVICTS = { nobody: 0, borrowers: 1, own: 2 } as const;

interface Choice {
  readonly flavor: string;
  readonly contested: readonly FlavorResource[];
  /** One for each resource, the highest first. */
  readonly costs: readonly Cost[];
}

export function assignFlavors(podSets: readonly QueuedPodSet[], search: FlavorSearch): Assignment | Lack[] {
  const groups = search.queue.spec.resourceGroups ?? [];
  const use = new Map<FlavorResource, number>();
  const choices: Choice[] = [];
  const assigned: PodSetAssignment[] = [];
  for (const set of podSets) {
    const totals = [...requestsOf(set), ['pods', 1] as const].map(
      ([resource, each]) => [resource, each * set.count] as const,
    );
    const uncovered = totals.filter(
      ([resource, total]) =>
        total > 0 &&
        resource !== 'pods' &&
        !groups.some(({ coveredResources }) => coveredResources.includes(resource)) &&
        !search.cluster.index(Reservations).isExcluded(resource),
    );
    if (uncovered.length > 0)
      return uncovered.map(([resource, needed]) => ({ kind: 'resource-not-covered', resource, needed }));

    const [flavors, resourceUsage]: Record<string, string>[] = [{}, {}];
    for (const group of groups) {
      const needs = totals.filter(([resource]) => group.coveredResources.includes(resource));
      if (needs.length === 0) continue;
      const choice = chooseFlavor(set, group, needs, use, search);
      if (Array.isArray(choice)) return choice;
      choices.push(choice);
      for (const [resource, total] of needs) {
        addCount(use, `${choice.flavor} ${resource}`, total);
        flavors![resource] = choice.flavor;
        resourceUsage![resource] = quantityOf(resource, total);
      }
    }
    assigned.push({ name: set.name, count: set.count, flavors, resourceUsage });
  }
  return {
    podSets: assigned,
    use,
    contested: choices.flatMap(({ contested }) => contested),
    distance: Math.max(0, ...choices.flatMap(({ costs }) => costs.map(({ distance }) => distance))),
  };
}

function chooseFlavor(
  set: QueuedPodSet,
  group: ResourceGroup,
  needs: readonly (readonly [string, number])[],
  earlier: QuotaUse,
  search: FlavorSearch,
): Choice | Lack[] {
  const { queue, cluster, without } = search;
  const { whenCanBorrow, whenCanPreempt = 'TryNextFlavor', preference } = queue.spec.flavorFungibility ?? {};
  const byCost = (a: Cost, b: Cost): number => {
    const [evicts, distance] = [a.evicts - b.evicts, a.distance - b.distance];
    return preference === 'PreemptionOverBorrowing' ? distance || evicts : evicts || distance;
  };
  const lacks: Lack[] = [];
  const choices: Choice[] = [];
  for (const { name: flavor } of group.flavors.filter(({ name }) => !without?.has(name))) {
    const message = mismatchOf(set, flavorNamed(flavor, cluster)!, search);
    if (message) {
      lacks.push({ kind: 'flavor-mismatch', flavor, message });
      continue;
    }
    const totals = needs.map(([resource, total]) => {
      const key: FlavorResource = `${flavor} ${resource}`;
      return { key, resource, needed: total + (earlier.get(key) ?? 0) };
    });
    const short = totals.filter(({ key, needed }) => needed > Math.max(queue.free(key), 0));
    const costs = totals.flatMap(({ key, needed }) => costOf(key, needed, search) ?? []);
    if (costs.length < totals.length) {
      lacks.push(...short.map(({ resource, needed }): Lack => ({ kind: 'quota', flavor, resource, needed })));
      continue;
    }
    const choice = {
      flavor,
      contested: short.map(({ key }) => key),
      costs: costs.sort((a, b) => byCost(b, a)),
    };
    const { evicts, distance } = choice.costs[0]!;
    const goesOn =
      (evicts !== EVICTS.nobody && whenCanPreempt === 'TryNextFlavor') ||
      (distance > 0 && whenCanBorrow === 'TryNextFlavor');
    if (!goesOn) return choice;
    choices.push(choice);
  }
  return choices.sort((a, b) => byCost(a.costs[0]!, b.costs[0]!))[0] ?? lacks;
}

function costOf(key: FlavorResource, needed: number, search: FlavorSearch): Cost | undefined {
  const { queue, cluster } = search;
  const distance = (): number => queue.lenderOf(key, needed).height;
  if (needed <= Math.max(queue.free(key), 0)) return { evicts: EVICTS.nobody, distance: distance() };
  const victims = needed <= queue.most(key) ? search.victimsFor(key, needed) : undefined;
  if (!victims) return undefined;
  const own = cluster.index(Reservations).holders.get(queue.name);
  const evicts = victims.some((victim) => own.has(victim)) ? EVICTS.own : EVICTS.borrowers;
  return cluster.whatIf(() => {
    for (const victim of victims) cluster.remove(victim);
    return { evicts, distance: distance() };
  });
}

function asksForTopology({ topologyRequest: request = {} }: QueuedPodSet): boolean {
  return Boolean(
    request.required ?? request.preferred ?? request.podSetSliceRequiredTopology ?? request.unconstrained,
  );
}

function mismatchOf(set: QueuedPodSet, flavor: Flavor, { queue, cluster }: FlavorSearch): string | undefined {
  const { name, levels, nodeLabels = {}, nodeTaints, tolerations = [] } = flavor;
  const { required, preferred, podSetSliceRequiredTopology } = set.topologyRequest ?? {};
  const level = [required, preferred, podSetSliceRequiredTopology].find(
    (each) => each && !levels.includes(each),
  );
  if (asksForTopology(set) && levels.length === 0)
    return `flavor ${name} has no topology, and its pods ask for one`;
  if (level) return `the topology of flavor ${name} has no level ${level}`;
  if (levels.length > 0 && !asksForTopology(set)) {
    const all = queue.spec.resourceGroups!.flatMap(({ flavors }) => flavors);
    if (!all.every((each) => flavorNamed(each.name, cluster)!.topologyName))
      return `flavor ${name} takes only pods that ask for a topology`;
  }
  const { spec } = set.template;
  const [taint] = repellingTaints(nodeTaints, [...(spec.tolerations ?? []), ...tolerations]);
  if (taint) return `flavor ${name} has the taint ${formatTaint(taint)}, which its pods don't tolerate`;
  const unmet = unmetBy(nodeLabels, spec);
  return (
    unmet &&
    `flavor ${name} has ${unmet.key}=${entry(nodeLabels, unmet.key)}, and its pods need ${formatRequirement(unmet)}`
  );
}

/** Only the labels that the flavor sets are judged. */
function unmetBy(labels: Labels, { nodeSelector, affinity }: PodSpec): Requirement | undefined {
  const firstUnmet = (requirements: readonly Requirement[] = []): Requirement | undefined =>
    requirements.find((each) => Object.hasOwn(labels, each.key) && !meets(labels, each));
  const ofTerms = (affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? []).map(({ matchExpressions }) =>
    firstUnmet(matchExpressions),
  );
  return (
    firstUnmet(requirementsOf({ matchLabels: nodeSelector })) ??
    (ofTerms.includes(undefined) ? undefined : ofTerms[0])
  );
}
