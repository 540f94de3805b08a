import { demandOf } from '../../cluster/demand.js';
import { idOf } from '../../cluster/memo.js';
import type { NodeIndex } from '../../cluster/nodes.js';
import type { Rule } from '../rule.js';
import { MAX_SCORE } from '../scores.js';
import { type Gauge, gaugeOf, scoredResources } from './gauge.js';

/** Prefers the nodes whose resources would be equally full. */
export const balance: Rule = {
  name: 'NodeResourcesBalancedAllocation',
  weight: 1,
  holdsUntil: [],
  prepare(pod, cluster, { balancedResources }) {
    const demand = demandOf(pod);
    // A pod that asks for nothing changes no balance, so all such pods would pile onto one node.
    if (!balancedResources.some(({ name }) => demand.requests.has(name))) return undefined;
    const scored = scoredResources(balancedResources, demand);
    const gauges = scored.map(({ name }) => gaugeOf(name, demand, cluster, 'requested'));
    const key = `balance ${idOf(demand)} ${idOf(balancedResources)}`;
    const scorer = balanceScorer(gauges);
    return { score: () => cluster.usage.column(key, scorer).values };
  },
};

function balanceScorer(gauges: readonly Gauge[]): (node: NodeIndex) => number {
  const shares = gauges.map(() => 0.5);
  return (node) => {
    let count = 0;
    for (let index = 0; index < gauges.length; index++) {
      const { needed, used, allocatable } = gauges[index]!;
      if (allocatable[node] !== 0) shares[count++] = Math.min((used[node]! + needed) / allocatable[node]!, 1);
    }
    // For two shares the short form is kube-scheduler's, and differs from the general one in the last bit.
    const deviation =
      count === 2 ? Math.abs((shares[0]! - shares[1]!) / 2) : standardDeviation(shares.slice(0, count));
    return ((1 - deviation) * MAX_SCORE) | 0;
  };
}

function standardDeviation(values: readonly number[]): number {
  if (values.length < 2) return 0;
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) * (value - mean), 0) / values.length);
}
