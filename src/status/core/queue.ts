/** Why Kueue holds a job or a pod back, in its own words. */
import { conditionOf } from '../../api/objects/conditions.js';
import type { KubeObject } from '../../api/objects/objects.js';
import { phaseOf, statusOf } from '../../simulation/addons/kueue/kinds.js';
import { unitOf } from '../../simulation/addons/kueue/units.js';
import { workloadFor } from '../../simulation/addons/kueue/workloads.js';
import type { ClusterView } from './cluster-view.js';
import { eventsAbout, textOf, withReason } from './events.js';
import { type Finding, finding, kubectl } from './finding.js';

/** No other workload's end would help. */
const HOPELESS =
  /maximum capacity|doesn't exist|unavailable in ClusterQueue|inactive|deactivated|doesn't match/;
const PASSING = /insufficient unused quota|Pending the preemption/;

/** Undefined unless it has a Workload that waits, or Kueue has said why it makes none. */
export function diagnoseQueue(object: KubeObject, view: ClusterView): Finding | undefined {
  const unit = unitOf(object, view.cluster);
  if (!unit) return undefined;
  const workload = workloadFor(unit, view.cluster);
  if (!workload) {
    const event = withReason(eventsAbout(object, view), 'WorkloadPriorityClassNotFound');
    return (
      event && finding('stuck', 'STATUSCHECK_QUEUED', `waits in queue ${unit.queueName}: ${textOf(event)}`)
    );
  }
  const why = phaseOf(workload) === 'finished' ? undefined : whyWaiting(workload);
  if (why === undefined) return undefined;
  return finding(
    HOPELESS.test(why) && !PASSING.test(why) ? 'stuck' : 'trouble',
    'STATUSCHECK_QUEUED',
    `waits in queue ${unit.queueName}${why && `: ${why}`}`,
    '`berth plan -f` with its manifest says who holds the quota, and what would get it admitted.',
    `See its Workload: ${kubectl(workload, 'describe', 'workloads.kueue.x-k8s.io', workload.metadata.name)}`,
  );
}

/** Empty if Kueue has yet to say. */
function whyWaiting(workload: KubeObject): string | undefined {
  const [reserved, admitted, evicted] = ['QuotaReserved', 'Admitted', 'Evicted'].map((type) =>
    conditionOf({ status: statusOf(workload) }, type),
  );
  if (reserved?.status !== 'True') return reserved?.message ?? '';
  if (evicted?.status === 'True') return evicted.message ?? 'it is evicted';
  return admitted?.status === 'True' ? undefined : 'it has its quota, and waits for its admission checks';
}
