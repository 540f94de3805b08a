/** A LeaderWorkerSet: groups of one leader and its workers, which start, update and restart as a whole. */
import type { IntOrString, PersistentVolumeClaim, PodTemplateSpec } from '../../api/generated/types.js';
import type { KubeObject } from '../../api/objects/objects.js';
import { labelled } from '../../api/objects/pods.js';
import type { Labels } from '../../api/objects/selectors.js';
import { COUNT, listOf, TEXT } from '../../api/schema/field-reader.js';
import { resolveCount } from '../replicas.js';
import type { Fault, OperatedKind, OperatedPodSet } from './kind.js';
import { specReader } from './spec-reader.js';
import { reportedCount } from './state.js';

export const LWS = 'leaderworkerset.sigs.k8s.io';
export const LWS_KIND = 'LeaderWorkerSet.leaderworkerset.x-k8s.io';
export const LEADER: Labels = { [`${LWS}/worker-index`]: '0' };

/** All that makes a revision. */
export interface GroupTemplate {
  readonly size?: number;
  readonly leaderTemplate?: PodTemplateSpec;
  readonly workerTemplate: PodTemplateSpec;
  readonly restartPolicy?: string;
  readonly subGroupPolicy?: { readonly subGroupSize?: number; readonly subGroupPolicyType?: string };
  readonly volumeClaimTemplates?: readonly PersistentVolumeClaim[];
}

export interface LeaderWorkerSetSpec {
  readonly replicas?: number;
  readonly leaderWorkerTemplate: GroupTemplate;
  readonly startupPolicy?: string;
  readonly rolloutStrategy?: {
    readonly rollingUpdateConfiguration?: {
      readonly maxSurge?: IntOrString;
      readonly maxUnavailable?: IntOrString;
      readonly partition?: number;
    };
  };
}

const TEMPLATE = { ref: 'PodTemplateSpec' };
const SHARE = { ref: 'IntOrString' };
const GROUP_PATH = ['spec', 'leaderWorkerTemplate'] as const;
const STRATEGY_PATH = ['spec', 'rolloutStrategy'] as const;

export const leaderWorkerSpecOf = specReader<LeaderWorkerSetSpec>({
  required: ['leaderWorkerTemplate'],
  properties: {
    replicas: COUNT,
    leaderWorkerTemplate: {
      required: ['workerTemplate'],
      properties: {
        size: COUNT,
        leaderTemplate: TEMPLATE,
        workerTemplate: TEMPLATE,
        restartPolicy: TEXT,
        subGroupPolicy: { properties: { subGroupSize: COUNT, subGroupPolicyType: TEXT } },
        volumeClaimTemplates: listOf({ ref: 'PersistentVolumeClaim' }),
      },
    },
    startupPolicy: TEXT,
    rolloutStrategy: {
      properties: {
        rollingUpdateConfiguration: {
          properties: { maxSurge: SHARE, maxUnavailable: SHARE, partition: COUNT },
        },
      },
    },
  },
});

export interface GroupLimits {
  readonly surge: number;
  readonly unavailable: number;
  readonly partition: number;
}

export function groupLimitsOf({ replicas = 1, rolloutStrategy }: LeaderWorkerSetSpec): GroupLimits {
  const { maxSurge, maxUnavailable = 1, partition = 0 } = rolloutStrategy?.rollingUpdateConfiguration ?? {};
  return {
    surge: Math.min(resolveCount(maxSurge, replicas, 'up'), replicas),
    unavailable: resolveCount(maxUnavailable, replicas, 'down'),
    partition,
  };
}

export const leaderWorkerSet: OperatedKind = {
  apiVersion: 'leaderworkerset.x-k8s.io/v1',
  kind: 'LeaderWorkerSet',
  readAgainst: 'LeaderWorkerSet 0.10.0',
  runsToCompletion: false,
  isScalable: true,
  groupsPath: ['spec', 'replicas'],
  via: [],
  uses: [],
  podSets,
  stateOf(workload) {
    const { replicas = 1 } = leaderWorkerSpecOf(workload);
    const { partition } = groupLimitsOf(leaderWorkerSpecOf(workload));
    const count = (field: string): number => reportedCount(workload, field);
    const isDone =
      count('replicas') === replicas &&
      count('readyReplicas') >= replicas &&
      count('updatedReplicas') >= replicas - partition;
    return isDone ? 'ready' : 'progressing';
  },
  // Its conditions keep the words that they had while they were true.
  reportOf(workload) {
    const { replicas = 1 } = leaderWorkerSpecOf(workload);
    const [ready, updated] = ['readyReplicas', 'updatedReplicas'].map((field) =>
      reportedCount(workload, field),
    );
    return { message: `${ready} of ${replicas} groups ready, ${updated} updated`, isProblem: false };
  },
  faultIn,
  immutableChange(before, after) {
    const [was, is] = [before, after].map(
      (each) => leaderWorkerSpecOf(each).leaderWorkerTemplate.subGroupPolicy?.subGroupSize,
    );
    return was === is ? undefined : [...GROUP_PATH, 'subGroupPolicy'];
  },
};

function faultIn(workload: KubeObject): Fault | undefined {
  const spec = leaderWorkerSpecOf(workload);
  const { surge, unavailable } = groupLimitsOf(spec);
  if (surge + unavailable === 0 && spec.replicas !== 0) {
    const path = [...STRATEGY_PATH, 'rollingUpdateConfiguration', 'maxUnavailable'];
    return { path, problem: 'comes to 0 groups, which it must not while maxSurge does too' };
  }
  const { size = 1, subGroupPolicy: { subGroupSize, subGroupPolicyType } = {} } = spec.leaderWorkerTemplate;
  const isLeaderExcluded = subGroupPolicyType === 'LeaderExcluded';
  const counts = isLeaderExcluded ? [size - 1] : [size, size - 1];
  if (!subGroupSize || (subGroupSize <= size && counts.some((count) => count % subGroupSize === 0)))
    return undefined;
  const path = [...GROUP_PATH, 'subGroupPolicy', 'subGroupSize'];
  return {
    path,
    problem: `must divide the group's ${size} pods, ${isLeaderExcluded ? 'without' : 'with or without'} the leader`,
  };
}

/** The workers have no label of their own, so the leaders come first. */
function podSets(workload: KubeObject): OperatedPodSet[] {
  const spec = leaderWorkerSpecOf(workload);
  const { replicas = 1, leaderWorkerTemplate: group } = spec;
  const { surge, unavailable } = groupLimitsOf(spec);
  const limitsPath = [...STRATEGY_PATH, 'rollingUpdateConfiguration'];
  const podSet = (
    name: string,
    field: 'leaderTemplate' | 'workerTemplate',
    size: number,
    labels: Labels,
  ): OperatedPodSet => ({
    name,
    template: labelled(group[field]!, { ...labels, [`${LWS}/name`]: workload.metadata.name }),
    count: replicas * size,
    labels,
    strategy: { type: 'RollingUpdate', path: STRATEGY_PATH, limitsPath, surge, unavailable },
    pathTo: (path) => [...GROUP_PATH, field, ...path],
  });
  const { size = 1 } = group;
  return [
    podSet('leader', group.leaderTemplate ? 'leaderTemplate' : 'workerTemplate', 1, LEADER),
    ...(size > 1 ? [podSet('worker', 'workerTemplate', size - 1, {})] : []),
  ];
}
