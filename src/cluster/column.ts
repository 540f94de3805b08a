/** Facts about nodes, as arrays of numbers. */
import { zeros } from './zeros.js';

/** A node keeps its index for as long as it exists. */
export type NodeIndex = number;

/** The nodes that a column is for. */
interface Rows {
  readonly all: Int32Array;
  readonly count: number;
  readonly slots: number;
  has(node: NodeIndex): boolean;
}

/** A whole number for each node, and 0 at an index that no node has. */
export interface Column {
  readonly values: Int32Array;
  /** How many nodes have a value other than 0. A filter that passes all of them needs no pass. */
  nonZero: number;
  /** How many nodes there are. */
  size: number;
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

export function newColumn({ all, slots }: Rows, fill: Fill): Column {
  const values = zeros(slots);
  fill(values, all);
  return { values, nonZero: countNonZero(values, all), size: all.length };
}

export function fillColumn(nodes: Rows, compute: (node: NodeIndex) => number): Column {
  return newColumn(nodes, nodeByNode(compute));
}

const ONE_NODE = new Int32Array(1);

/** Brings a column up to date with nodes that came, went or changed. */
export function refill(column: Column, nodes: Rows, changed: readonly NodeIndex[], fill: Fill): void {
  const { values } = column;
  for (const node of changed) {
    const wasNonZero = values[node] !== 0;
    ONE_NODE[0] = node;
    if (nodes.has(node)) fill(values, ONE_NODE);
    else values[node] = 0;
    column.nonZero += Number(values[node] !== 0) - Number(wasNonZero);
  }
  column.size = nodes.count;
}

function countNonZero(values: Int32Array, nodes: Int32Array): number {
  let count = 0;
  for (let position = 0; position < nodes.length; position++) if (values[nodes[position]!] !== 0) count++;
  return count;
}
