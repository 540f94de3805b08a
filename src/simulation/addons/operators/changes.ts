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
import { type Listing, Unplanned, ifReadable } from '../../../workloads/operated/kind.js';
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

/** What an operator makes of a workload. */
export interface Wanted {
  readonly sets: readonly DescribedPodSet[];
  /** Its other objects. */
  readonly parts: readonly KubeObject[];
}

const NOTHING: Wanted = { sets: [], parts: [] };

/** Undefined if it can't be worked out. */
function wantedBy(
  workload: KubeObject,
  kind: DescribedKind,
  sets: PodSets<DescribedPodSet>,
  others: Listing,
): Wanted | undefined {
  return sets instanceof Unplanned
    ? undefined
    : { sets, parts: ifReadable(() => kind.creates(workload, others)) ?? [] };
}

export class Touched implements Observer {
  readonly handlers = {};
  readonly #cluster: Cluster;
  /** By uid: what the operator last acted on. Empty if it has yet to. */
  readonly #acted = new Map<string | undefined, Wanted>();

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
    const cluster = this.#cluster;
    this.#touch(after, () => before && wantedBy(before, kind, readPodSets(before, kind, cluster), cluster));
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
          const was = wantedBy(workload, kind, readPodSets(workload, kind, earlier), earlier);
          const is = wantedBy(workload, kind, describedPodSetsOf(workload, cluster), cluster);
          if (!is || (was && !differ(was, is))) return false;
          this.#touch(workload, () => was);
          return true;
        }),
    );
  }

  /** Whether these sets, of which an update replaces the pods, differ from those that the operator last acted on. */
  isUpdated({ metadata: { uid } }: KubeObject, sets: readonly DescribedPodSet[]): boolean {
    return changesBetween(this.#acted.get(uid)?.sets ?? [], sets, false).some(
      ({ was, is, restarts }) => is.update !== 'None' && (restarts || was.count !== is.count),
    );
  }

  /** What the operator last acted on, which this now takes the place of. */
  exchange({ metadata: { uid } }: KubeObject, wanted: Wanted): Wanted {
    const earlier = this.#acted.get(uid) ?? NOTHING;
    this.#acted.set(uid, wanted);
    return earlier;
  }

  #touch(workload: KubeObject, earlier: () => Wanted | undefined): void {
    if (!this.has(workload)) this.#acted.set(workload.metadata.uid, earlier() ?? NOTHING);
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

function differ(was: Wanted, is: Wanted): boolean {
  return (
    was.sets.length !== is.sets.length ||
    changesBetween(was.sets, is.sets, false).some(
      (each) => each.restarts || each.was.count !== each.is.count,
    ) ||
    firstDifference(was.parts, is.parts, ANY) !== undefined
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
