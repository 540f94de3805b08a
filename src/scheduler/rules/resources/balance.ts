/** The rule on balanced use of resources: kube-scheduler's NodeResourcesBalancedAllocation. */
import { type Fill, nodeByNode } from '../../../cluster/column.js';
import { demandOf } from '../../../cluster/demand.js';
import { idOf } from '../../../cluster/memo.js';
import type { Rule } from '../../rule.js';
import { MAX_SCORE } from '../../scores.js';
import { type ResourceUsage, resourceUsageOf, scoredResources } from './usage.js';

/** Prefers the nodes whose resources would be equally full. */
export const balance: Rule = {
  name: 'NodeResourcesBalancedAllocation',
  weight: 1,
  holdsUntil: [],
  reasons: {},
  prepare(pod, cluster, { balancedResources }) {
    const demand = demandOf(pod);
    // A pod that asks for nothing changes no balance, so all such pods would pile onto one node.
    const isBestEffort = !balancedResources.some(({ name }) => demand.requests.has(name));
    if (isBestEffort && cluster.release.has('BalanceSkipsBestEffort')) return undefined;
    const scored = scoredResources(balancedResources, demand);
    const usages = scored.map(({ name }) => resourceUsageOf(name, demand, cluster, 'requested'));
    const isChange = cluster.release.has('BalanceScoresChange');
    const key = `balance ${isChange} ${idOf(demand)} ${idOf(balancedResources)}`;
    const scorer =
      usages.length === 2 ? pairScorer(usages[0]!, usages[1]!, isChange) : generalScorer(usages, isChange);
    return { score: () => cluster.usage.resourceColumn(key, scorer).values };
  },
};

/** Nearly always cpu and memory. */
function pairScorer(first: ResourceUsage, second: ResourceUsage, isChange: boolean): Fill {
  return (values, nodes) => {
    writePairScores(values, nodes, first, second);
    if (isChange) writePairChanges(values, nodes, first, second);
  };
}

function writePairScores(
  values: Int32Array,
  nodes: Int32Array,
  first: ResourceUsage,
  second: ResourceUsage,
): void {
  const { needed: neededA, used: usedA, allocatable: totalA } = first;
  const { needed: neededB, used: usedB, allocatable: totalB } = second;
  for (let position = 0; position < nodes.length; position++) {
    const node = nodes[position]!;
    values[node] = pairScore(usedA[node]! + neededA, totalA[node]!, usedB[node]! + neededB, totalB[node]!);
  }
}

/** A loop of its own, since V8 would not inline two scores into one. */
function writePairChanges(
  values: Int32Array,
  nodes: Int32Array,
  first: ResourceUsage,
  second: ResourceUsage,
): void {
  const { used: usedA, allocatable: totalA } = first;
  const { used: usedB, allocatable: totalB } = second;
  for (let position = 0; position < nodes.length; position++) {
    const node = nodes[position]!;
    values[node] = changeScore(
      pairScore(usedA[node]!, totalA[node]!, usedB[node]!, totalB[node]!),
      values[node]!,
    );
  }
}

function pairScore(usedA: number, totalA: number, usedB: number, totalB: number): number {
  if (totalA === 0 || totalB === 0) return MAX_SCORE;
  return scoreOf(pairDeviation(Math.min(usedA / totalA, 1), Math.min(usedB / totalB, 1)));
}

function generalScorer(usages: readonly ResourceUsage[], isChange: boolean): Fill {
  const scoreWith = (pods: 0 | 1, node: number): number => {
    const shares = usages
      .filter(({ allocatable }) => allocatable[node] !== 0)
      .map(({ needed, used, allocatable }) =>
        Math.min((used[node]! + pods * needed) / allocatable[node]!, 1),
      );
    return scoreOf(shares.length === 2 ? pairDeviation(shares[0]!, shares[1]!) : standardDeviation(shares));
  };
  return nodeByNode((node) =>
    isChange ? changeScore(scoreWith(0, node), scoreWith(1, node)) : scoreWith(1, node),
  );
}

/** 75 for a pod that leaves the balance as it is. */
function changeScore(before: number, after: number): number {
  return MAX_SCORE / 2 + (((MAX_SCORE / 2 + after - before) / 2) | 0);
}

function scoreOf(deviation: number): number {
  return ((1 - deviation) * MAX_SCORE) | 0;
}

/** kube-scheduler's short form, which differs from the general one in the last bit. */
function pairDeviation(a: number, b: number): number {
  return Math.abs((a - b) / 2);
}

function standardDeviation(values: readonly number[]): number {
  if (values.length < 2) return 0;
  const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
  return Math.sqrt(values.reduce((sum, value) => sum + (value - mean) * (value - mean), 0) / values.length);
}
