/** The forms that a rule's scores take, and their sum. Every score is a whole number from 0 to 100. */
import type { Column } from '../cluster/column.js';
import type { NodeIndex } from '../cluster/nodes.js';
import type { LabelTopology } from '../cluster/topology.js';

export const MAX_SCORE = 100;

/** One score for all; or a column of the cluster, by node; or scores that depend on who else is in the running. */
export type Scores = number | Int32Array | RelativeScores;

export interface RelativeScores {
  /** All that `rate` reads of a node. */
  readonly traits: readonly Trait[];
  /** By position. It may be given only one node of each combination of traits. */
  rate(nodes: readonly NodeIndex[]): number[];
}

/** A node's trait is `values[node]`, or `values[via[node]]`. It is never negative, and changes only if the node is touched. */
export interface Trait {
  readonly values: Int32Array;
  readonly via?: Int32Array;
}

interface Weighted<T> {
  readonly scores: T;
  readonly weight: number;
}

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

  /** By position. */
  totals(nodes: readonly NodeIndex[]): number[] {
    const totals = nodes.map(() => this.#shared);
    for (const { scores, weight } of this.absolute) {
      for (let position = 0; position < nodes.length; position++)
        totals[position]! += weight * scores[nodes[position]!]!;
    }
    for (const { scores, weight } of this.relative) {
      const rated = scores.rate(nodes);
      for (let position = 0; position < nodes.length; position++)
        totals[position]! += weight * rated[position]!;
    }
    return totals;
  }
}

export function rangeOf(values: readonly number[]): { lowest: number; highest: number } {
  let lowest = values[0] ?? 0;
  let highest = lowest;
  for (const value of values) {
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  return { lowest, highest };
}

/** Scales values from 0 up so that the candidates' highest is the best score, or the worst. */
export function relativeToHighest({ values, nonZero }: Column, prefer: 'most' | 'fewest'): Scores {
  const oriented = (share: number): number => (prefer === 'most' ? share : MAX_SCORE - share);
  if (nonZero === 0) return oriented(0);
  return {
    traits: [{ values }],
    rate(nodes) {
      const found = nodes.map((node) => values[node]!);
      const { highest } = rangeOf(found);
      return found.map((value) => oriented(highest && Math.floor((MAX_SCORE * value) / highest)));
    },
  };
}

/** What tells nodes apart by a count for each domain: the domain, or the count where no two nodes share one. */
export function domainTrait(
  { domainOf, isPerNode }: Pick<LabelTopology, 'domainOf' | 'isPerNode'>,
  counts: Int32Array,
): Trait {
  return isPerNode ? { values: counts, via: domainOf } : { values: domainOf };
}
