/** The engine's second opinion on a pod that the cluster's scheduler refused. */
import type { Pod } from '../api/generated/types.js';
import { controllerOf } from '../api/objects.js';
import { isTerminating } from '../api/pods.js';
import { counted } from '../api/words.js';
import type { Cluster } from '../cluster/cluster.js';
import { causesOf, nameNodes, plainVoice } from '../scheduler/causes.js';
import { Scheduler } from '../scheduler/scheduler.js';
import { whatANewNodeWouldDo } from './new-node.js';

export interface Placement {
  /** By the cluster's own objects: it has a place, will have one once terminating pods are gone, or has none. */
  readonly outlook: 'fits' | 'soon' | 'refused';
  readonly explanation: string;
  readonly suggestions: readonly string[];
}

/** Nothing for the pod of a scheduler whose rules Berth doesn't know. */
export function explainPlacement(pod: Pod, cluster: Cluster): Placement | undefined {
  const scheduler = new Scheduler(cluster);
  if (!scheduler.profileOf(pod)) return undefined;
  const explanation = scheduler.explain(pod);
  if (!explanation.refusal) {
    const fitting = explanation.nodes.filter(({ fits }) => fits).map(({ name }) => name);
    return {
      outlook: 'fits',
      explanation: `Yet by the cluster's objects it fits on ${counted(fitting.length, 'node')} (${nameNodes(fitting, cluster)}).`,
      suggestions: [
        'If this lasts, suspect the scheduler: it may have a stale cache, or plugins that Berth does not know.',
      ],
    };
  }
  if (fitsOnceTerminatingPodsGo(pod, cluster, scheduler)) {
    return { outlook: 'soon', explanation: 'It will fit once terminating pods are gone.', suggestions: [] };
  }
  const causes = causesOf(explanation, cluster, plainVoice(pod.metadata.namespace)).map(
    ({ nodes, where, messages }) => {
      const subject =
        nodes.length === 1
          ? `Node ${where}`
          : nodes.length > 1
            ? `${nodes.length} nodes (${where})`
            : 'The pod';
      return `${subject}: ${messages.join('; ')}.`;
    },
  );
  // A DaemonSet's pod is meant for one node, and a pod that is refused as a whole is refused by any.
  const isUpToNodes = controllerOf(pod)?.kind !== 'DaemonSet' && explanation.reasons.length === 0;
  const prospect = isUpToNodes ? [whatANewNodeWouldDo(pod, cluster, scheduler)] : [];
  return { outlook: 'refused', explanation: [...causes, ...prospect].join(' '), suggestions: [] };
}

function fitsOnceTerminatingPodsGo(pod: Pod, cluster: Cluster, scheduler: Scheduler): boolean {
  const leaving = cluster.list('Pod').filter(isTerminating);
  if (leaving.length === 0) return false;
  return cluster.whatIf(() => {
    for (const each of leaving) cluster.remove(each);
    return scheduler.feasibleNodes(pod).length > 0;
  });
}
