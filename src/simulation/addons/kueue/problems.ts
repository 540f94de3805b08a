/** Why a workload waits in its queue: which quota is short, who holds it, and who is ahead. */
import type { Pod } from '../../../api/generated/types.js';
import {
  byName,
  displayName,
  groupKindOf,
  keyOfRef,
  type KubeObject,
  labelOf,
  type ObjectRef,
} from '../../../api/objects/objects.js';
import { isActive, isPending, namesOf } from '../../../api/objects/pods.js';
import { formatAmount } from '../../../api/objects/resources.js';
import { counted, listed } from '../../../api/words.js';
import type { Cluster, EventHandlers, Index } from '../../../cluster/cluster.js';
import { ensure, groupBy } from '../../../cluster/multimap.js';
import { partitionPoint } from '../../../cluster/sorted.js';
import { podOwnersOf } from '../../../cluster/workloads.js';
import { isWorkload } from '../../../workloads/index.js';
import type { Problem, QueueObstacle, QueueWait } from '../../core/problem.js';
import type { World } from '../../core/world.js';
import { hasFinished } from './controllers.js';
import { queueFor } from './activity.js';
import { decide } from './decision.js';
import type { Lack } from './flavors.js';
import { ADMISSION_GATE, CONFIGURATION, conditionHeld, hasGate, KUEUE, phaseOf, WORKLOAD } from './kinds.js';
import { Queue, Queues } from './queues.js';
import { byTurn, type FlavorResource, quotaHeldBy, Reservations } from './reservations.js';
import { QueueScheduler } from './scheduler.js';
import { totalCountOf, type Unit, unitOf } from './units.js';
import { subjectOf, workloadFor } from './workloads.js';

/** A queue may hold thousands, each of which would name all the others. */
const MOST_NAMED = 10;

interface Holder {
  readonly subject: ObjectRef;
  amount: number;
}

/** What the Workloads of one queue all ask about. */
class Standings implements Index {
  readonly handlers: EventHandlers = Object.fromEntries(
    [...CONFIGURATION, WORKLOAD].map((type) => [groupKindOf(type), () => this.#clear()]),
  );
  readonly #cluster: Cluster;
  readonly #lines = new Map<Queue, KubeObject[]>();
  readonly #holders = new Map<string, Holder[]>();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** In their order. */
  waitingIn(queue: Queue): readonly KubeObject[] {
    const cluster = this.#cluster;
    return ensure(this.#lines, queue, () =>
      [...cluster.index(Reservations).pending]
        .filter((each) => cluster.index(Queues).of(each) === queue)
        .sort(byTurn),
    );
  }

  /** In the queue's whole cohort, the largest first. */
  holdersOf(queue: Queue, key: FlavorResource): readonly Holder[] {
    const cluster = this.#cluster;
    return ensure(this.#holders, `${queue.name} ${key}`, () => {
      const holders = new Map<string, Holder>();
      const admitted = queue.root.clusterQueues.flatMap(({ name }) => [
        ...cluster.index(Reservations).holders.get(name),
      ]);
      for (const workload of admitted.filter((each) => quotaHeldBy(each).has(key)).sort(byName)) {
        const subject = subjectOf(workload, cluster);
        ensure(holders, keyOfRef(subject), () => ({ subject, amount: 0 })).amount +=
          quotaHeldBy(workload).get(key)!;
      }
      return [...holders.values()].sort((a, b) => b.amount - a.amount);
    });
  }

  #clear(): void {
    if (this.#lines.size + this.#holders.size === 0) return;
    this.#lines.clear();
    this.#holders.clear();
  }
}

export function queueProblemsOf(subject: KubeObject, pods: readonly Pod[], world: World): Problem[] {
  const { cluster } = world;
  const waiting = pods.filter(isPending).sort(byName);
  const gated = waiting.filter((pod) => hasGate(pod, ADMISSION_GATE));
  const jobs = new Set([subject, ...(isWorkload(subject) ? podOwnersOf(subject, cluster) : [])]);
  const units = [
    ...[...jobs].flatMap((job) => {
      const unit = unitOf(job, cluster);
      return unit?.isJob && !hasFinished(unit.owner, cluster) ? { unit, pods: [] } : [];
    }),
    // The pods of one template wait alike.
    ...groupBy(gated, ({ metadata }) => metadata.generateName ?? '')
      .slice(0, 1)
      .flatMap(([first]) => {
        const unit = unitOf(first, cluster);
        return unit ? { unit, pods: namesOf(gated) } : [];
      }),
  ];
  const waits = units.flatMap(({ unit, pods: names }) => {
    const wait = waitOf(unit, world);
    return wait ? { ...wait, pods: names, message: describe(wait, names, unit, cluster) } : [];
  });
  const stuck = waiting.find(
    (pod) => isActive(pod) && !pod.spec.schedulingGates?.length && world.scheduler.profileOf(pod),
  );
  const queue = stuck && unitOf(stuck, cluster)?.queueName;
  const message = `queue ${queue} grants its quota, but the nodes have no room`;
  return [...waits, ...(queue ? [{ kind: 'quota-without-room' as const, queue, message }] : [])];
}

export function describeWait(unit: Unit, world: World): string | undefined {
  const wait = waitOf(unit, world);
  return wait && describe(wait, [], unit, world.cluster);
}

export function isBehind(workload: KubeObject, queue: Queue, cluster: Cluster): boolean {
  return queue.isStrict && cluster.index(Standings).waitingIn(queue)[0] !== workload;
}

type Wait = Omit<QueueWait, 'pods'>;

function waitOf(unit: Unit, world: World): Wait | undefined {
  const { cluster } = world;
  const workload = workloadFor(unit, cluster);
  const alone = (obstacle: QueueObstacle): Wait => ({
    kind: 'queued',
    queue: unit.queueName,
    obstacles: [obstacle],
    position: 1,
    ahead: [],
  });
  if (!workload) {
    const obstacle = whyNoWorkload(unit);
    return obstacle && alone(obstacle);
  }
  if (phaseOf(workload) !== 'pending') return undefined;
  const queue = queueFor(workload, cluster);
  if (!(queue instanceof Queue)) return alone(queue);

  const line = cluster.index(Standings).waitingIn(queue);
  const place = partitionPoint(line, (each) => byTurn(each, workload) < 0);
  const ahead = line.slice(0, Math.min(place, MOST_NAMED)).map((each) => subjectOf(each, cluster));
  const decision = decide(workload, queue, {
    ...world.observer(QueueScheduler).circumstancesOf(workload),
    mayPreempt: false,
  });
  const obstacles: QueueObstacle[] =
    decision.kind === 'wait' ? decision.lacks.map((lack) => obstacleOf(lack, queue, cluster)) : [];
  if (queue.isStrict && ahead[0])
    obstacles.push({
      kind: 'behind',
      message: `ClusterQueue ${queue.name} is StrictFIFO, and ${displayName(ahead[0])} is stuck at its head`,
    });
  if (obstacles.length === 0)
    obstacles.push({ kind: 'inactive', message: "Kueue hasn't admitted it, although its quota is free" });
  return {
    kind: 'queued',
    queue: unit.queueName,
    clusterQueue: queue.name,
    obstacles,
    position: place + 1,
    ahead,
  };
}

function whyNoWorkload(unit: Unit): QueueObstacle | undefined {
  if (unit.podSets().length > 0)
    return {
      kind: 'inactive',
      message: `there is no WorkloadPriorityClass ${labelOf(unit.owner, `${KUEUE}/priority-class`)}`,
    };
  return unit.isNamed
    ? {
        kind: 'incomplete-group',
        message: `its group ${unit.name} has fewer than the ${totalCountOf(unit.owner)} pods that it announces`,
      }
    : undefined;
}

function obstacleOf(lack: Lack, queue: Queue, cluster: Cluster): QueueObstacle {
  if ('message' in lack) return lack;
  const amount = (value: number): string => formatAmount(lack.resource, value);
  const need = `needs ${amount(lack.needed)} ${lack.resource}`;
  if (lack.kind === 'resource-not-covered')
    return { ...lack, message: `${need}, for which ClusterQueue ${queue.name} has no quota` };
  const key: FlavorResource = `${lack.flavor} ${lack.resource}`;
  const [free, most] = [Math.max(queue.free(key), 0), queue.most(key)];
  const holders = cluster.index(Standings).holdersOf(queue, key);
  const borrowing = most > queue.quota(key) ? ' with what it may borrow' : '';
  const held = holders
    .slice(0, 2)
    .map(({ subject, amount: share }) => `${displayName(subject)} holds ${amount(share)}`);
  const rest =
    holders.length > 2 ? [`${counted(holders.length - 2, 'other holds', 'others hold')} more`] : [];
  const has =
    lack.needed > most
      ? `never has more than ${amount(most)}${borrowing}`
      : `has ${amount(free)} of ${amount(most)} free${borrowing}, ${amount(lack.needed - free)} too few (${listed([...held, ...rest])})`;
  const message = `${need} of flavor ${lack.flavor}, and ClusterQueue ${queue.name} ${has}`;
  return {
    ...lack,
    free,
    most,
    holders: holders.slice(0, MOST_NAMED).map(({ subject }) => subject),
    message,
  };
}

function describe(
  { queue, obstacles, position, ahead }: Wait,
  pods: readonly string[],
  unit: Unit,
  cluster: Cluster,
): string {
  const workload = workloadFor(unit, cluster);
  const evicted = workload && conditionHeld(workload, 'Evicted');
  const who =
    pods.length > 0
      ? counted(pods.length, 'pod waits', 'pods wait')
      : evicted && !evicted.reason
        ? `it is ${evicted.message}, and waits`
        : 'it waits';
  const behind = ahead[0]
    ? `, behind ${displayName(ahead[0])}${position > 2 ? ` and ${position - 2} more` : ''}`
    : '';
  return `${who} in queue ${queue}${behind}: ${obstacles.map(({ message }) => message).join('; ')}`;
}
