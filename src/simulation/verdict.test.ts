import { describe, expect, it } from 'vitest';
import {
  apply,
  applying,
  barePod,
  clusterAtRest,
  daemonSet,
  deployment,
  host,
  job,
  object,
  problemKinds,
  statefulSet,
} from '../../test/support/simulation.js';
import { auditCluster } from '../advice/audit.js';
import { planChange } from '../advice/plan.js';
import { readSchedulerConfig } from '../scheduler/configuration/read.js';
import { withGeneratedNames } from './operations/generated-names.js';
import { simulate } from './simulate.js';

const custom = (kind: string, spec: object, group = 'example.com') =>
  object(`${group}/v1`, kind, 'x', { spec });
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const ownedPod = (kind: string) => {
  const pod = barePod('x-0', { nodeName: 'n1' });
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind, name: 'x', uid: 'x', controller: true }];
  return { ...pod, metadata: { ...pod.metadata, ownerReferences } };
};

describe('a workload that was stuck before', () => {
  const stuck = deployment('web', 1, { cpu: '99' });

  it('blocks if the manifests name it', () => {
    expect(apply(clusterAtRest(host('n1'), stuck), stuck)).toMatchObject({
      verdict: 'blocked',
      workloads: [{ action: 'unchanged', stuckBefore: true }],
    });
  });

  it('is only a warning with onlyNew', () => {
    expect(simulate(clusterAtRest(host('n1'), stuck), { ...applying(stuck), onlyNew: true })).toMatchObject({
      verdict: 'ready',
      warnings: [{ kind: 'existing-trouble' }],
    });
  });

  it('blocks again when its stalled update is applied once more', () => {
    const cluster = clusterAtRest(host('n1', '2'), deployment('web', 2));
    const update = deployment('web', 2, { image: 'app:2' });
    expect(apply(cluster, update).verdict).toBe('blocked');
    const retry = planChange(cluster, applying(update));
    expect(problemKinds(retry)).toEqual(['stalled', 'pending']);
    expect(retry.workloads[0]!.fixes[0]!.title).toContain('maxSurge: 0');
  });
});

describe('a wait that the user asked for', () => {
  const waits = (cpu: string) =>
    [
      ['OnDelete', statefulSet('web', 2), statefulSet('web', 2, { cpu, spec: onDelete })],
      ['OnDelete, for a daemon', daemonSet('web'), daemonSet('web', { cpu, spec: onDelete })],
      [
        'a partition',
        statefulSet('web', 2),
        statefulSet('web', 2, { cpu, spec: { updateStrategy: { rollingUpdate: { partition: 2 } } } }),
      ],
      ['a pause', deployment('web', 2), deployment('web', 2, { cpu, spec: { paused: true } })],
      ['suspension', barePod('other'), job('web', { cpu, spec: { suspend: true } })],
      ['a gate', barePod('other'), deployment('web', 1, { cpu, schedulingGates: [{ name: 'later' }] })],
    ] as const;

  it.each(waits('2'))('is a warning if the pods will run: %s', (_, before, after) => {
    expect(apply(clusterAtRest(host('n1'), before), after)).toMatchObject({
      verdict: 'ready',
      warnings: [{ kind: 'waiting-on-purpose' }],
    });
  });

  it.each(waits('99'))('blocks if they never can, and has a fix: %s', (_, before, after) => {
    const plan = planChange(clusterAtRest(host('n1'), before), applying(after));
    expect([plan.verdict, ...problemKinds(plan)]).toEqual(['blocked', 'stuck-later', 'pending']);
    expect(plan.workloads[0]!.fixes).not.toEqual([]);
  });

  it('may wait for the room that a Job holds', () => {
    const cluster = clusterAtRest(host('n1'), job('first', { cpu: '8' }));
    expect(apply(cluster, job('second', { cpu: '8', spec: { suspend: true } })).verdict).toBe('ready');
  });

  it('is played to its end by an audit', () => {
    const cluster = clusterAtRest(host('n1'), statefulSet('db', 1, { spec: onDelete }));
    expect(auditCluster(cluster, { checks: ['restart'] })).toMatchObject({ verdict: 'ready', warnings: [] });
    apply(cluster, statefulSet('db', 1, { cpu: '99', spec: onDelete }));
    expect(auditCluster(cluster, { checks: ['restart'] }).verdict).toBe('blocked');
  });
});

describe('unknown', () => {
  it.each([
    ['a pod template', custom('Experiment', { runs: [{ template: { spec: { containers: [] } } }] })],
    ["a container's resources", custom('Cache', { resources: { limits: { memory: '1Gi' } } })],
    ['a count of instances', custom('Database', { instances: 3 })],
    ['an Argo Workflow', custom('Workflow', { workflowTemplateRef: { name: 'train' } }, 'argoproj.io')],
    ['a kind that owns pods', custom('Runner', {})],
    ['another scheduler', deployment('web', 1, { schedulerName: 'volcano' })],
    ['another Job controller', job('work', { spec: { managedBy: 'example.com/runner' } })],
    ['a later field', deployment('web', 1, { placementPolicy: { name: 'a' } } as object)],
  ])('is the verdict on %s', (_, manifest) => {
    expect(apply(clusterAtRest(host('n1'), ownedPod('Runner')), manifest)).toMatchObject({
      verdict: 'unknown',
      unknowns: [{ object: { name: manifest.metadata.name }, settle: expect.any(String) }],
    });
  });

  it.each([
    ['a ServiceMonitor', custom('ServiceMonitor', { endpoints: [{ port: 'web' }] })],
    ['a size for storage', custom('Bucket', { resources: { requests: { storage: '1Gi' } } })],
    ['a policy that quotes a pod', custom('ClusterPolicy', { pattern: { containers: [] } }, 'kyverno.io')],
  ])('is not the verdict on %s', (_, manifest) => {
    expect(apply(clusterAtRest(host('n1')), manifest).verdict).toBe('ready');
  });

  it('is not the verdict on an object that stays as it is', () => {
    const database = {
      ...custom('Database', { instances: 3 }),
      metadata: { name: 'x', namespace: 'default' },
    };
    expect(apply(clusterAtRest(host('n1'), database), database).verdict).toBe('ready');
  });

  it('is the verdict on a kind that is known to make pods, whatever it holds', () => {
    const cache = { ...custom('NIMCache', {}), apiVersion: 'apps.nvidia.com/v1alpha1' };
    expect(apply(clusterAtRest(host('n1')), cache).unknowns).toMatchObject([{ kind: 'unmodelled-workload' }]);
  });

  it('gives way to what is surely blocked, and is still named', () => {
    const plan = apply(
      clusterAtRest(host('n1')),
      custom('Database', { instances: 3 }),
      barePod('big', { cpu: '99' }),
    );
    expect(plan).toMatchObject({ verdict: 'blocked', unknowns: [{ kind: 'unmodelled-workload' }] });
  });

  it("is not the verdict on a drain that evicts an undescribed operator's pod, which comes back as it was", () => {
    const cluster = clusterAtRest(host('n1'), host('n2'), ownedPod('Runner'));
    expect(simulate(cluster, { drains: ['n1'] })).toMatchObject({
      verdict: 'ready',
      workloads: [{ kind: 'Runner', group: 'example.com', placements: [{ node: 'n2' }] }],
      assumptions: ['runner/x recreates its pods as they are, since nothing describes its kind'],
    });
  });

  it("is the verdict on a restart that relies on a later field of the cluster's", () => {
    const cluster = clusterAtRest(host('n1'), deployment('web', 1, { placementPolicy: {} } as object));
    expect(cluster.whatIf(() => apply(cluster, deployment('other', 1)).verdict)).toBe('ready');
    expect(simulate(cluster, { restarts: [{ kind: 'Deployment', name: 'web' }] }).verdict).toBe('unknown');
  });

  it.each([
    [{ extenders: [{ filterVerb: 'filter' }] }, 'unknown'],
    [{ extenders: [{ prioritizeVerb: 'score' }] }, 'ready'],
    [{ extenders: [{ filterVerb: 'filter', managedResources: [{ name: 'example.com/gpu' }] }] }, 'ready'],
    [{ profiles: [{ plugins: { permit: { enabled: [{ name: 'Coscheduling' }] } } }] }, 'unknown'],
    [{ profiles: [{ plugins: { score: { enabled: [{ name: 'Trimaran' }] } } }] }, 'ready'],
  ])('depends on whether %j can refuse the pod', (written, verdict) => {
    const manifest = object('kubescheduler.config.k8s.io/v1', 'KubeSchedulerConfiguration', '', written);
    const config = readSchedulerConfig({ object: manifest }, () => {});
    expect(simulate(clusterAtRest(host('n1')), applying(barePod('web')), { config }).verdict).toBe(verdict);
  });

  it.each([
    [{ kind: 'Pod', namespace: 'default' }, applying(barePod('web')), 'unknown'],
    [{ kind: 'Pod', namespace: 'default' }, applying(barePod('web', { cpu: '99' })), 'blocked'],
    [{ kind: 'Pod', namespace: 'default' }, { drains: ['n1'] }, 'unknown'],
    [{ kind: 'ResourceQuota' }, applying(barePod('web')), 'unknown'],
    [{ kind: 'ResourceQuota', namespace: 'default' }, applying(barePod('web')), 'ready'],
    [{ kind: 'PodDisruptionBudget' }, applying(barePod('web')), 'ready'],
    [{ kind: 'PodDisruptionBudget' }, { drains: ['n1'] }, 'unknown'],
    [{ kind: 'PriorityClass' }, applying(deployment('web', 1, { priorityClassName: 'high' })), 'unknown'],
    [{ kind: 'PriorityClass' }, applying(barePod('web', { priorityClassName: 'high' })), 'unknown'],
    [{ kind: 'StorageClass' }, applying(deployment('web', 1)), 'ready'],
    [{ kind: 'ReplicaSet' }, applying(deployment('web', 1)), 'unknown'],
    [{ kind: 'StatefulSet' }, applying(deployment('web', 1)), 'ready'],
  ])('depends on whether the gap %j bears on change %#', (gap, change, verdict) => {
    const cluster = clusterAtRest(host('n1'));
    cluster.coverage = { kinds: ['Node'], gaps: [gap] };
    expect(simulate(cluster, change).verdict).toBe(verdict);
  });
});

it('keeps a Job apart from its namesake in another group', () => {
  const volcano = object('batch.volcano.sh/v1alpha1', 'Job', 'train', { spec: { queue: 'default' } });
  const plan = apply(clusterAtRest(host('n1')), job('train'), volcano);
  expect(plan.workloads).toMatchObject([
    { kind: 'Job', ready: 1 },
    { kind: 'Job', group: 'batch.volcano.sh', action: 'created' },
  ]);
});

it('creates an object for each manifest with a generateName', () => {
  const cluster = clusterAtRest(host('n1'));
  const unnamed = { object: { ...job('work'), metadata: { name: '', generateName: 'work-' } } };
  const { workloads } = simulate(cluster, {
    manifests: withGeneratedNames([unnamed, unnamed], 'default', cluster),
  });
  expect(new Set(workloads.map(({ name }) => name)).size).toBe(2);
  expect(workloads).toMatchObject([{ name: expect.stringMatching(/^work-\w{5}$/), ready: 1 }, { ready: 1 }]);
});

it.each([
  ['immutable', job('work', { image: 'app:2' })],
  ['invalid', deployment('web', -1)],
])('is blocked by a manifest that the API server refuses as %s, and goes on', (kind, manifest) => {
  expect(apply(clusterAtRest(host('n1'), job('work')), manifest, barePod('next'))).toMatchObject({
    verdict: 'blocked',
    workloads: [{ problems: [{ kind: 'refused', denial: { kind } }] }, { name: 'next', ready: 1 }],
  });
});

it('says when a change is too large for its ties to be tried', () => {
  const plan = apply(clusterAtRest(host('n1', '99'), host('n2', '99')), deployment('web', 101));
  expect(plan.assumptions).toEqual([expect.stringContaining('no tie between nodes decides')]);
});
