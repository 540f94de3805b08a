/** The forms that a rule's scores take, and their sum. Every score is a whole number from 0 to 100. */
import type { Column } from '../cluster/column.js';
import type { NodeIndex } from '../cluster/nodes.js';
import type { LabelTopology } from '../cluster/topology.js';
import type { Candidates } from './candidates.js';

export const MAX_SCORE = 100;

/** One score for all; or a column of the cluster, by node; or scores that depend on who else is in the running. */
export type Scores = number | Int32Array | RelativeScores;

export interface RelativeScores {
  /** All that `measure` reads of a node. It may be given only one node of each combination of traits. */
  readonly traits: readonly Trait[];
  /** `UNMEASURED` leaves a node out of the range, with a score of 0. */
  measure(node: NodeIndex): number;
  /** A measure's score, given the range of the candidates' measures. */
  rate(measure: number, lowest: number, highest: number): number;
}

export const UNMEASURED = Number.NaN;

/** A node's trait is `values[node]`, or `values[via[node]]`. It is never negative, and changes only if the node is touched. */
export interface Trait {
  readonly values: Int32Array;
  readonly via?: Int32Array;
}

interface Weighted<T> {
  readonly scores: T;
  readonly weight: number;
}

/** By position, and reused from pod to pod. */
let totals = new Int32Array(0);
let measures = new Float64Array(0);

export class Scorecard {
  readonly absolute: Weighted<Int32Array>[] = [];
  readonly relative: Weighted<RelativeScores>[] = [];
  /** Those of all the relative scores. */
  readonly traits: Trait[] = [];
  #shared = 0;

  add(scores: Scores, weight: number): void {
    if (typeof scores === 'number') this.#shared += weight * scores;
    else if (scores instanceof Int32Array) this.absolute.push({ scores, weight });
    else {
      this.relative.push({ scores, weight });
      this.traits.push(...scores.traits);
    }
  }

  /** By position. The next call overwrites it. */
  totals(candidates: Candidates): Int32Array {
    const { nodes, count } = candidates;
    if (totals.length < count)
      [totals, measures] = [new Int32Array(nodes.length), new Float64Array(nodes.length)];
    totals.fill(this.#shared, 0, count);
    for (const { scores, weight } of this.absolute) {
      for (let position = 0; position < count; position++)
        totals[position]! += weight * scores[nodes[position]!]!;
    }
    for (const { scores, weight } of this.relative) addRelative(scores, weight, candidates);
    return totals;
  }
}

function addRelative(scores: RelativeScores, weight: number, { nodes, count }: Candidates): void {
  let lowest = Infinity;
  let highest = -Infinity;
  for (let position = 0; position < count; position++) {
    const measure = (measures[position] = scores.measure(nodes[position]!));
    if (measure < lowest) lowest = measure;
    if (measure > highest) highest = measure;
  }
  for (let position = 0; position < count; position++) {
    const measure = measures[position]!;
    if (!Number.isNaN(measure)) totals[position]! += weight * scores.rate(measure, lowest, highest);
  }
}

/** Scales values from 0 up so that the candidates' highest is the best score, or the worst. */
export function relativeToHighest({ values, nonZero }: Column, prefer: 'most' | 'fewest'): Scores {
  const oriented = (share: number): number => (prefer === 'most' ? share : MAX_SCORE - share);
  if (nonZero === 0) return oriented(0);
  return {
    traits: [{ values }],
    measure: (node) => values[node]!,
    rate: (value, _, highest) => oriented(highest && Math.floor((MAX_SCORE * value) / highest)),
  };
}

/** What tells nodes apart by a count for each domain: the domain, or the count where no two nodes share one. */
export function domainTrait(
  { domainOf, isPerNode }: Pick<LabelTopology, 'domainOf' | 'isPerNode'>,
  counts: Int32Array,
): Trait {
  return isPerNode ? { values: counts, via: domainOf } : { values: domainOf };
}
