/** The data that a drain or a loss puts out of reach. */
import type { PersistentVolume } from '../../api/generated/types.js';
import { byName, refTo } from '../../api/objects.js';
import { listed } from '../../api/words.js';
import { areaOfVolume, formatArea, isEverywhere, nodesIn } from '../../cluster/areas.js';
import type { Cluster } from '../../cluster/cluster.js';
import { keyOf } from '../../cluster/memo.js';
import { ensure } from '../../cluster/multimap.js';
import { boundVolume } from '../../cluster/storage.js';
import { isInZones, placeOf, zonesOf } from '../../scheduler/rules/volumes/sites.js';
import { isNodeReady } from '../nodes.js';
import type { Casualty } from '../plan.js';

/** The bound claims that these nodes reach and no other usable node does. Ask while the nodes still exist. */
export function strandedVolumes(nodeNames: readonly string[], cluster: Cluster): Casualty[] {
  const leaving = new Set(nodeNames);
  const byPlace = new Map<string, string[]>();
  return cluster
    .list('PersistentVolumeClaim')
    .sort(byName)
    .flatMap((claim): Casualty | [] => {
      const volume = boundVolume(claim, cluster);
      if (!volume || isEverywhere(placeOf(volume))) return [];
      const key = keyOf(volume.spec.nodeAffinity) + keyOf(zonesOf(volume));
      const last = ensure(byPlace, key, () => lastToReach(volume, leaving, cluster));
      if (last.length === 0) return [];
      const these = last.length === 1 ? 'is the last node that reaches' : 'are the last nodes that reach';
      const message = `${listed(last)} ${these} the volume of claim ${claim.metadata.name}, ${formatArea(placeOf(volume))}`;
      return { object: refTo(claim), message };
    });
}

function lastToReach(volume: PersistentVolume, leaving: ReadonlySet<string>, { nodes }: Cluster): string[] {
  const reaching = nodesIn(areaOfVolume(volume), nodes)
    .map((node) => nodes.at(node))
    .filter((node) => isInZones(zonesOf(volume), node));
  const hasOther = reaching.some(
    (node) => !leaving.has(node.metadata.name) && !node.spec.unschedulable && isNodeReady(node),
  );
  return hasOther
    ? []
    : reaching
        .map(({ metadata }) => metadata.name)
        .filter((name) => leaving.has(name))
        .sort();
}
