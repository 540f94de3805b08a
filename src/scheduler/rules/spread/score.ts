/** Soft constraints: the fewer like pods in a node's domains, the higher its score. */
import { HOSTNAME } from '../../../api/labels.js';
import type { Cluster } from '../../../cluster/cluster.js';
import { type LabelTopology, NO_DOMAIN, nodeTopology, topologyOf } from '../../../cluster/topology.js';
import type { Candidates } from '../../candidates.js';
import { MAX_SCORE } from '../../scores.js';
import type { Constraint } from './constraints.js';

/** Each candidate's crowding, by position. Kept between calls, so that a pod's turn allocates no column. */
let crowding = new Float64Array(0);

export function scoreBySpread(
  candidates: Candidates,
  constraints: readonly Constraint[],
  isBuiltIn: boolean,
  cluster: Cluster,
): Int32Array {
  const scored = isBuiltIn ? candidates.remaining : withAllLabels(candidates, constraints, cluster);
  if (crowding.length < scored.length) crowding = new Float64Array(scored.length);
  crowding.fill(0, 0, scored.length);
  for (const constraint of constraints) addCrowding(crowding, scored, constraint, cluster);
  if (scored.length < candidates.count) candidates.scratch.fill(0);
  return invert(crowding, scored, candidates.scratch);
}

/** The other candidates score 0. */
function withAllLabels(
  { remaining }: Candidates,
  constraints: readonly Constraint[],
  { nodes }: Cluster,
): Int32Array {
  const partial = constraints
    .map(({ source }) => topologyOf(nodes, source.topologyKey))
    .filter(({ isTotal }) => !isTotal);
  if (partial.length === 0) return remaining;
  return remaining.filter((node) => partial.every(({ domainOf }) => domainOf[node] !== NO_DOMAIN));
}

function addCrowding(
  sums: Float64Array,
  scored: Int32Array,
  { source, pods, counted }: Constraint,
  { nodes }: Cluster,
): void {
  const topology = topologyOf(nodes, source.topologyKey);
  const { domainOf } = topology;
  // A host is scored by its own pods, even if another node shares its hostname label.
  const isHost = source.topologyKey === HOSTNAME;
  const { counts } = pods.over(isHost ? nodeTopology(nodes) : counted);
  const countedAs = isHost ? nodeTopology(nodes).domainOf : domainOf;
  // One more pod weighs more where there are many domains to choose from.
  const weight = Math.log((isHost ? scored.length : countDomains(scored, topology)) + 2);
  const slack = source.maxSkew - 1;
  for (let position = 0; position < scored.length; position++) {
    const node = scored[position]!;
    if (domainOf[node] !== NO_DOMAIN) sums[position]! += counts[countedAs[node]!]! * weight + slack;
  }
}

/** The nodes that lack the label count as one domain. */
function countDomains(scored: Int32Array, { domainOf, names, isTotal }: LabelTopology): number {
  const seen = new Uint8Array(names.length);
  const possible = names.length - Number(isTotal);
  let found = 0;
  for (let position = 0; position < scored.length && found < possible; position++) {
    const domain = domainOf[scored[position]!]!;
    found += 1 - seen[domain]!;
    seen[domain] = 1;
  }
  return found;
}

function invert(sums: Float64Array, scored: Int32Array, scores: Int32Array): Int32Array {
  let lowest = 2 ** 30 - 1;
  let highest = 0;
  for (let position = 0; position < scored.length; position++) {
    const rounded = (sums[position]! + 0.5) | 0;
    scores[scored[position]!] = rounded;
    if (rounded < lowest) lowest = rounded;
    if (rounded > highest) highest = rounded;
  }
  for (let position = 0; position < scored.length; position++) {
    const node = scored[position]!;
    scores[node] = highest === 0 ? MAX_SCORE : (MAX_SCORE * (highest + lowest - scores[node]!)) / highest;
  }
  return scores;
}
