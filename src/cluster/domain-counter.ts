/** Pods counted in each domain of a topology. */
import type { Pod } from '../api/generated/types.js';
import { byName } from '../api/objects/objects.js';
import type { NodeIndex } from './column.js';
import { ensure, Multimap } from './multimap.js';
import type { Nodes } from './nodes.js';
import { NO_DOMAIN, type Topology } from './topology.js';
import { zeros } from './zeros.js';

export interface DomainCounts {
  /** Always 0 for `NO_DOMAIN`. */
  counts: Int32Array;
  total: number;
}

/** A set of placed pods, whose count in each domain is kept up to date and never recounted for a pod. */
export class DomainCounter {
  readonly #nodes: Nodes;
  readonly #pods = new Multimap<string, Pod>();
  readonly #views = new Map<Topology, DomainCounts>();
  #nodesSeen = 0;
  #size = 0;

  constructor(nodes: Nodes) {
    this.#nodes = nodes;
  }

  get size(): number {
    return this.#size;
  }

  count(pod: Pod, nodeName: string, sign: 1 | -1): void {
    const views = this.#currentViews();
    if (sign > 0) this.#pods.add(nodeName, pod);
    else this.#pods.delete(nodeName, pod);
    this.#size += sign;
    const node = this.#nodes.indexOf(nodeName);
    for (const [topology, view] of views) addTo(view, topology, node, sign);
  }

  /** Ask again after any change to the nodes. */
  over(topology: Topology): Readonly<DomainCounts> {
    return ensure(this.#currentViews(), topology, () => {
      const view = { counts: zeros(topology.names.length), total: 0 };
      for (const name of this.#pods.keys()) {
        addTo(view, topology, this.#nodes.indexOf(name), this.#pods.get(name).size);
      }
      return view;
    });
  }

  /** The first pod by name in each domain, to be named in an explanation. */
  examples({ domainOf }: Topology): Map<number, Pod> {
    const examples = new Map<number, Pod>();
    for (const name of this.#pods.keys()) {
      const node = this.#nodes.indexOf(name);
      if (node === undefined) continue;
      for (const pod of this.#pods.get(name)) {
        const known = examples.get(domainOf[node]!);
        if (!known || byName(pod, known) < 0) examples.set(domainOf[node]!, pod);
      }
    }
    return examples;
  }

  #currentViews(): Map<Topology, DomainCounts> {
    if (this.#views.size > 0 && this.#nodesSeen !== this.#nodes.version) this.#followNodes();
    this.#nodesSeen = this.#nodes.version;
    return this.#views;
  }

  /** A node that has none of these pods moves no count, though it may bring a new domain. */
  #followNodes(): void {
    const changes = this.#nodes.changesSince(this.#nodesSeen);
    const isUnmoved = changes?.every(({ name }) => this.#pods.get(name).size === 0);
    for (const [topology, view] of this.#views) {
      if (!isUnmoved || !this.#nodes.refresh(topology)) this.#views.delete(topology);
      else if (view.counts.length < topology.names.length) view.counts = lengthened(view.counts, topology);
    }
  }
}

function lengthened(counts: Int32Array, { names }: Topology): Int32Array {
  const longer = new Int32Array(names.length + (names.length >> 3));
  longer.set(counts);
  return longer;
}

function addTo(view: DomainCounts, { domainOf }: Topology, node: NodeIndex | undefined, delta: number): void {
  const domain = node === undefined ? NO_DOMAIN : domainOf[node]!;
  if (domain === NO_DOMAIN) return;
  view.counts[domain]! += delta;
  view.total += delta;
}
