/**
 * Kubernetes' limit on a selector's work, which it checks twice: by an estimate when the object is stored,
 * and by a meter while it runs. Both count a little less here, so that Berth refuses nothing that Kubernetes accepts.
 */
import type { ASTNode } from '@marcbachmann/cel-js';
import { fail } from './library.js';
import { asBinding, asLoop, childrenOf, isDomainMap } from './tree.js';

export const COST_LIMIT = 1_000_000;
export const OVER_COST_LIMIT = 'operation cancelled: actual cost limit exceeded';
/** A device has at most this many attributes and capacities. */
const DEVICE_ENTRIES = 32;
/** Testing and updating a loop's result. */
const LOOP_STEP = 2;

type Sizes = ReadonlyMap<string, number>;

function lengthOf(node: ASTNode, bound: Sizes): number {
  if (node.op === 'list' || node.op === 'map') return node.args.length;
  if (node.op === 'id') return bound.get(node.args) ?? 1;
  if (node.op === '+') return lengthOf(node.args[0], bound) + lengthOf(node.args[1], bound);
  return isDomainMap(node) || (node.op === '[]' && isDomainMap(node.args[0])) ? DEVICE_ENTRIES : 1;
}

function ownCost({ op }: ASTNode): number {
  return op === 'value' || op === '&&' || op === '||' || op === '?:' ? 0 : 1;
}

/** The cost if every loop runs to its end. */
export function estimateCost(node: ASTNode, bound: Sizes = new Map()): number {
  const total = (nodes: readonly ASTNode[]): number =>
    nodes.reduce((sum, child) => sum + estimateCost(child, bound), 0);
  const loop = asLoop(node);
  if (loop) return total([loop.range]) + lengthOf(loop.range, bound) * (LOOP_STEP + total(loop.bodies));
  const binding = asBinding(node);
  if (binding) {
    const { name, value, body } = binding;
    return total([value]) + estimateCost(body, new Map(bound).set(name, lengthOf(value, bound)));
  }
  if (node.op !== '?:') return ownCost(node) + total(childrenOf(node));
  const [test, yes, no] = node.args;
  return total([test]) + Math.max(total([yes]), total([no]));
}

/** What one turn of a loop is charged. Loops inside it pay for their own turns. */
export function turnCost(body: ASTNode): number {
  const flat = (node: ASTNode): number => {
    const loop = asLoop(node);
    return loop
      ? flat(loop.range)
      : childrenOf(node).reduce((sum, child) => sum + flat(child), ownCost(node));
  };
  return LOOP_STEP + flat(body);
}

/** One meter serves every selector, since an evaluation is synchronous and never starts another. */
let spent = 0;

export function resetMeter(): void {
  spent = 0;
}

/** `||` and `exists` swallow errors, so the caller of an evaluation asks again at its end. */
export function isOverspent(): boolean {
  return spent > COST_LIMIT;
}

export function spend(cost: number): void {
  spent += cost;
  if (isOverspent()) fail(OVER_COST_LIMIT);
}

export function spendOnText(length: number): void {
  spend(length / 10);
}
