/** Kueue's scheduler. In each cycle it takes the head of every ClusterQueue, and admits it, makes room for it or passes it over. */
import TinyQueue from 'tinyqueue';
import { displayName, groupKindOf, type KubeObject } from '../../../api/objects/objects.js';
import type { Change, EventHandlers } from '../../../cluster/cluster.js';
import { ensure } from '../../../cluster/multimap.js';
import type { Observer, World } from '../../core/world.js';
import { queueFor } from './activity.js';
import { type Circumstances, decide, type Decision } from './decision.js';
import { CONFIGURATION, KUEUE, phaseOf, WORKLOAD_KIND } from './kinds.js';
import { Queue, Queues } from './queues.js';
import { byTurn, Reservations } from './reservations.js';
import type { Slot } from './topology.js';
import { admit, evict, subjectOf } from './workloads.js';

const TOPOLOGY_KIND = `Topology.${KUEUE}` as const;

export class QueueScheduler implements Observer {
  readonly handlers: EventHandlers;
  /** By the uid of a Workload: the room that its pods have yet to take. */
  readonly slots = new Map<string | undefined, Slot[]>();
  readonly #world: World;
  /** The Workloads that have not been tried since anything changed that could help them. */
  readonly #untried = new Map<Queue, TinyQueue<KubeObject>>();
  /** Each preempts once, so that two can't take turns for ever. */
  readonly #preemptors = new Set<string | undefined>();
  #arrivals: KubeObject[] = [];
  #cycle: KubeObject[] = [];
  #isStale = false;

  constructor(world: World) {
    this.#world = world;
    const retry = (): boolean => (this.#isStale = true);
    const retryForRoom = (): boolean => world.cluster.hasObjectsOf(TOPOLOGY_KIND) && retry();
    this.handlers = {
      ...Object.fromEntries(CONFIGURATION.map((type) => [groupKindOf(type), retry])),
      [WORKLOAD_KIND]: (change: Change) => this.#notice(change),
      Namespace: retry,
      Node: retryForRoom,
      Pod: ({ before, after }) => !after && before?.spec.nodeName && retryForRoom(),
    };
  }

  circumstancesOf({ metadata }: KubeObject): Circumstances {
    const { cluster, options } = this.#world;
    const mayPreempt = !options.withoutPreemption && !this.#preemptors.has(metadata.uid);
    return { cluster, mayPreempt, promised: [...this.slots.values()].flat() };
  }

  /** Acts for one Workload, so that its pods take their room before the next is judged. False if none can go on. */
  scheduleNext(): boolean {
    for (let workload = this.#next(); workload; workload = this.#next()) {
      const decision = this.#decide(workload);
      if (decision?.kind === 'admit') {
        if (decision.slots.length > 0) this.slots.set(workload.metadata.uid, [...decision.slots]);
        admit(workload, decision.queue.name, decision.assignment.podSets, this.#world);
        return true;
      }
      const queue = this.#world.cluster.index(Queues).of(workload);
      // The room that is being made must not go to the next in line.
      if (queue && decision && (queue.isStrict || decision.kind === 'preempt')) this.#untried.delete(queue);
      if (decision?.kind === 'preempt') return this.#preempt(workload, decision.victims);
    }
    return false;
  }

  #decide(workload: KubeObject): Decision | undefined {
    const { cluster } = this.#world;
    const queue = cluster.current(workload) === workload && queueFor(workload, cluster);
    return queue instanceof Queue ? decide(workload, queue, this.circumstancesOf(workload)) : undefined;
  }

  #preempt(workload: KubeObject, victims: readonly KubeObject[]): true {
    const world = this.#world;
    this.#preemptors.add(workload.metadata.uid);
    const why = `preempted for ${displayName(subjectOf(workload, world.cluster))}`;
    for (const victim of victims) evict(victim, why, world);
    return true;
  }

  #next(): KubeObject | undefined {
    if (this.#cycle.length === 0) this.#cycle = this.#heads();
    return this.#cycle.pop();
  }

  /** The last goes first: those that borrow from the nearest, and then by their turn. */
  #heads(): KubeObject[] {
    if (this.#isStale || this.#arrivals.length > 0) this.#takeIn();
    const heads = [...this.#untried.values()].flatMap((waiting) => waiting.pop() ?? []);
    const distances = new Map(
      heads.map((head) => {
        const decision =
          heads.length > 1 && this.#world.cluster.index(Queues).of(head)?.cohort && this.#decide(head);
        return [head, decision && decision.kind !== 'wait' ? decision.assignment.distance : 0];
      }),
    );
    return heads.sort((a, b) => distances.get(b)! - distances.get(a)! || byTurn(b, a));
  }

  #takeIn(): void {
    const { cluster } = this.#world;
    const [queues, { pending }] = [cluster.index(Queues), cluster.index(Reservations)];
    // Under strict order a newcomer must wait behind those that were passed over before.
    const isAnew = this.#isStale || this.#arrivals.some((each) => queues.of(each)?.isStrict);
    if (isAnew) this.#untried.clear();
    for (const workload of isAnew ? pending : this.#arrivals) {
      const queue = queues.of(workload);
      if (queue) ensure(this.#untried, queue, () => new TinyQueue<KubeObject>([], byTurn)).push(workload);
    }
    [this.#arrivals, this.#isStale] = [[], false];
  }

  #notice({ before, after }: Change): void {
    const [was, is] = [before && phaseOf(before), after && phaseOf(after)];
    if (is === 'pending') this.#arrivals.push(after!);
    if (is !== 'admitted') this.slots.delete((after ?? before)!.metadata.uid);
    if (was !== undefined && is !== 'admitted' && is !== 'evicted') this.#isStale = true;
  }
}
