/** All that a diagnosis may look at: a cluster's objects at a given time. */
import type { Pod } from '../api/generated/types.js';
import type { Cluster } from '../cluster/cluster.js';
import type { Placement } from './placement.js';

export interface Scene {
  readonly cluster: Cluster;
  readonly now: number;
  /** When the watch began. A dump has no such time. */
  readonly watchedSince?: number;
  /** Absent if only a part of the cluster is here, since its nodes would look emptier than they are. */
  readonly explainPlacement?: (pod: Pod) => Placement | undefined;
}
