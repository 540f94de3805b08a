/** The described workloads that a simulation has touched. Any other is left as its real operator made it. */
import { byName, groupKindOf, type KubeObject } from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { firstDifference } from '../../../api/schema/equal.js';
import { semanticallyEqual } from '../../../api/schema/model.js';
import { ANY } from '../../../api/schema/shape.js';
import type { Change, Cluster } from '../../../cluster/cluster.js';
import {
  operatedAbove,
  operatedKindOf,
  operatedPodSetsOf,
  type PodSets,
  readPodSets,
} from '../../../cluster/operated.js';
import {
  type DescribedKind,
  type DescribedPodSet,
  isDescribed,
} from '../../../workloads/operated/described.js';
import { type Listing, Unplanned } from '../../../workloads/operated/kind.js';
import type { Observer, World } from '../../core/world.js';
import type { SetChange } from './runners.js';

/** Undefined unless it is of a described kind, and no other operated workload stands above it. */
export function describedKindOf(object: KubeObject, cluster: Cluster): DescribedKind | undefined {
  const kind = operatedKindOf(object, cluster);
  return isDescribed(kind) && operatedAbove(object, cluster)?.metadata.uid === object.metadata.uid
    ? kind
    : undefined;
}

export function describedPodSetsOf(workload: KubeObject, cluster: Cluster): PodSets<DescribedPodSet> {
  return operatedPodSetsOf(workload, cluster) as PodSets<DescribedPodSet>;
}

export class Touched implements Observer {
  readonly handlers = {};
  readonly #cluster: Cluster;
  /** By uid: the sets that the operator last acted on. Empty if it has yet to. */
  readonly #acted = new Map<string | undefined, readonly DescribedPodSet[]>();

  constructor({ cluster }: World) {
    this.#cluster = cluster;
  }

  has({ metadata }: KubeObject): boolean {
    return this.#acted.has(metadata.uid);
  }

  /** For a change to a workload itself. */
  workload({ before, after }: Change): KubeObject[] {
    const kind = after && describedKindOf(after, this.#cluster);
    if (!kind) return [];
    this.#touch(after, () => (before ? readPodSets(before, kind, this.#cluster) : []));
    return [after];
  }

  /** For a change to an object that workloads may be built from. */
  users({ before, after }: Change): KubeObject[] {
    const cluster = this.#cluster;
    const used = groupKindOf((after ?? before)!);
    const earlier: Listing = {
      listAny: (type) => [
        ...cluster.listAny(type).filter((each) => each !== after),
        ...(before && groupKindOf(type) === used ? [before] : []),
      ],
    };
    const kinds = [...cluster.kinds.values()]
      .filter(isDescribed)
      .filter(({ uses }) => uses.some((type) => groupKindOf(type) === used));
    return kinds.flatMap((kind) =>
      cluster
        .listAny(kind)
        .sort(byName)
        .filter((workload) => {
          if (!describedKindOf(workload, cluster)) return false;
          const [was, is] = [readPodSets(workload, kind, earlier), describedPodSetsOf(workload, cluster)];
          if (is instanceof Unplanned || !(was instanceof Unplanned || differ(was, is))) return false;
          this.#touch(workload, () => was);
          return true;
        }),
    );
  }

  /** The sets that the operator last acted on, which these now take the place of. */
  exchange({ metadata: { uid } }: KubeObject, sets: readonly DescribedPodSet[]): readonly DescribedPodSet[] {
    const earlier = this.#acted.get(uid) ?? [];
    this.#acted.set(uid, sets);
    return earlier;
  }

  #touch(workload: KubeObject, earlier: () => PodSets<DescribedPodSet>): void {
    if (this.has(workload)) return;
    const sets = earlier();
    this.#acted.set(workload.metadata.uid, sets instanceof Unplanned ? [] : sets);
  }
}

function needsRestart(was: DescribedPodSet, is: DescribedPodSet): boolean {
  const [old, next] = [was, is].map(({ template, ignores }) =>
    ignores.reduce((rest, path) => withField(rest, path, undefined), template),
  );
  return (
    !semanticallyEqual('PodTemplateSpec', old, next) ||
    firstDifference(was.restartsOn, is.restartsOn, ANY) !== undefined ||
    (was.workers !== undefined && is.workers !== undefined && needsRestart(was.workers, is.workers))
  );
}

function differ(was: readonly DescribedPodSet[], is: readonly DescribedPodSet[]): boolean {
  return (
    was.length !== is.length ||
    changesBetween(was, is, false).some((each) => each.restarts || each.was.count !== each.is.count)
  );
}

/** For the sets that both have. */
export function changesBetween(
  earlier: readonly DescribedPodSet[],
  sets: readonly DescribedPodSet[],
  isTogether: boolean,
): SetChange[] {
  const changes = sets.flatMap((is) => {
    const was = earlier.find(({ name }) => name === is.name);
    return was ? { was, is, restarts: was !== is && needsRestart(was, is) } : [];
  });
  const restartsAll = isTogether && changes.some(({ is, restarts }) => restarts && is.update !== 'None');
  return restartsAll ? changes.map((change) => ({ ...change, restarts: true })) : changes;
}
