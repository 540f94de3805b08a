/** What kube-scheduler does about claims for a pod that fits nowhere, before it turns to preemption. */
import type { Pod, ResourceClaim } from '../api/generated/types.js';
import type { Cluster } from '../cluster/cluster.js';
import { claimsOf, leftOverClaim } from './rules/devices/claims.js';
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

  const idle = claimsOf(pod, cluster)
    .claims.map(({ claim }) => claim)
    .filter((claim) => isIdle(claim, pod));
  if (idle.length === 0) return undefined;
  const inTheWay = new Set(
    scheduler
      .explain(pod)
      .nodes.map(({ reasons: [first] }) => first?.kind === 'device-claim-elsewhere' && first.claim.name),
  );
  const claim = idle.find(({ metadata }) => inTheWay.has(metadata.name));
  return claim && { action: 'release', claim };
}

/** A driver's own allocation is not the scheduler's to undo. */
function isIdle({ status: { allocation, reservedFor = [] } = {} }: ResourceClaim, pod: Pod): boolean {
  return (
    !!allocation?.nodeSelector &&
    !allocation.controller &&
    reservedFor.every(({ uid }) => uid === pod.metadata.uid)
  );
}
