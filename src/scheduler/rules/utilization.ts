/** The scoring strategies: what a node's fullness is worth, once the pod is on it. */
import type { Cluster } from '../../cluster/cluster.js';
import type { Demand } from '../../cluster/demand.js';
import type { NodeIndex } from '../../cluster/nodes.js';
import type { ScoringStrategy } from '../profile.js';
import { MAX_SCORE } from '../scores.js';
import { gaugeOf, scoredResources } from './gauge.js';

/** A shape's scores run from 0 to 10. */
const SHAPE_SCALE = MAX_SCORE / 10;

export function utilizationScorer(
  { type, resources, shape }: ScoringStrategy,
  demand: Demand,
  cluster: Cluster,
): (node: NodeIndex) => number {
  const scored = scoredResources(resources, demand);
  const gauges = scored.map(({ name }) => gaugeOf(name, demand, cluster, 'padded'));
  const prefersEmpty = type === 'LeastAllocated';
  const isShaped = type === 'RequestedToCapacityRatio';
  return (node) => {
    let sum = 0;
    let weights = 0;
    for (let index = 0; index < gauges.length; index++) {
      const { needed, used, allocatable } = gauges[index]!;
      const total = allocatable[node]!;
      if (total === 0) continue;
      const taken = Math.min(used[node]! + needed, total);
      const percent = Math.floor(((prefersEmpty ? total - taken : taken) * MAX_SCORE) / total);
      const score = isShaped ? interpolate(shape, percent) : percent;
      if (isShaped && score === 0) continue;
      sum += score * scored[index]!.weight;
      weights += scored[index]!.weight;
    }
    if (weights === 0) return 0;
    return isShaped ? Math.round(sum / weights) : Math.floor(sum / weights);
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
