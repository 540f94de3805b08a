/** Arithmetic on scores, rounded as kube-scheduler rounds it. */
import type { Column } from '../cluster/column.js';
import type { NodeIndex } from '../cluster/nodes.js';
import type { Candidates } from './candidates.js';

export const MAX_SCORE = 100;

/** Scales values from 0 up so that the candidates' highest is the best score, or the worst. */
export function relativeToHighest(
  { nodes, count, scratch }: Candidates,
  { values, nonZero }: Column,
  prefer: 'most' | 'fewest',
): Int32Array | number {
  let highest = 0;
  for (let position = 0; nonZero > 0 && position < count; position++) {
    highest = Math.max(highest, values[nodes[position]!]!);
  }
  const [base, sign] = prefer === 'most' ? [0, 1] : [MAX_SCORE, -1];
  if (highest === 0) return base;
  for (let position = 0; position < count; position++) {
    const node = nodes[position]!;
    scratch[node] = base + sign * (((MAX_SCORE * values[node]!) / highest) | 0);
  }
  return scratch;
}

/** The weighted sum of the rules' scores, by position among the candidates. */
export class Totals {
  #sums = new Int32Array(0);
  #shared = 0;

  reset({ count }: Candidates): void {
    if (this.#sums.length < count) this.#sums = new Int32Array(count);
    this.#sums.fill(0, 0, count);
    this.#shared = 0;
  }

  add({ nodes, count }: Candidates, scores: Int32Array | number, weight: number): void {
    if (typeof scores === 'number') {
      this.#shared += weight * scores;
      return;
    }
    const sums = this.#sums;
    for (let position = 0; position < count; position++) {
      sums[position] = (sums[position]! + Math.imul(weight, scores[nodes[position]!]!)) | 0;
    }
  }

  at(position: number): number {
    return this.#sums[position]! + this.#shared;
  }

  /** The first of the best. */
  best({ nodes, count }: Candidates): NodeIndex {
    const sums = this.#sums;
    let best = 0;
    let highest = sums[0]!;
    for (let position = 1; position < count; position++) {
      if (sums[position]! > highest) highest = sums[(best = position)]!;
    }
    return nodes[best]!;
  }

  allBest({ remaining }: Candidates): NodeIndex[] {
    const highest = this.#sums.subarray(0, remaining.length).reduce((a, b) => Math.max(a, b));
    return [...remaining].filter((_, position) => this.#sums[position] === highest);
  }
}
