/** What its queue would make of one pod, for judging that pod alone. It changes the cluster, so wrap it in a what-if. */
import type { Pod } from '../../../api/generated/types.js';
import type { KubeObject } from '../../../api/objects/objects.js';
import type { World } from '../../core/world.js';
import { queueFor } from './activity.js';
import { decide } from './decision.js';
import { withoutGates } from './gates.js';
import { kueue } from './index.js';
import { phaseOf } from './kinds.js';
import { describeWait, isBehind } from './problems.js';
import { Queue } from './queues.js';
import { unitOf } from './units.js';
import { asAdmitted } from './webhooks.js';
import { admit, createWorkload, workloadFor } from './workloads.js';

/** The pod with its flavors and without Kueue's gates, or why it would wait. `subject` is the pod or its workload. */
export function afterQueue(pod: Pod, subject: KubeObject, world: World): Pod | string {
  const { cluster } = world;
  const unit =
    kueue.isPresent!(cluster) && (unitOf(world.identified(subject), cluster) ?? unitOf(pod, cluster));
  if (!unit) return pod;
  const workload =
    workloadFor(unit, cluster) ?? (unit.podSets().length > 0 ? createWorkload(unit, world) : undefined);
  if (workload && phaseOf(workload) !== 'pending')
    return withoutGates(asAdmitted(pod, unit, workload, cluster));
  const queue = workload && queueFor(workload, cluster);
  const decision =
    queue instanceof Queue && decide(workload!, queue, { cluster, promised: [], mayPreempt: true });
  if (!decision || decision.kind === 'wait' || isBehind(workload!, queue, cluster))
    return describeWait(unit, world) ?? pod;
  return withoutGates(
    asAdmitted(pod, unit, admit(workload!, queue.name, decision.assignment.podSets, world), cluster),
  );
}
