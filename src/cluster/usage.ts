/** Which pods are on each node, and what they have taken. */
import QuickLRU from 'quick-lru';
import type { Node, Pod } from '../api/generated/types.js';
import { occupiedNode, priorityOf } from '../api/objects/pods.js';
import { ChangeLog } from './change-log.js';
import { type Column, type Fill, newColumn, nodeByNode, refill } from './column.js';
import { type Demand, demandOf } from './demand.js';
import { EmptyNodes } from './empty-nodes.js';
import type { Change, EventHandlers, Index } from './events.js';
import { addCount, ensure } from './multimap.js';
import type { NodeIndex, Nodes } from './nodes.js';

const COLUMN_LIMIT = 512;
/** A loop of arithmetic gets through this many nodes in the time of a call for one. */
const NODES_PER_CALL = 4;
const NO_PODS: ReadonlyMap<Pod, Demand> = new Map();

export class Usage implements Index {
  readonly handlers: EventHandlers = {
    Node: (change) => this.#updateNode(change),
    Pod: (change) => this.#updatePod(change),
  };
  readonly #nodes: Nodes;
  /** By name, since a pod can outlast its node, or be seen before it. */
  readonly #residents = new Map<string, Map<Pod, Demand>>();
  readonly #priorities = new Map<number, number>();
  readonly #requested = new Map<string, Float64Array>();
  readonly #nonZero = new Map<string, Float64Array>();
  readonly #columns = new QuickLRU<string, { column: Column; seen: number }>({ maxSize: COLUMN_LIMIT });
  readonly #touched = new ChangeLog<NodeIndex>();
  readonly #lastTouch: number[] = [];
  #nodesSeen: number;
  #empty?: { readonly nodes: EmptyNodes; readonly seen: number };

  constructor({ nodes }: { readonly nodes: Nodes }) {
    this.#nodes = nodes;
    this.#nodesSeen = nodes.version;
  }

  podsOn(node: NodeIndex): ReadonlyMap<Pod, Demand> {
    return this.podsOnNamed(this.#nodes.name(node));
  }

  podsOnNamed(nodeName: string): ReadonlyMap<Pod, Demand> {
    return this.#residents.get(nodeName) ?? NO_PODS;
  }

  hasPodBelow(priority: number): boolean {
    for (const other of this.#priorities.keys()) if (other < priority) return true;
    return false;
  }

  requested(resource: string): Float64Array {
    return this.#amounts(this.#requested, resource);
  }

  /** The sum of `Demand.nonZero`. */
  nonZero(resource: string): Float64Array {
    return this.#amounts(this.#nonZero, resource);
  }

  get touches(): number {
    return this.#touched.version;
  }

  /** The nodes touched since `touches` had that value. Undefined if it would be quicker to go over all. */
  touchedSince(seen: number): NodeIndex[] | undefined {
    return this.#touched.since(seen, this.#nodes.count);
  }

  /** Changes whenever a pod comes to the node or leaves it, or the node itself changes. */
  versionOf(node: NodeIndex): number {
    return this.#lastTouch[node] ?? 0;
  }

  /** Marks a node's values in every usage column as stale. Other indexes call it when a node's devices or volumes change. */
  touch(node: NodeIndex): void {
    this.#touched.add(node);
    this.#lastTouch[node] = this.touches;
  }

  /**
   * A number for each node that depends on the node and on what is on it.
   * Asking again under the same key computes only the nodes touched since.
   */
  column(key: string, compute: (node: NodeIndex) => number): Column {
    return this.#column(key, nodeByNode(compute), 1, (fill) => newColumn(this.#nodes, fill));
  }

  /** The same, for arithmetic that every new template needs on every node. It may read only amounts of resources. */
  resourceColumn(key: string, fill: Fill): Column {
    return this.#column(key, fill, NODES_PER_CALL, this.#newResourceColumn);
  }

  /** `catchUpCost` is that of one touched node, in nodes of a new column. */
  #column(key: string, fill: Fill, catchUpCost: number, build: (fill: Fill) => Column): Column {
    const nodes = this.#nodes;
    const cached = ensure(this.#columns, key, () => ({ column: build(fill), seen: this.touches }));
    const touched =
      cached.column.values.length === nodes.slots &&
      this.#touched.since(cached.seen, nodes.count / catchUpCost);
    if (touched) refill(cached.column, nodes, touched, fill);
    else cached.column = build(fill);
    cached.seen = this.touches;
    return cached.column;
  }

  readonly #newResourceColumn = (fill: Fill): Column => {
    const nodes = this.#nodes;
    if (this.#residents.size > nodes.count / 2) return newColumn(nodes, fill);
    if (this.#empty?.seen !== this.touches)
      this.#empty = { nodes: new EmptyNodes(nodes, this.requested('pods')), seen: this.touches };
    return this.#empty.nodes.column(fill);
  };

  #amounts(columns: Map<string, Float64Array>, resource: string): Float64Array {
    const amounts = columns.get(resource);
    if (amounts && amounts.length >= this.#nodes.slots) return amounts;
    const grown = new Float64Array(2 * this.#nodes.slots);
    if (amounts) grown.set(amounts);
    columns.set(resource, grown);
    return grown;
  }

  #updateNode({ before, after }: Change<Node>): void {
    for (const { node } of this.#nodes.changesSince(this.#nodesSeen)!) this.touch(node);
    this.#nodesSeen = this.#nodes.version;
    if (before || !after) return;
    const node = this.#nodes.indexOf(after.metadata.name)!;
    // The index may have been another node's.
    for (const amounts of [...this.#requested.values(), ...this.#nonZero.values()])
      amounts.fill(0, node, node + 1);
    for (const demand of this.podsOn(node).values()) this.#count(node, demand, 1);
  }

  #updatePod({ before, after }: Change<Pod>): void {
    const from = before && occupiedNode(before);
    const to = after && occupiedNode(after);
    if (from && to === from && this.#replace(before, after!, from)) return;
    if (from) this.#leave(before, from);
    if (to) this.#arrive(after, to);
  }

  /** Most changes are to a pod's status, and move no amount. Rules that count pods still need the node touched. */
  #replace(before: Pod, after: Pod, nodeName: string): boolean {
    const residents = this.#residents.get(nodeName)!;
    const demand = demandOf(after);
    if (residents.get(before) !== demand || priorityOf(before) !== priorityOf(after)) return false;
    residents.delete(before);
    residents.set(after, demand);
    const node = this.#nodes.indexOf(nodeName);
    if (node !== undefined) this.touch(node);
    return true;
  }

  #arrive(pod: Pod, nodeName: string): void {
    const demand = demandOf(pod);
    ensure(this.#residents, nodeName, () => new Map()).set(pod, demand);
    addCount(this.#priorities, priorityOf(pod), 1);
    this.#count(this.#nodes.indexOf(nodeName), demand, 1);
  }

  #leave(pod: Pod, nodeName: string): void {
    const residents = this.#residents.get(nodeName)!;
    this.#count(this.#nodes.indexOf(nodeName), residents.get(pod)!, -1);
    addCount(this.#priorities, priorityOf(pod), -1);
    residents.delete(pod);
    if (residents.size === 0) this.#residents.delete(nodeName);
  }

  #count(node: NodeIndex | undefined, { requests, nonZero }: Demand, sign: 1 | -1): void {
    if (node === undefined) return;
    for (const [resource, amount] of requests) this.requested(resource)[node]! += sign * amount;
    for (const [resource, amount] of nonZero) this.nonZero(resource)[node]! += sign * amount;
    this.touch(node);
  }
}
