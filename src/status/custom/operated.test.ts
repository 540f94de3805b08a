/** The statuses here are as each operator writes them. */
import { describe, expect, it } from 'vitest';
import { gpuPods } from '../../../test/support/operated.js';
import type { KubeObject } from '../../api/objects/objects.js';
import { controlledBy } from '../../cluster/owners.js';
import { checkStatus } from '../check.js';

const template = gpuPods(0, {}, { labels: { app: 'x' } });
const made = (
  apiVersion: string,
  kind: string,
  spec: object,
  status?: object,
  owner?: KubeObject,
  labels = {},
): KubeObject => ({
  apiVersion,
  kind,
  metadata: {
    name: 'x',
    namespace: 'default',
    uid: kind,
    generation: 2,
    labels,
    ownerReferences: owner && [controlledBy(owner)],
  },
  spec,
  status,
});
const condition = (type: string, status: string, reason?: string, message?: string) => ({
  type,
  status,
  reason,
  message,
});
const warning = (
  { apiVersion, kind, metadata: { name, namespace } }: KubeObject,
  reason: string,
  message: string,
) => ({
  apiVersion: 'v1',
  kind: 'Event',
  metadata: { name: 'warning', namespace },
  involvedObject: { apiVersion, kind, name, namespace },
  type: 'Warning',
  reason,
  message,
});

function said(subject: KubeObject, ...others: KubeObject[]) {
  const targets = [{ kind: subject.kind.toLowerCase(), name: 'x' }];
  const { state, message } = checkStatus([subject, ...others], { targets, failWhenStuck: true })
    .resources[0]!;
  return `${state}: ${message}`;
}

describe('Ray', () => {
  const spec = { headGroupSpec: { template } };
  const cluster = (status: object, owner?: KubeObject) =>
    made('ray.io/v1', 'RayCluster', spec, { state: 'ready', observedGeneration: 2, ...status }, owner);
  const job = (jobDeploymentStatus: string, jobStatus?: string) =>
    made('ray.io/v1', 'RayJob', { rayClusterSpec: spec }, { jobDeploymentStatus, jobStatus });
  const service = (conditions: object[], status = 'RUNNING') =>
    made(
      'ray.io/v1',
      'RayService',
      { rayClusterConfig: spec },
      {
        conditions,
        activeServiceStatus: { applicationStatuses: { llm: { status, message: 'no module' } } },
      },
    );
  const refused = {
    conditions: [condition('ReplicaFailure', 'True', 'FailedCreateWorkerPod', 'exceeded quota')],
  };
  const serving = condition('Ready', 'True');

  it.each([
    ['ready: ready', cluster({ observedGeneration: 1 })],
    ['progressing: not yet ready', cluster({ desiredWorkerReplicas: 2, readyWorkerReplicas: 1 })],
    ['progressing: exceeded quota', cluster(refused)],
    ['ready: complete', job('Complete', 'SUCCEEDED')],
    ['failed: failed', job('Complete', 'STOPPED')],
    ['progressing: not yet complete', job('Retrying', 'FAILED')],
    ['ready: ready', service([serving])],
    ['progressing: not yet ready', service([serving, condition('UpgradeInProgress', 'True')])],
    ['failed: failed: application llm is DEPLOY_FAILED: no module', service([serving], 'DEPLOY_FAILED')],
    ['failed: failed: too late', service([condition('Ready', 'False', 'InitializingTimeout', 'too late')])],
  ])('says %s (%#)', (words, subject) => {
    expect(said(subject)).toBe(words);
  });

  it("finds a job's cause in its cluster", () => {
    expect(said(job('Initializing'), cluster(refused, job('Initializing')))).toBe(
      'progressing: raycluster/x: exceeded quota',
    );
  });

  it('quotes the event by which a spec was refused', () => {
    const invalid = made('ray.io/v1', 'RayCluster', spec);
    expect(said(invalid, warning(invalid, 'InvalidRayClusterSpec', 'no head'))).toContain(
      'InvalidRayClusterSpec: no head',
    );
  });
});

describe('an InferenceService', () => {
  const service = (status: object) =>
    made(
      'serving.kserve.io/v1beta1',
      'InferenceService',
      { predictor: template.spec },
      { observedGeneration: 1, ...status },
    );
  const available = service({ conditions: [condition('Ready', 'True')] });

  it.each([
    [1, /^ready/],
    [2, /^progressing: 1 old pod/],
  ])('that calls itself ready, over a Deployment with %d pods for 1, is %s', (replicas, words) => {
    const status = {
      observedGeneration: 2,
      replicas,
      updatedReplicas: 1,
      readyReplicas: 1,
      availableReplicas: 1,
    };
    const spec = { replicas: 1, selector: { matchLabels: { app: 'x' } }, template };
    expect(said(available, made('apps/v1', 'Deployment', spec, status, available))).toMatch(words);
  });

  it('is not held up by a Deployment that it has left behind', () => {
    const spec = { replicas: 1, selector: { matchLabels: { app: 'x' } }, template };
    const status = { observedGeneration: 2, replicas: 1, updatedReplicas: 1 };
    expect(said(available, made('apps/v1', 'Deployment', spec, status, available))).toMatch(/^ready/);
  });

  it("names its model's failure", () => {
    const modelStatus = { transitionStatus: 'InvalidSpec', lastFailureInfo: { message: 'no runtime' } };
    expect(said(service({ conditions: [condition('Ready', 'Unknown')], modelStatus }))).toBe(
      'progressing: no runtime',
    );
  });
});

it('a LeaderWorkerSet counts its groups, whatever its conditions last said', () => {
  const status = {
    replicas: 2,
    readyReplicas: 2,
    updatedReplicas: 1,
    conditions: [condition('Available', 'False', 'AllGroupsReady')],
  };
  const spec = { replicas: 2, leaderWorkerTemplate: { workerTemplate: template } };
  expect(said(made('leaderworkerset.x-k8s.io/v1', 'LeaderWorkerSet', spec, status))).toBe(
    'progressing: 2 of 2 groups ready, 1 updated',
  );
});

describe("a JobSet's pod", () => {
  const jobSpec = { template: gpuPods(0, { restartPolicy: 'OnFailure' }) };
  const set = (conditions: object[]) =>
    made(
      'jobset.x-k8s.io/v1alpha2',
      'JobSet',
      { replicatedJobs: [{ name: 'a', template: { spec: jobSpec } }] },
      { conditions },
    );
  const job = made('batch/v1', 'Job', jobSpec, { active: 1 }, set([]));
  const pod = (phase: string, container: object) =>
    made(
      'v1',
      'Pod',
      { ...jobSpec.template.spec, nodeName: 'n1' },
      {
        phase,
        containerStatuses: [
          { name: 'main', image: 'app:1', imageID: '', ready: false, restartCount: 1, ...container },
        ],
      },
      job,
    );
  const terminated = { exitCode: 137, reason: 'OOMKilled' };

  it('may crash while its Job tries again', () => {
    const crashed = pod('Running', {
      state: { waiting: { reason: 'CrashLoopBackOff' } },
      lastState: { terminated },
    });
    expect(said(set([]), job, crashed)).toMatch(/^progressing: .*the Job tries again$/);
  });

  it('is named as the cause of its failure', () => {
    const failed = set([condition('Failed', 'True', 'FailedJobs')]);
    expect(said(failed, job, pod('Failed', { state: { terminated } }))).toMatch(
      /^failed: .*ran out of memory/,
    );
  });
});

describe('a Job that Kueue holds', () => {
  const spec = { suspend: true, template: gpuPods(0, { restartPolicy: 'Never' }) };
  const job = made('batch/v1', 'Job', spec, { conditions: [condition('Suspended', 'True')] }, undefined, {
    'kueue.x-k8s.io/queue-name': 'research',
  });
  const workload = (...conditions: object[]) =>
    made('kueue.x-k8s.io/v1beta2', 'Workload', { podSets: [] }, { conditions }, job);

  it.each([
    ['failed', 'no class', warning(job, 'WorkloadPriorityClassNotFound', 'no class')],
    [
      'failed',
      'it is deactivated',
      workload(condition('QuotaReserved', 'False', 'Deactivated', 'it is deactivated')),
    ],
    [
      'progressing',
      'preempted',
      workload(
        condition('QuotaReserved', 'True'),
        condition('Admitted', 'True'),
        condition('Evicted', 'True', 'Preempted', 'preempted'),
      ),
    ],
  ])('is %s where Kueue says: %s', (state, why, evidence) => {
    expect(said(job, evidence)).toBe(`${state}: waits in queue research: ${why}`);
  });
});
