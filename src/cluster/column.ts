/** A whole number for each node. */
import type { NodeIndex, Nodes } from './nodes.js';

export interface Column {
  readonly values: Int32Array;
  /** How many nodes have a value other than 0. A filter that passes all of them needs no pass. */
  nonZero: number;
  /** How many nodes there are. */
  readonly size: number;
}

/**
 * Writes the values of these nodes. One tight loop is several times faster than a call for each.
 * Give each long loop a function of its own: Node 20 compiles a function in mid-loop, and if code
 * that has yet to run follows the loop, throws the result away on every call.
 */
export type Fill = (values: Int32Array, nodes: Int32Array) => void;

export function nodeByNode(compute: (node: NodeIndex) => number): Fill {
  return (values, nodes) => {
    for (let position = 0; position < nodes.length; position++)
      values[nodes[position]!] = compute(nodes[position]!);
  };
}

export function newColumn({ all, slots }: Nodes, fill: Fill): Column {
  const values = new Int32Array(slots);
  fill(values, all);
  return { values, nonZero: countNonZero(values, all), size: all.length };
}

export function fillColumn(nodes: Nodes, compute: (node: NodeIndex) => number): Column {
  return newColumn(nodes, nodeByNode(compute));
}

const ONE_NODE = new Int32Array(1);

export function refill(column: Column, node: NodeIndex, fill: Fill): void {
  const { values } = column;
  const wasNonZero = values[node] !== 0;
  ONE_NODE[0] = node;
  fill(values, ONE_NODE);
  column.nonZero += Number(values[node] !== 0) - Number(wasNonZero);
}

function countNonZero(values: Int32Array, nodes: Int32Array): number {
  let count = 0;
  for (let position = 0; position < nodes.length; position++) if (values[nodes[position]!] !== 0) count++;
  return count;
}
