/** What can keep a workload from becoming ready, or a drain from finishing. */
import type { ObjectRef } from '../../api/objects/objects.js';
import type { Cause } from '../../scheduler/causes.js';
import type { Refusal } from '../../scheduler/refusal.js';
import type { PoolVerdict } from '../node-pools/new-nodes.js';
import type { Denial } from './denial.js';
import type { WaitingReason } from './waiting-reason.js';

export type Problem = { readonly message: string } & (
  | PendingPods
  | RefusedAtAdmission
  | UnreadyPods
  | StalledUpdate
  | BlockedEviction
  | QueueWait
  | GangWait
  /** It comes first: a queue has admitted the workload, and the problems after it are those of its pods. */
  | { readonly kind: 'quota-without-room'; readonly queue: string }
  /** It comes first: the workload waits on purpose, and the problems after it are those that it will have then. */
  | { readonly kind: 'stuck-later' }
  /** They can't finish terminating, because their node is not ready. */
  | { readonly kind: 'stuck-terminating'; readonly pods: readonly string[] }
  /** Their annotation keeps an autoscaler from draining a node that is deleted. */
  | {
      readonly kind: 'do-not-disrupt';
      readonly pods: readonly string[];
      readonly node: string;
      readonly annotation: string;
    }
  /** An admission policy forbids their eviction. */
  | { readonly kind: 'eviction-refused'; readonly pods: readonly string[]; readonly node: string }
  /** They replace evicted pods, and came back to the drained node by its name or by tolerating the cordon. */
  | { readonly kind: 'back-on-drained-node'; readonly pods: readonly string[]; readonly node: string }
);

/** Pods that are refused alike. They are in the workload's namespace, and the causes are those of the first. */
export interface PendingPods extends Refusal {
  readonly kind: 'pending';
  readonly pods: readonly string[];
  /** Set if the real pods will get other names. */
  readonly areNamesMadeUp?: true;
  readonly causes: readonly Cause[];
  /** Why no autoscaled pool launches a node for them. Left out where there is none. */
  readonly pools?: readonly PoolVerdict[];
}

export interface RefusedAtAdmission {
  readonly kind: 'refused';
  /** The kind of what couldn't be created: a pod, a claim, or the object itself. */
  readonly refusedKind: string;
  /** Set if the request that the manifest makes is refused. */
  readonly isItself?: true;
  /** How many pods are missing for it. */
  readonly missing: number;
  readonly denial: Denial;
}

export interface UnreadyPods {
  readonly kind: 'not-ready';
  readonly pods: readonly string[];
  /** Those of the first pod. */
  readonly obstacles: readonly WaitingReason[];
}

/** It comes first, and the problems after it say what the step waits for. */
export interface StalledUpdate {
  readonly kind: 'stalled';
  readonly step: number;
  /** How many the whole update would take. */
  readonly steps: number;
  readonly newReady: number;
  readonly oldReady: number;
  /** Whether the step would go ahead if the old pods were gone. */
  readonly waitsOnOldPods: boolean;
  /** Whether it waits for a pod of an old template, which its controller won't replace until that is ready. */
  readonly stuckOldPod?: string;
}

export interface BlockedEviction {
  readonly kind: 'eviction-blocked';
  readonly node: string;
  readonly pods: readonly string[];
  /** Whether these pods are ready. An unready one is protected only while its budget is unmet. */
  readonly areReady: boolean;
  /** A pod under more than one budget can't be evicted at all. */
  readonly budgets: readonly BudgetState[];
}

export interface BudgetState {
  readonly name: string;
  readonly expectedPods: number;
  readonly currentHealthy: number;
  readonly desiredHealthy: number;
}

/** Kueue holds the workload back, or some of its pods. */
export interface QueueWait {
  readonly kind: 'queued';
  /** The LocalQueue that it names, and the ClusterQueue behind that. */
  readonly queue: string;
  readonly clusterQueue?: string;
  /** Those that wait behind a scheduling gate. A suspended workload has none. */
  readonly pods: readonly string[];
  readonly obstacles: readonly QueueObstacle[];
  /** Its place among those that wait in the ClusterQueue, from 1, and the first ten that are before it. */
  readonly position: number;
  readonly ahead: readonly ObjectRef[];
}

export type QueueObstacle = { readonly message: string } & (
  | QuotaShortage
  | { readonly kind: 'no-queue' | 'inactive' | 'behind' | 'incomplete-group' }
  | { readonly kind: 'resource-not-covered'; readonly resource: string; readonly needed: number }
  | { readonly kind: 'flavor-mismatch'; readonly flavor: string }
  /** For the head of another ClusterQueue. */
  | { readonly kind: 'reserved'; readonly flavor: string; readonly clusterQueue: string }
  | { readonly kind: 'topology'; readonly flavor: string; readonly level?: string }
);

/** Amounts are thousandths of a cpu, bytes, or counts. */
export interface QuotaShortage {
  readonly kind: 'quota';
  readonly flavor: string;
  readonly resource: string;
  readonly needed: number;
  /** With what it may borrow: now, and if nothing else ran. */
  readonly free: number;
  readonly most: number;
  /** The ten largest. */
  readonly holders: readonly ObjectRef[];
}

/** Too few of a gang's pods fit, so none is placed. The problems after it are those of the pods that don't. */
export interface GangWait {
  readonly kind: 'gang';
  readonly group: ObjectRef;
  /** Undefined if the group doesn't exist. */
  readonly minimum?: number;
  readonly fitting: number;
  readonly pods: readonly string[];
}
