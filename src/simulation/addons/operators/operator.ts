/** Runs a described workload as its operator would: starts its sets in their order, scales them and updates them. */
import type { Pod } from '../../../api/generated/types.js';
import {
  controllerOf,
  displayName,
  groupKindOf,
  type KubeObject,
  refTo,
} from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { isActive, isReady, podCondition } from '../../../api/objects/pods.js';
import { isFromServer } from '../../../api/schema/stored.js';
import { listed } from '../../../api/words.js';
import { covers } from '../../../cluster/coverage.js';
import { dependentsUnder, podSetFor, podsUnder } from '../../../cluster/operated.js';
import { desiredPods, podsOfWorkload, runnersUnder } from '../../../cluster/workloads.js';
import { isWorkload } from '../../../workloads/index.js';
import type { DescribedKind, DescribedPodSet } from '../../../workloads/operated/described.js';
import { Unplanned } from '../../../workloads/operated/kind.js';
import { hasEnded, isSuspended } from '../../../workloads/operated/state.js';
import { succeed } from '../../controllers/index.js';
import type { Denial } from '../../core/denial.js';
import { NEW_PODS, WorkloadHistories } from '../../core/history.js';
import type { World } from '../../core/world.js';
import { Place } from '../../validation/place.js';
import { checkResources } from '../../validation/resources.js';
import { changesBetween, describedKindOf, describedPodSetsOf, Touched } from './changes.js';
import { dismiss, LostPods } from './lost-pods.js';
import { keepParts } from './other-parts.js';
import { replacePods, scalePods } from './own-pods.js';
import { createPart, failWorkload, invalidity } from './parts.js';
import { holdBackBlueGreen, runnerFor, type SetChange, templateOfRunner, updateRunners } from './runners.js';
import { switchOver } from './switchover.js';

export function operate(workload: KubeObject, world: World): void {
  const { cluster } = world;
  const kind = describedKindOf(workload, cluster);
  const sets = kind && describedPodSetsOf(workload, cluster);
  if (!kind || !sets || sets instanceof Unplanned) return;
  const operator = new Operator(workload, kind, sets, world);
  if (kind.description.switchover) switchOver(workload, kind.description.switchover, world);
  if (operator.failsForEviction() || !world.observer(Touched).has(workload)) return;
  if (hasEnded(workload, kind) && world.observer(Touched).isUpdated(workload, sets)) operator.startOver();
  else if (isSuspended(workload, kind) || hasEnded(workload, kind)) operator.stop();
  else if (!operator.isOutOfSight()) operator.run();
}

class Operator {
  readonly #workload: KubeObject;
  readonly #kind: DescribedKind;
  readonly #sets: readonly DescribedPodSet[];
  readonly #world: World;

  constructor(workload: KubeObject, kind: DescribedKind, sets: readonly DescribedPodSet[], world: World) {
    this.#workload = workload;
    this.#kind = kind;
    this.#sets = sets;
    this.#world = world;
  }

  failsForEviction(): boolean {
    const [workload, world] = [this.#workload, this.#world];
    if (hasEnded(workload, this.#kind)) return false;
    const fatal = world
      .observer(LostPods)
      .of(workload)
      .find(
        ({ pod }) => podCondition(pod, 'DisruptionTarget') && podSetFor(pod, this.#sets)?.failsOnEviction,
      );
    if (fatal)
      failWorkload(workload, `it loses pod ${fatal.pod.metadata.name}, and doesn't try again`, world);
    return fatal !== undefined;
  }

  stop(): void {
    const world = this.#world;
    for (const runner of runnersUnder(this.#workload, world.cluster)) world.delete(runner);
    for (const pod of podsUnder(this.#workload, world.cluster).filter(isActive)) dismiss(pod, world);
  }

  /** For one that had ended. Without its status it comes up again, as if it were new. */
  startOver(): void {
    const [workload, world] = [this.#workload, this.#world];
    for (const pod of podsUnder(workload, world.cluster)) dismiss(pod, world);
    world.observer(Touched).exchange(workload, { sets: this.#sets, parts: [] });
    world.update(withField(workload, ['status'], undefined));
  }

  /** Its pods may hang from objects that were not read, and must not be made a second time. */
  isOutOfSight(): boolean {
    const [workload, { cluster, notes }] = [this.#workload, this.#world];
    const unread = this.#kind.via.map(groupKindOf).filter((kind) => !covers(cluster.coverage, kind));
    if (unread.length === 0 || !isFromServer(workload) || dependentsUnder(workload, cluster).length > 0)
      return false;
    const object = refTo(workload);
    notes.doubt({
      kind: 'unseen-kind',
      object,
      message: `the pods of ${displayName(object)} hang from objects that were not read`,
      settle: `Read the cluster with its ${listed(unread)}`,
    });
    return true;
  }

  run(): void {
    const [workload, world, sets] = [this.#workload, this.#world, this.#sets];
    const parts = this.#kind.creates(workload, world.cluster);
    const earlier = world.observer(Touched).exchange(workload, { sets, parts });
    if (earlier.sets !== sets) this.#takeIn(earlier.sets);
    keepParts(earlier.parts, parts, workload, world);
    const isWhole = sets.every(
      (set, index) => set.isWorkers || (this.#mayStart(set, sets.slice(0, index)) && this.#start(set)),
    );
    for (const set of sets.filter(({ update }) => update === 'BlueGreen'))
      for (const runner of this.#runnersOf(set)) holdBackBlueGreen(runner, world);
    const pods = podsUnder(workload, world.cluster).flatMap((pod) => {
      const set = isActive(pod) && podSetFor(pod, sets);
      return set ? [[pod, set] as const] : [];
    });
    replacePods(pods, isWhole && world.observer(LostPods).of(workload).length === 0, world);
  }

  #takeIn(earlier: readonly DescribedPodSet[]): void {
    const [workload, world] = [this.#workload, this.#world];
    for (const gone of earlier.filter(({ name }) => !this.#sets.some((set) => set.name === name))) {
      for (const runner of this.#runnersOf(gone, earlier)) world.delete(runner);
      for (const pod of this.#podsOf(gone, earlier).filter(isActive)) dismiss(pod, world);
    }
    const changes = changesBetween(earlier, this.#sets, this.#kind.description.updatesTogether ?? false);
    this.#noteUpdate(changes.filter(({ is, restarts }) => restarts && is.strategy));
    for (const change of changes.filter(({ is }) => !is.isWorkers)) {
      const { was, is, restarts } = change;
      const runners = this.#runnersOf(is);
      const { outdated } = world.observer(LostPods);
      if (runners.length > 0) updateRunners(runners, change, workload, world);
      else if (restarts) {
        for (const { metadata } of this.#podsOf(is))
          outdated.set(metadata.uid, {
            was: outdated.get(metadata.uid)?.was ?? was.template,
            is: is.template,
          });
      }
    }
  }

  #noteUpdate(changes: readonly SetChange[]): void {
    if (changes.length === 0) return;
    const active = podsUnder(this.#workload, this.#world.cluster).filter(isActive);
    const kept = active.filter((pod) => !changes.some(({ is }) => podSetFor(pod, this.#sets) === is)).length;
    const pace = changes.reduce(
      (sum, { is: { strategy } }) =>
        sum + (strategy?.type === 'RollingUpdate' ? strategy.surge + strategy.unavailable : Infinity),
      0,
    );
    this.#world.observer(WorkloadHistories).updateTo(this.#workload, { revision: NEW_PODS, pace, kept });
  }

  /** No container ever ends in a plan, so a set that another waits for is let finish once it runs. */
  #mayStart(set: DescribedPodSet, before: readonly DescribedPodSet[]): boolean {
    if (!set.startsAfter || this.#runnersOf(set).length + this.#podsOf(set).length > 0) return true;
    if (!before.every((each) => this.#isReady(each))) return false;
    if (set.startsAfter === 'Complete') for (const each of before) this.#finish(each);
    return true;
  }

  #isReady(set: DescribedPodSet): boolean {
    const [runners, pods] = [this.#runnersOf(set).filter(isWorkload), this.#podsOf(set)];
    const ready = pods.filter((pod) => isActive(pod) && isReady(pod)).length;
    return runners.length > 0
      ? ready >= runners.reduce((sum, runner) => sum + desiredPods(runner, this.#world.cluster), 0)
      : ready + pods.filter(({ status }) => status?.phase === 'Succeeded').length >= set.count;
  }

  #finish(set: DescribedPodSet): void {
    const world = this.#world;
    for (const runner of this.#runnersOf(set)) {
      const pods = podsOfWorkload(runner, world.cluster).filter(isActive);
      if (pods.length > 0) succeed(runner, pods, world);
    }
    succeed(this.#workload, this.#podsOf(set).filter(isActive), world);
  }

  /** False if something is refused. */
  #start(set: DescribedPodSet): boolean {
    const [workload, world] = [this.#workload, this.#world];
    if (this.#runnersOf(set).length > 0) return true;
    const fault = faultIn(set) ?? (set.workers && faultIn(set.workers));
    const pods = this.#podsOf(set);
    const isOwn = (pod: Pod): boolean => controllerOf(pod)?.uid === workload.metadata.uid;
    if ((set.runsAs !== 'Pods' || set.workers) && !pods.some(isOwn))
      return createPart(runnerFor(set, workload), world, fault);
    if (fault) return !world.deny('Pod', fault);
    const coming = world
      .observer(LostPods)
      .of(workload)
      .filter(({ pod }) => podSetFor(pod, this.#sets) === set).length;
    return scalePods(set, { pods, coming }, workload, world);
  }

  #runnersOf(set: DescribedPodSet, among = this.#sets): KubeObject[] {
    return runnersUnder(this.#workload, this.#world.cluster).filter(
      (runner) => podSetFor(templateOfRunner(runner) ?? {}, among) === set,
    );
  }

  #podsOf(set: DescribedPodSet, among = this.#sets): Pod[] {
    return podsUnder(this.#workload, this.#world.cluster).filter((pod) => podSetFor(pod, among) === set);
  }
}

/** The operator adds images and volumes of its own, so only the amounts can be checked. */
function faultIn({ template: { spec } }: DescribedPodSet): Denial | undefined {
  return invalidity((refuse) =>
    new Place(refuse, ['spec']).each('containers', spec.containers, ({ resources = {} }, place) =>
      checkResources(resources, place.at('resources')),
    ),
  );
}
