/** A whole number for each node. */
import type { NodeIndex, Nodes } from './nodes.js';

export interface Column {
  readonly values: Int32Array;
  /** How many nodes have a value other than 0. A filter that passes all of them needs no pass. */
  nonZero: number;
  /** How many nodes there are. */
  readonly size: number;
}

export function fillColumn(nodes: Nodes, compute: (node: NodeIndex) => number): Column {
  const { all } = nodes;
  const values = new Int32Array(nodes.slots);
  let nonZero = 0;
  for (let position = 0; position < all.length; position++) {
    const node = all[position]!;
    if ((values[node] = compute(node)) !== 0) nonZero++;
  }
  return { values, nonZero, size: all.length };
}

export function setValue(column: Column, node: NodeIndex, value: number): void {
  column.nonZero += Number(value !== 0) - Number(column.values[node] !== 0);
  column.values[node] = value;
}
