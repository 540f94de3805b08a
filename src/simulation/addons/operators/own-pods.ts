/** A set whose pods the operator creates and replaces itself. */
import type { PersistentVolumeClaim, Pod } from '../../../api/generated/types.js';
import { byAge, byName, type KubeObject } from '../../../api/objects/objects.js';
import { isActive, isReady } from '../../../api/objects/pods.js';
import { groupBy } from '../../../cluster/multimap.js';
import type { DescribedPodSet } from '../../../workloads/operated/described.js';
import { createReplica } from '../../controllers/shared/replicas.js';
import { isDenial } from '../../core/denial.js';
import type { World } from '../../core/world.js';
import { dismiss, LostPods } from './lost-pods.js';
import { createPart, partOf } from './parts.js';

/** `pods` are the set's own, and `coming` counts those that are about to come back. False if one is refused. */
export function scalePods(
  set: DescribedPodSet,
  { pods, coming }: { readonly pods: readonly Pod[]; readonly coming: number },
  workload: KubeObject,
  world: World,
): boolean {
  const { outdated } = world.observer(LostPods);
  const isLeaving = ({ metadata }: Pod): boolean => set.update === 'BlueGreen' && outdated.has(metadata.uid);
  const staying = pods.filter(
    (pod) => (isActive(pod) && !isLeaving(pod)) || pod.status?.phase === 'Succeeded',
  );
  const missing = set.count - staying.length - coming;
  if (missing < 0 && !set.autoscaled) {
    const dispensable = staying
      .filter(isActive)
      .sort((a, b) => Number(isReady(a)) - Number(isReady(b)) || byAge(b, a) || byName(b, a));
    for (const pod of dispensable.slice(0, -missing)) dismiss(pod, world);
  }
  const room = set.count + surgeOf(set) - pods.filter(isActive).length - coming;
  for (let made = 0; made < Math.min(missing, room); made++)
    if (!createPod(set, workload, world)) return false;
  return true;
}

/** How many pods beyond its count a set may have, while it gives way in steps. */
function surgeOf({ update, strategy, count }: DescribedPodSet): number {
  const surge = update === 'BlueGreen' && strategy?.type === 'RollingUpdate' ? strategy.surge : count;
  return surge < count ? surge : Infinity;
}

function createPod(
  { template, objectName, claims = [] }: DescribedPodSet,
  workload: KubeObject,
  world: World,
): boolean {
  const { cluster } = world;
  const { namespace } = workload.metadata;
  const named = (identity: Partial<Pod['metadata']>, volumes: Pod['spec']['volumes'] = []): boolean =>
    !isDenial(
      createReplica(template, workload, world, (pod) => ({
        ...pod,
        metadata: { ...pod.metadata, ...identity },
        spec:
          volumes.length > 0 ? { ...pod.spec, volumes: [...volumes, ...(pod.spec.volumes ?? [])] } : pod.spec,
      })),
    );
  if (claims.length === 0) return named({ generateName: `${objectName}-` });

  // A pod with claims keeps its name, so that its successor finds them.
  const claimNameOf = ({ metadata }: PersistentVolumeClaim, pod: string): string => `${metadata.name}-${pod}`;
  const isTaken = (pod: string): boolean =>
    Boolean(
      cluster.get('Pod', namespace, pod) ??
        cluster.get('PersistentVolumeClaim', namespace, claimNameOf(claims[0]!, pod)),
    );
  let serial = 1;
  while (isTaken(`${objectName}-${serial}`)) serial++;
  const name = `${objectName}-${serial}`;
  const own = claims.map((claim) =>
    partOf<PersistentVolumeClaim>(workload, {
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: claimNameOf(claim, name) },
      spec: claim.spec,
      status: { phase: 'Pending' },
    }),
  );
  const volumes = claims.map((claim) => ({
    name: claim.metadata.name,
    persistentVolumeClaim: { claimName: claimNameOf(claim, name) },
  }));
  return own.every((claim) => createPart(claim, world)) && named({ name, generateName: undefined }, volumes);
}

/** One step of an update. `pods` are the workload's active ones, each with its set. */
export function replacePods(
  pods: readonly (readonly [Pod, DescribedPodSet])[],
  isSettled: boolean,
  world: World,
): void {
  const { outdated } = world.observer(LostPods);
  const isOld = ({ metadata }: Pod): boolean => outdated.has(metadata.uid);
  const oldUnder = (update: DescribedPodSet['update']): Pod[] =>
    pods
      .flatMap(([pod, set]) => (set.update === update && isOld(pod) ? pod : []))
      .sort((a, b) => byName(b, a));
  for (const pod of oldUnder('Recreate')) world.delete(pod);
  if (!isSettled || !pods.every(([pod]) => isOld(pod) || isReady(pod))) return;
  // A set whose surge is less than its size gives way in steps, and the others stay until the last.
  const steps = groupBy(pods, ([, { name }]) => name).flatMap((members) => {
    const [[, set]] = members;
    const old = members.flatMap(([pod]) => (isOld(pod) ? pod : [])).sort((a, b) => byName(b, a));
    const isUnderway = surgeOf(set) < set.count && members.length - old.length < set.count;
    return isUnderway ? old.slice(0, Math.max(members.length - set.count, 0)) : [];
  });
  for (const pod of steps.length > 0 ? steps : oldUnder('BlueGreen')) dismiss(pod, world);
  const rolling = oldUnder('RollingUpdate');
  const next = rolling.find((pod) => !isReady(pod)) ?? rolling[0];
  if (next) world.delete(next);
}
