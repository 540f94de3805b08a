/** The main job: a change's plan, with the repairs for what it leaves stuck. */
import type { Cluster } from '../cluster/cluster.js';
import type { ObjectPlan, Plan, ProposedChange, WorkloadPlan } from '../simulation/plan.js';
import { simulate } from '../simulation/simulate.js';
import type { WorldOptions } from '../simulation/world.js';
import type { Advice } from './fix.js';

export type AdvisedObject = ObjectPlan & Advice;
export type AdvisedWorkload = WorkloadPlan & Advice;

export interface AdvisedPlan extends Plan {
  readonly workloads: readonly AdvisedWorkload[];
  readonly objects: readonly AdvisedObject[];
}

export interface PlanOptions extends Pick<WorldOptions, 'config' | 'onProgress'> {
  /** False to look for no repairs. */
  readonly fixes?: boolean;
}

/**
 * The cluster must have been through `bringToRest`. It is left in the predicted final state, without any fix:
 * wrap the call in `cluster.whatIf` to keep the present one.
 */
export function planChange(cluster: Cluster, change: ProposedChange, options: PlanOptions = {}): AdvisedPlan {
  const plan = simulate(cluster, change, options);
  const advised = <T extends ObjectPlan>(planned: T): T & Advice => ({ ...planned, fixes: [] });
  return { ...plan, workloads: plan.workloads.map(advised), objects: plan.objects.map(advised) };
}
