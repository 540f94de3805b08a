/** Soft constraints: the fewer like pods in a node's domains, the higher its score. */
import { HOSTNAME } from '../../../api/labels.js';
import type { Cluster } from '../../../cluster/cluster.js';
import type { NodeIndex } from '../../../cluster/nodes.js';
import { type LabelTopology, nodeTopology, topologyOf } from '../../../cluster/topology.js';
import type { Candidates } from '../../candidates.js';
import { domainTrait, MAX_SCORE, type RelativeScores, rangeOf, type Trait } from '../../scores.js';
import type { Constraint } from './constraints.js';

interface Crowding {
  readonly traits: readonly Trait[];
  of(node: NodeIndex): number;
}

export function scoreBySpread(
  candidates: Candidates,
  constraints: readonly Constraint[],
  isBuiltIn: boolean,
  cluster: Cluster,
): RelativeScores {
  const needed = isBuiltIn
    ? []
    : constraints.map(({ source }) => topologyOf(cluster.nodes, source.topologyKey).labelled);
  const partial = needed.filter(({ nonZero, size }) => nonZero < size);
  const isScored = (node: NodeIndex): boolean => partial.every(({ values }) => values[node] !== 0);
  const scored = partial.length > 0 ? candidates.remaining.filter(isScored) : candidates.remaining;
  const crowdings = constraints.map((constraint) => crowdingBy(constraint, scored, cluster));
  const crowdingOf = (node: NodeIndex): number =>
    Math.round(crowdings.reduce((sum, crowding) => sum + crowding.of(node), 0));
  return {
    traits: crowdings.flatMap(({ traits }) => traits),
    rate(nodes) {
      const { lowest, highest } = rangeOf(nodes.filter(isScored).map(crowdingOf));
      const scoreOf = (crowding: number): number =>
        highest === 0 ? MAX_SCORE : Math.floor((MAX_SCORE * (highest + lowest - crowding)) / highest);
      return nodes.map((node) => (isScored(node) ? scoreOf(crowdingOf(node)) : 0));
    },
  };
}

function crowdingBy({ source, pods, counted }: Constraint, scored: Int32Array, { nodes }: Cluster): Crowding {
  const topology = topologyOf(nodes, source.topologyKey);
  const { labelled } = topology;
  // A host is scored by its own pods, even if another node shares its hostname label.
  const isHost = source.topologyKey === HOSTNAME;
  const domains = isHost ? nodeTopology(nodes) : topology;
  const { counts } = pods.over(isHost ? domains : counted);
  // One more pod weighs more where there are many domains to choose from.
  const weight = Math.log((isHost ? scored.length : countDomains(scored, topology)) + 2);
  return {
    traits: [
      domainTrait(domains, counts),
      ...(labelled.nonZero < labelled.size ? [{ values: labelled.values }] : []),
    ],
    of: (node) =>
      labelled.values[node] ? counts[domains.domainOf[node]!]! * weight + (source.maxSkew - 1) : 0,
  };
}

/** The nodes that lack the label count as one domain. */
function countDomains(scored: Int32Array, { domainOf, names, labelled }: LabelTopology): number {
  const seen = new Uint8Array(names.length);
  const possible = names.length - Number(labelled.nonZero === labelled.size);
  let found = 0;
  for (let position = 0; position < scored.length && found < possible; position++) {
    const domain = domainOf[scored[position]!]!;
    found += 1 - seen[domain]!;
    seen[domain] = 1;
  }
  return found;
}
