/** ClusterQueues in their trees of cohorts, and how much each may use of its own quota and of the others'. */
import { byName, groupKindOf, type KubeObject } from '../../../api/objects/objects.js';
import { amountOf } from '../../../api/objects/resources.js';
import type { Cluster, EventHandlers, Index } from '../../../cluster/cluster.js';
import { ensure } from '../../../cluster/multimap.js';
import {
  CLUSTER_QUEUE,
  COHORT,
  LOCAL_QUEUE,
  localSpecOf,
  type QueueSpec,
  queueSpecOf,
  specOf,
} from './kinds.js';
import { type FlavorResource, Reservations } from './reservations.js';

interface Quota {
  readonly nominal: number;
  readonly mayBorrow: number;
  readonly mayLend: number;
}

const NO_QUOTA: Quota = { nominal: 0, mayBorrow: Infinity, mayLend: Infinity };

/** A ClusterQueue, or a cohort. */
export class Queue {
  readonly name: string;
  readonly spec: QueueSpec;
  readonly members: Queue[] = [];
  cohort: Queue | undefined;
  /** Its parent is a cohort under it, and is left out. */
  closesCircle = false;
  readonly #quotas = new Map<FlavorResource, Quota>();
  /** Undefined for a cohort, which admits nothing itself. */
  readonly #reservations: Reservations | undefined;

  constructor(name: string, spec: QueueSpec, reservations?: Reservations) {
    this.name = name;
    this.spec = spec;
    this.#reservations = reservations;
    for (const flavor of (spec.resourceGroups ?? []).flatMap(({ flavors }) => flavors)) {
      for (const { name: resource, nominalQuota, borrowingLimit, lendingLimit } of flavor.resources) {
        const amount = (quantity: string | undefined): number =>
          quantity === undefined ? Infinity : amountOf(resource, quantity);
        this.#quotas.set(`${flavor.name} ${resource}`, {
          nominal: amount(nominalQuota),
          mayBorrow: amount(borrowingLimit),
          mayLend: amount(lendingLimit),
        });
      }
    }
  }

  /** Itself, and the cohorts above it. */
  get lineage(): Queue[] {
    return [this, ...(this.cohort?.lineage ?? [])];
  }

  get root(): Queue {
    return this.cohort?.root ?? this;
  }

  /** The levels of members under it. */
  get height(): number {
    return this.members.reduce((most, { height }) => Math.max(most, height + 1), 0);
  }

  get isStrict(): boolean {
    return this.spec.queueingStrategy === 'StrictFIFO';
  }

  /** The ClusterQueues at or under it. */
  get clusterQueues(): Queue[] {
    return this.#reservations ? [this] : this.members.flatMap((member) => member.clusterQueues);
  }

  /** Its own quota, with what its members lend. */
  quota(key: FlavorResource): number {
    return this.members.reduce(
      (sum, member) => sum + member.quota(key) - member.#kept(key),
      this.#own(key).nominal,
    );
  }

  /** For a cohort, what its members use beyond the part that they don't lend. */
  used(key: FlavorResource): number {
    return (
      this.#reservations?.used(this.name, key) ??
      this.members.reduce((sum, member) => sum + Math.max(member.used(key) - member.#kept(key), 0), 0)
    );
  }

  borrows(key: FlavorResource, more = 0): boolean {
    return this.used(key) + more > this.quota(key);
  }

  /** The nearest of its lineage whose own quota has room for this much more, or else the root. */
  lenderOf(key: FlavorResource, more: number): Queue {
    if (!this.cohort || !this.borrows(key, more)) return this;
    return this.cohort.lenderOf(key, more - this.#keptIdle(key));
  }

  /** With what it may borrow. Negative after a quota was lowered. */
  free(key: FlavorResource): number {
    const own = this.quota(key) - this.used(key);
    if (!this.cohort) return own;
    return Math.min(this.#keptIdle(key) + this.cohort.free(key), own + this.#own(key).mayBorrow);
  }

  /** The same if nothing ran. */
  most(key: FlavorResource): number {
    if (!this.cohort) return this.quota(key);
    return Math.min(this.#kept(key) + this.cohort.most(key), this.ceiling(key));
  }

  /** Its quota with its borrowing limit. */
  ceiling(key: FlavorResource): number {
    return this.quota(key) + this.#own(key).mayBorrow;
  }

  #own(key: FlavorResource): Quota {
    return this.#quotas.get(key) ?? NO_QUOTA;
  }

  #kept(key: FlavorResource): number {
    return Math.max(this.quota(key) - this.#own(key).mayLend, 0);
  }

  #keptIdle(key: FlavorResource): number {
    return Math.max(this.#kept(key) - this.used(key), 0);
  }
}

export class Queues implements Index {
  readonly handlers: EventHandlers = Object.fromEntries(
    [CLUSTER_QUEUE, COHORT].map((type) => [groupKindOf(type), () => (this.#byName = undefined)]),
  );
  readonly #cluster: Cluster;
  #byName: ReadonlyMap<string, Queue> | undefined;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  named(name: string | undefined): Queue | undefined {
    return (this.#byName ??= this.#build()).get(name ?? '');
  }

  /** The ClusterQueue behind the LocalQueue that a Workload names. */
  of(workload: KubeObject): Queue | undefined {
    const local = localQueueOf(workload, this.#cluster);
    return local && this.named(localSpecOf(local).clusterQueue);
  }

  /** For each LocalQueue behind which it stands, the Workloads that wait there. */
  pendingIn(queue: Queue): ReadonlySet<KubeObject>[] {
    const { pendingByLocalQueue: pending } = this.#cluster.index(Reservations);
    return [...pending.keys()].map((key) => pending.get(key)).filter(([first]) => this.of(first!) === queue);
  }

  #build(): Map<string, Queue> {
    const cluster = this.#cluster;
    const cohorts = new Map<string, Queue>();
    const join = (member: Queue, name: string | undefined): Queue => {
      const cohort = name ? ensure(cohorts, name, () => cohortNamed(name)) : undefined;
      member.cohort = cohort;
      cohort?.members.push(member);
      return member;
    };
    // A cohort needs no object.
    const entered = new Set<string>();
    const cohortNamed = (name: string): Queue => {
      const object = cluster.find({ ...COHORT, name });
      const spec = object ? queueSpecOf(object) : {};
      const { parentName = '' } = spec;
      const cohort = new Queue(name, spec);
      cohort.closesCircle = entered.add(name).has(parentName) && !cohorts.has(parentName);
      return join(cohort, cohort.closesCircle ? undefined : parentName);
    };
    for (const { metadata } of cluster.listAny(COHORT).sort(byName))
      ensure(cohorts, metadata.name, () => cohortNamed(metadata.name));
    return new Map(
      cluster
        .listAny(CLUSTER_QUEUE)
        .sort(byName)
        .map((object) => {
          const [{ name }, spec] = [object.metadata, queueSpecOf(object)];
          return [
            name,
            join(new Queue(name, spec, cluster.index(Reservations)), spec.cohortName ?? spec.cohort),
          ];
        }),
    );
  }
}

export function localQueueOf(workload: KubeObject, cluster: Cluster): KubeObject | undefined {
  return cluster.find({
    ...LOCAL_QUEUE,
    namespace: workload.metadata.namespace,
    name: specOf(workload).queueName ?? '',
  });
}
