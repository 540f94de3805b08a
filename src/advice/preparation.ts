/** The state that a question starts from, and what was found on the way there. */
import type { Cluster } from '../cluster/cluster.js';
import type { SchedulerConfig } from '../scheduler/config.js';
import type { Warning } from '../simulation/plan.js';
import { bringToRest } from '../simulation/rest.js';

/** Changes a cluster as it was read into the state that a question starts from. */
export type Preparation = (cluster: Cluster, config: SchedulerConfig | undefined) => readonly Warning[];

export interface Prepared {
  readonly cluster: Cluster;
  readonly warnings: readonly Warning[];
}

export const atRest: Preparation = (cluster, config) => bringToRest(cluster, { config });

/** Sorted, so that the order in which files or kinds were read doesn't show in the answer. */
export function warningsFromReading(messages: Iterable<string>): Warning[] {
  return [...messages].sort().map((message) => ({ kind: 'input', message }));
}
