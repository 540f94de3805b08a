/** What kube-scheduler does about claims for a pod that fits nowhere, before it turns to preemption. */
import type { Pod, ResourceClaim } from '../api/generated/types.js';
import type { Cluster } from '../cluster/cluster.js';
import { claimToRelease, leftOverClaim } from './rules/devices/claims.js';
import type { Scheduler } from './scheduler.js';

/** Once this is done, the pod is worth another try. */
export interface StaleClaim {
  readonly action: 'release' | 'delete';
  readonly claim: ResourceClaim;
}

/** A claim from a failed attempt, or one that keeps the pod from a node although no other pod uses it. */
export function staleClaimOf(pod: Pod, cluster: Cluster, scheduler: Scheduler): StaleClaim | undefined {
  if (!scheduler.profileOf(pod)) return undefined;
  const leftOver = leftOverClaim(pod, cluster);
  if (leftOver) return { action: 'delete', claim: leftOver };

  const claim = claimToRelease(pod, cluster);
  if (!claim) return undefined;
  const isInTheWay = scheduler
    .explain(pod)
    .nodes.some(({ reasons }) => reasons[0]?.kind === 'device-claim-elsewhere');
  return isInTheWay ? { action: 'release', claim } : undefined;
}
