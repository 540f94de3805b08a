/** The engine's second opinion on a pod that the cluster's scheduler refused. */
import type { Pod } from '../api/generated/types.js';
import { counted } from '../api/words.js';
import type { Cluster } from '../cluster/cluster.js';
import { causesOf, nameNodes, plainVoice } from '../scheduler/causes.js';
import { Scheduler } from '../scheduler/scheduler.js';

export interface Placement {
  /** By the cluster's own objects, it has a place. */
  readonly fits: boolean;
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
      fits: true,
      explanation: `Yet by the cluster's objects it fits on ${counted(fitting.length, 'node')} (${nameNodes(fitting, cluster)}).`,
      suggestions: [
        'If this lasts, suspect the scheduler: it may have a stale cache, or plugins that Berth does not know.',
      ],
    };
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
  return { fits: false, explanation: causes.join(' '), suggestions: [] };
}
