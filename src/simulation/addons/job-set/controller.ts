/** Runs a JobSet: creates its Jobs in their order, and starts them all again or gives up when one fails. */
import type { Job, PodTemplateSpec } from '../../../api/generated/types.js';
import { holding } from '../../../api/objects/conditions.js';
import { annotationOf, type KubeObject, labelOf } from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { isActive, isFinished, labelled } from '../../../api/objects/pods.js';
import { operatedAbove, plannedPodSetsOf, podsUnder } from '../../../cluster/operated.js';
import { dependentsOfKind } from '../../../cluster/owners.js';
import { withSuspension } from '../../../cluster/suspension.js';
import { desiredPods, podsOwnedBy } from '../../../cluster/workloads.js';
import { hasEnded } from '../../../workloads/job.js';
import {
  JOB_SET,
  type JobSetSpec,
  jobSetSpecOf,
  jobSpecOf,
  REPLICATED_JOB,
  type ReplicatedJob,
  SET_NAME,
  sharedClaimsOf,
  withSharedClaims,
} from '../../../workloads/operated/job-set.js';
import { endingOf, reportedCount } from '../../../workloads/operated/state.js';
import { succeed } from '../../controllers/index.js';
import { digest } from '../../core/identity.js';
import type { World } from '../../core/world.js';
import { validate } from '../../validation/index.js';
import { createPart, failWorkload, invalidity, partOf, withoutOwners } from '../operators/parts.js';

export const JOB_KEY = `${JOB_SET}/job-key`;
export const EXCLUSIVE = `alpha.${JOB_SET}/exclusive-topology`;
const BY_NODE_SELECTOR = `alpha.${JOB_SET}/node-selector`;
export const OWN_CONTROLLER = `${JOB_SET}/jobset-controller`;

export function runJobSet(set: KubeObject, world: World): void {
  const { cluster } = world;
  if (plannedPodSetsOf(set, cluster).length === 0) return;
  const spec = jobSetSpecOf(set);
  const jobs = dependentsOfKind('Job', set, cluster);
  if ((spec.managedBy ?? OWN_CONTROLLER) !== OWN_CONTROLLER) return;
  if (endingOf(set)) {
    for (const job of jobs.filter((each) => !hasEnded(each))) world.delete(job);
    return;
  }
  if (!createClaims(set, world)) return;
  const failed = jobs.find((job) => holding(job, 'Failed'));
  const isSuspended = failed !== undefined || (spec.suspend ?? false);
  for (const job of jobs.filter((each) => !hasEnded(each))) {
    const next = withSuspension(job, isSuspended, cluster);
    if (next !== job) world.update(next);
  }
  if (failed) restartOrFail(set, failed, jobs, world);
  else if (!isSuspended) startJobs(set, spec, world);
}

/** False if one is refused. */
function createClaims(set: KubeObject, world: World): boolean {
  return sharedClaimsOf(set).every(({ claim, isRetained }) => {
    const part = partOf(set, claim);
    if (world.cluster.current(part)) return true;
    return createPart(isRetained ? withoutOwners(part) : part, world);
  });
}

function restartOrFail(set: KubeObject, failed: Job, jobs: readonly Job[], world: World): void {
  const { maxRestarts = 0, rules = [] } = jobSetSpecOf(set).failurePolicy ?? {};
  const includes = (list: readonly string[] | undefined, value = ''): boolean =>
    !list?.length || list.includes(value);
  const { action = 'RestartJobSet' } =
    rules.find(
      ({ onJobFailureReasons, targetReplicatedJobs }) =>
        includes(onJobFailureReasons, holding(failed, 'Failed')?.reason) &&
        includes(targetReplicatedJobs, labelOf(failed, REPLICATED_JOB)),
    ) ?? {};
  const [isCounted, restarts] = [
    !action.endsWith('IgnoreMaxRestarts'),
    reportedCount(set, 'restartsCountTowardsMax'),
  ];
  if (action === 'FailJobSet' || (isCounted && restarts >= maxRestarts)) {
    const why = action === 'FailJobSet' ? 'its failurePolicy says so' : `its maxRestarts is ${maxRestarts}`;
    const above = operatedAbove(set, world.cluster)!;
    failWorkload(above, `job ${failed.metadata.name} fails, and ${why}`, world);
    if (above !== set) for (const job of jobs) world.delete(job);
    return;
  }
  // The new Jobs come only once the old ones' pods are gone.
  if (!podsUnder(set, world.cluster).every(isFinished)) return;
  for (const job of jobs) world.delete(job);
  world.update(withField(set, ['status', 'restartsCountTowardsMax'], restarts + Number(isCounted)));
}

function startJobs(set: KubeObject, { replicatedJobs = [], startupPolicy }: JobSetSpec, world: World): void {
  const { cluster } = world;
  const jobsOf = ({ name, replicas = 1 }: Pick<ReplicatedJob, 'name' | 'replicas'>): (Job | undefined)[] =>
    Array.from({ length: replicas }, (_, index) => {
      const job = cluster.get('Job', set.metadata.namespace, `${set.metadata.name}-${name}-${index}`);
      return job && labelOf(job, SET_NAME) === set.metadata.name ? job : undefined;
    });
  const isReady = (job: Job | undefined): job is Job =>
    job !== undefined &&
    !job.spec.suspend &&
    job.status !== undefined &&
    (job.status.ready ?? 0) >= desiredPods(job, cluster);

  for (const [position, replicated] of replicatedJobs.entries()) {
    const own = jobsOf(replicated);
    if (!own.includes(undefined)) continue;
    const inOrder = startupPolicy?.startupPolicyOrder === 'InOrder' ? replicatedJobs.slice(0, position) : [];
    const awaited = [
      ...(replicated.dependsOn ?? []),
      ...inOrder.map(({ name }) => ({ name, status: 'Ready' })),
    ].map(({ name, status }) => ({
      status,
      jobs: jobsOf(replicatedJobs.find((each) => each.name === name) ?? { name }),
    }));
    // No container ever ends in a plan, so a Job that another waits for is let finish once it runs.
    for (const { jobs } of awaited.filter(({ status }) => status === 'Complete')) {
      for (const job of jobs.filter(isReady).filter((each) => !hasEnded(each)))
        succeed(job, podsOwnedBy(job, cluster).filter(isActive), world);
    }
    if (!awaited.every(({ jobs }) => jobs.every(isReady))) continue;
    for (const index of own.keys()) if (!own[index] && !createJob(set, replicated, index, world)) return;
  }
}

function createJob(set: KubeObject, replicated: ReplicatedJob, index: number, world: World): boolean {
  const name = `${set.metadata.name}-${replicated.name}-${index}`;
  const labels = {
    [SET_NAME]: set.metadata.name,
    [REPLICATED_JOB]: replicated.name,
    [`${JOB_SET}/job-index`]: `${index}`,
    [JOB_KEY]: digest(`${set.metadata.namespace}/${name}`),
  };
  const { metadata } = replicated.template;
  const annotation = (key: string): string | undefined =>
    metadata?.annotations?.[key] ?? annotationOf(set, key);
  const topologyKey = annotation(EXCLUSIVE);
  const spec = jobSpecOf(replicated);
  const marked = labelled(withSharedClaims(spec.template, set), labels);
  const template = !topologyKey
    ? marked
    : annotation(BY_NODE_SELECTOR) === undefined
      ? withField(marked, ['metadata', 'annotations', EXCLUSIVE], topologyKey)
      : onPreparedNodes(marked, `${set.metadata.namespace}_${name}`);
  const job = partOf<Job>(set, {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { ...metadata, name, labels: { ...metadata?.labels, ...labels } },
    spec: { ...spec, template },
  });
  return createPart(
    job,
    world,
    invalidity((refuse) => validate(job, world.cluster.release, refuse)),
  );
}

/** The user has labelled and tainted a domain's nodes for each Job beforehand. */
function onPreparedNodes(template: PodTemplateSpec, job: string): PodTemplateSpec {
  const { nodeSelector, tolerations = [] } = template.spec;
  return {
    ...template,
    spec: {
      ...template.spec,
      nodeSelector: { ...nodeSelector, [`alpha.${JOB_SET}/namespaced-job`]: job },
      tolerations: [
        ...tolerations,
        { key: `alpha.${JOB_SET}/no-schedule`, operator: 'Exists', effect: 'NoSchedule' },
      ],
    },
  };
}
