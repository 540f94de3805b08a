/** A JobSet: several templates of Jobs, which start in an order and fail as a whole. */
import type {
  JobSpec,
  JobTemplateSpec,
  PersistentVolumeClaim,
  PodTemplateSpec,
} from '../../api/generated/types.js';
import type { KubeObject } from '../../api/objects/objects.js';
import { withField } from '../../api/objects/plain-data.js';
import { labelled } from '../../api/objects/pods.js';
import { firstDifference } from '../../api/schema/equal.js';
import { COUNT, listOf, TEXT, texts } from '../../api/schema/field-reader.js';
import { shapeNamed } from '../../api/schema/shape.js';
import type { Fault, OperatedKind, OperatedPodSet } from './kind.js';
import { specReader } from './spec-reader.js';
import { endingOf } from './state.js';

export const JOB_SET = 'jobset.sigs.k8s.io';
export const SET_NAME = `${JOB_SET}/jobset-name`;
export const REPLICATED_JOB = `${JOB_SET}/replicatedjob-name`;

export interface ReplicatedJob {
  readonly name: string;
  readonly replicas?: number;
  readonly template: JobTemplateSpec;
  readonly dependsOn?: readonly { readonly name: string; readonly status: string }[];
}

export interface JobSetSpec {
  readonly replicatedJobs?: readonly ReplicatedJob[];
  readonly suspend?: boolean;
  readonly managedBy?: string;
  readonly startupPolicy?: { readonly startupPolicyOrder?: string };
  readonly failurePolicy?: {
    readonly maxRestarts?: number;
    readonly rules?: readonly {
      readonly action: string;
      readonly onJobFailureReasons?: readonly string[];
      readonly targetReplicatedJobs?: readonly string[];
    }[];
  };
  readonly volumeClaimPolicies?: readonly {
    readonly templates?: readonly PersistentVolumeClaim[];
    readonly retentionPolicy?: { readonly whenDeleted?: string };
  }[];
}

const JOBS_PATH = ['spec', 'replicatedJobs'] as const;
const LONGEST_NAME = 63;

export const jobSetSpecOf = specReader<JobSetSpec>({
  properties: {
    replicatedJobs: listOf({
      required: ['name', 'template'],
      properties: {
        name: TEXT,
        replicas: COUNT,
        template: { ref: 'JobTemplateSpec' },
        dependsOn: listOf(texts(['name', 'status'])),
      },
    }),
    suspend: { type: 'boolean' },
    managedBy: TEXT,
    startupPolicy: texts([], 'startupPolicyOrder'),
    failurePolicy: {
      properties: {
        maxRestarts: COUNT,
        rules: listOf({
          required: ['action'],
          properties: { action: TEXT, onJobFailureReasons: listOf(TEXT), targetReplicatedJobs: listOf(TEXT) },
        }),
      },
    },
    volumeClaimPolicies: listOf({
      properties: {
        templates: listOf({ ref: 'PersistentVolumeClaim' }),
        retentionPolicy: texts([], 'whenDeleted'),
      },
    }),
  },
});

/** With what JobSet's own webhook fills in. */
export function jobSpecOf({ template: { spec } }: ReplicatedJob): JobSpec {
  const indexed: JobSpec = { ...spec, completionMode: spec.completionMode ?? 'Indexed' };
  const isUnset = spec.template.spec.restartPolicy === 'Always';
  return isUnset ? withField(indexed, ['template', 'spec', 'restartPolicy'], 'OnFailure') : indexed;
}

/** A claim that all its Jobs share. */
interface SharedClaim {
  /** By which their containers mount it. */
  readonly volumeName: string;
  readonly claim: PersistentVolumeClaim;
  readonly isRetained: boolean;
}

export function sharedClaimsOf(set: KubeObject): SharedClaim[] {
  const { name } = set.metadata;
  return (jobSetSpecOf(set).volumeClaimPolicies ?? []).flatMap(({ templates = [], retentionPolicy }) =>
    templates.map(({ metadata, spec }) => ({
      volumeName: metadata.name,
      claim: {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: {
          ...metadata,
          name: `${metadata.name}-${name}`,
          labels: { ...metadata.labels, [SET_NAME]: name },
        },
        spec,
        status: { phase: 'Pending' },
      },
      isRetained: retentionPolicy?.whenDeleted === 'Retain',
    })),
  );
}

export function withSharedClaims(pods: PodTemplateSpec, set: KubeObject): PodTemplateSpec {
  const { containers, initContainers = [], volumes = [] } = pods.spec;
  const mounts = [...containers, ...initContainers].flatMap(({ volumeMounts = [] }) => volumeMounts);
  const shared = sharedClaimsOf(set)
    .filter(({ volumeName }) => mounts.some(({ name }) => name === volumeName))
    .map(({ volumeName: name, claim }) => ({
      name,
      persistentVolumeClaim: { claimName: claim.metadata.name },
    }));
  return shared.length > 0 ? withField(pods, ['spec', 'volumes'], [...volumes, ...shared]) : pods;
}

export const jobSet: OperatedKind = {
  apiVersion: 'jobset.x-k8s.io/v1alpha2',
  kind: 'JobSet',
  readAgainst: 'JobSet 0.12.0',
  runsToCompletion: true,
  isScalable: false,
  suspendPath: ['spec', 'suspend'],
  via: [],
  uses: [],
  podSets: (workload) =>
    (jobSetSpecOf(workload).replicatedJobs ?? []).map((job, index): OperatedPodSet => {
      const { template, parallelism = 1, completions = parallelism } = jobSpecOf(job);
      const labels = { [REPLICATED_JOB]: job.name };
      return {
        name: job.name,
        template: labelled(withSharedClaims(template, workload), {
          ...labels,
          [SET_NAME]: workload.metadata.name,
        }),
        count: (job.replicas ?? 1) * Math.min(parallelism, completions),
        podsPerJob: Math.min(parallelism, completions),
        labels,
        pathTo: (path) => [...JOBS_PATH, index, 'template', 'spec', 'template', ...path],
      };
    }),
  creates: (workload) => sharedClaimsOf(workload).map(({ claim }) => claim),
  stateOf: (workload) => endingOf(workload) ?? 'progressing',
  faultIn,
  immutableChange(before, after) {
    const isSuspended = [before, after].some((each) => jobSetSpecOf(each).suspend);
    const [was, is] = [before, after].map((each) => frozenParts(each, isSuspended));
    if (was!.length !== is!.length) return JOBS_PATH;
    for (const [index, { spec, ...rest }] of is!.entries()) {
      const { spec: old, ...oldRest } = was![index]!;
      if (firstDifference(oldRest, rest, { type: 'any' })) return [...JOBS_PATH, index];
      const path = firstDifference(old, spec, shapeNamed('JobSpec'));
      if (path) return [...JOBS_PATH, index, 'template', 'spec', ...path];
    }
    return undefined;
  },
};

function faultIn(workload: KubeObject): Fault | undefined {
  const { replicatedJobs = [] } = jobSetSpecOf(workload);
  for (const [index, job] of replicatedJobs.entries()) {
    const earlier = replicatedJobs.slice(0, index).map(({ name }) => name);
    const stray = job.dependsOn?.findIndex(({ name }) => !earlier.includes(name)) ?? -1;
    if (stray >= 0)
      return {
        path: [...JOBS_PATH, index, 'dependsOn', stray, 'name'],
        problem: 'must name a replicated job that comes before it',
      };
    const { completionMode, completions } = jobSpecOf(job);
    const ofPod = completionMode === 'Indexed' && completions ? `-${completions - 1}-xxxxx` : '';
    const longest = `${workload.metadata.name}-${job.name}-${(job.replicas ?? 1) - 1}${ofPod}`;
    if (longest.length > LONGEST_NAME)
      return {
        path: ['metadata', 'name'],
        problem: `is too long: ${longest} would have more than ${LONGEST_NAME} characters`,
      };
  }
  return undefined;
}

/** While it is suspended, a queue may still say where its pods go. */
function frozenParts(
  workload: KubeObject,
  isSuspended: boolean,
): { name: string; replicas: number; spec: JobSpec }[] {
  return (jobSetSpecOf(workload).replicatedJobs ?? []).map((job) => {
    const { template, ...spec } = jobSpecOf(job);
    const placement = { nodeSelector: undefined, tolerations: undefined, schedulingGates: undefined };
    const kept = isSuspended ? { spec: { ...template.spec, ...placement } } : { spec: template.spec };
    return { name: job.name, replicas: job.replicas ?? 1, spec: { ...spec, template: kept } };
  });
}
