/** The scoring strategies: what a node's fullness is worth, once the pod is on it. */
import type { Cluster } from '../../cluster/cluster.js';
import type { Fill } from '../../cluster/column.js';
import type { Demand } from '../../cluster/demand.js';

import type { ScoringStrategy } from '../profile.js';
import { MAX_SCORE } from '../scores.js';
import { gaugeOf, scoredResources } from './gauge.js';

/** A shape's scores run from 0 to 10. */
const SHAPE_SCALE = MAX_SCORE / 10;

/** By position: the weights of the resources that count on each node. Reused from call to call. */
let weightSums = new Int32Array(0);

export function utilizationScorer(
  { type, resources, shape }: ScoringStrategy,
  demand: Demand,
  cluster: Cluster,
): Fill {
  const scored = scoredResources(resources, demand);
  const gauges = scored.map(({ name }) => gaugeOf(name, demand, cluster, 'padded'));
  const prefersEmpty = type === 'LeastAllocated';
  const isShaped = type === 'RequestedToCapacityRatio';
  return (values, nodes) => {
    if (weightSums.length < nodes.length) weightSums = new Int32Array(nodes.length);
    const weights = weightSums;
    for (let position = 0; position < nodes.length; position++)
      values[nodes[position]!] = weights[position] = 0;
    for (let index = 0; index < gauges.length; index++) {
      const { needed, used, allocatable } = gauges[index]!;
      const { weight } = scored[index]!;
      for (let position = 0; position < nodes.length; position++) {
        const node = nodes[position]!;
        const total = allocatable[node]!;
        if (total === 0) continue;
        const taken = Math.min(used[node]! + needed, total);
        const percent = (((prefersEmpty ? total - taken : taken) * MAX_SCORE) / total) | 0;
        const score = isShaped ? interpolate(shape, percent) : percent;
        if (isShaped && score === 0) continue;
        values[node]! += score * weight;
        weights[position]! += weight;
      }
    }
    const rounding = isShaped ? 0.5 : 0;
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position]!;
      if (weights[position] !== 0) values[node] = (values[node]! / weights[position]! + rounding) | 0;
    }
  };
}

function interpolate(shape: ScoringStrategy['shape'], percent: number): number {
  const next = shape.findIndex(({ utilization }) => percent <= utilization);
  if (next <= 0) return shape.at(next)!.score * SHAPE_SCALE;
  const from = shape[next - 1]!;
  const to = shape[next]!;
  const rise = (to.score - from.score) * SHAPE_SCALE * (percent - from.utilization);
  return from.score * SHAPE_SCALE + Math.trunc(rise / (to.utilization - from.utilization));
}
