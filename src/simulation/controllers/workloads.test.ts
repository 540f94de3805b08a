import { describe, expect, it } from 'vitest';
import {
  apply,
  barePod,
  clusterAtRest,
  daemonSet,
  deployment,
  host,
  job,
  jobSpec,
  object,
  podsOfApp,
  problemKinds,
  rolling,
  statefulSet,
} from '../../../test/support/simulation.js';
import { claimSpec, storageClass } from '../../../test/support/storage.js';
import type { Cluster } from '../../cluster/cluster.js';
import { simulate } from '../simulate.js';

const NEW = { image: 'app:2' };
const hosts = (count: number, cpu = '32') =>
  Array.from({ length: count }, (_, index) => host(`n${index + 1}`, cpu));
const images = (cluster: Cluster, app: string) =>
  podsOfApp(cluster, app).map(({ spec }) => spec.containers[0]!.image);
const nodesOf = (cluster: Cluster, app: string) =>
  podsOfApp(cluster, app)
    .map(({ spec }) => spec.nodeName ?? '')
    .sort();

describe('a Deployment', () => {
  it.each([
    ['one extra pod', 3, rolling(1, 0), 3, ['+1 -0', '+1 -1', '+1 -1', '+0 -1']],
    ['one pod down', 3, rolling(0, 1), 2, ['+1 -1', '+1 -1', '+1 -1']],
    ['percentages, rounded apart', 10, rolling('25%', '25%'), 8, ['+5 -2', '+5 -5', '+0 -3']],
    ['percentages that both come to 0', 2, rolling(0, '10%'), 1, ['+1 -1', '+1 -1']],
    ['Recreate', 3, { strategy: { type: 'Recreate' } }, 0, ['+3 -3']],
  ])('updates with %s', (_, replicas, spec, fewestReady, steps) => {
    const cluster = clusterAtRest(...hosts(2), deployment('web', replicas, { spec }));
    const [web] = apply(cluster, deployment('web', replicas, { ...NEW, spec })).workloads;
    expect(web).toMatchObject({ action: 'updated', ready: replicas, fewestReady, problems: [] });
    expect(web!.timeline.map(({ created, deleted }) => `+${created} -${deleted}`)).toEqual(steps);
    expect(Math.min(...web!.timeline.map((step) => step.fewestReady))).toBe(web!.fewestReady);
    expect(new Set(images(cluster, 'web'))).toEqual(new Set(['app:2']));
  });

  it('restarts nothing for the same template in other words', () => {
    const cluster = clusterAtRest(...hosts(1), deployment('web', 2, { cpu: '500m' }));
    const plan = apply(cluster, deployment('web', 2, { cpu: '0.5', dnsPolicy: 'ClusterFirst' }));
    expect(plan.workloads).toMatchObject([{ action: 'unchanged', placements: [], timeline: [] }]);
  });

  it('scales with its old template while paused', () => {
    const cluster = clusterAtRest(...hosts(1), deployment('web', 1));
    const plan = apply(cluster, deployment('web', 2, { ...NEW, spec: { paused: true } }));
    expect(images(cluster, 'web')).toEqual(['app:1', 'app:1']);
    expect(plan).toMatchObject({ verdict: 'ready', warnings: [{ kind: 'waiting-on-purpose' }] });
  });

  it('goes back to the ReplicaSet of an earlier template', () => {
    const cluster = clusterAtRest(...hosts(1), deployment('web', 2));
    apply(cluster, deployment('web', 2, { cpu: '99' }));
    expect(apply(cluster, deployment('web', 2)).workloads).toMatchObject([
      { ready: 2, placements: [], problems: [] },
    ]);
    expect(cluster.list('ReplicaSet')).toHaveLength(2);
  });

  it('shares a scaling between the sets of a stalled update', () => {
    const stuck = { cpu: '99', spec: rolling(3, 2) };
    const cluster = clusterAtRest(...hosts(1), deployment('web', 10, { spec: stuck.spec }));
    apply(cluster, deployment('web', 10, stuck));
    apply(cluster, deployment('web', 15, stuck));
    expect(
      cluster
        .list('ReplicaSet')
        .map(({ spec }) => spec.replicas!)
        .sort((a, b) => a - b),
    ).toEqual([7, 11]);
  });

  it('drops pending pods first, then those of the most crowded node', () => {
    const cluster = clusterAtRest(host('big', '3'), host('small', '1'), deployment('web', 5));
    apply(cluster, deployment('web', 2));
    expect(nodesOf(cluster, 'web')).toEqual(['big', 'small']);
  });

  it.each([
    ['that it replaces', '2', true],
    ['of nobody', '3', false],
  ])('stalls on the room %s', (_, cpu, waitsOnOldPods) => {
    const cluster = clusterAtRest(...hosts(2, '2'), deployment('llm', 2, { cpu: '2' }));
    expect(apply(cluster, deployment('llm', 2, { ...NEW, cpu })).workloads[0]!.problems).toMatchObject([
      { kind: 'stalled', step: 1, steps: 3, newReady: 0, oldReady: 2, waitsOnOldPods },
      { kind: 'pending', summary: '0/2 nodes are available: 2 Insufficient cpu.' },
    ]);
  });
});

describe('a StatefulSet', () => {
  it.each([
    ['in order, it stops at the first pending pod', {}, 3],
    ['in parallel, it creates them all', { podManagementPolicy: 'Parallel' }, 4],
  ])('%s', (_, spec, pods) => {
    const cluster = clusterAtRest(host('n1', '2'));
    expect(apply(cluster, statefulSet('db', 4, { spec })).workloads[0]).toMatchObject({
      ready: 2,
      desired: 4,
    });
    expect(podsOfApp(cluster, 'db')).toHaveLength(pods);
  });

  it.each([
    ['every pod', {}, ['app:2', 'app:2', 'app:2']],
    [
      'down to its partition',
      { updateStrategy: { rollingUpdate: { partition: 2 } } },
      ['app:1', 'app:1', 'app:2'],
    ],
    ['only new pods under OnDelete', { updateStrategy: { type: 'OnDelete' } }, ['app:1', 'app:2', 'app:2']],
  ])('updates %s', (_, spec, expected) => {
    const cluster = clusterAtRest(...hosts(1), statefulSet('db', 1));
    expect(apply(cluster, statefulSet('db', 3, { ...NEW, spec })).verdict).toBe('ready');
    expect(images(cluster, 'db')).toEqual(expected);
  });

  it('waits for a pending pod of the old template', () => {
    const cluster = clusterAtRest(...hosts(1), statefulSet('db', 1, { cpu: '99' }));
    const [stall] = apply(cluster, statefulSet('db', 1)).workloads[0]!.problems;
    expect(stall).toMatchObject({ kind: 'stalled', step: 1, steps: 1, stuckOldPod: 'db-0' });
  });

  it.each([
    [{}, ['data-db-0', 'data-db-1'], 2],
    [{ whenScaled: 'Delete' }, ['data-db-0'], 1],
    [{ whenDeleted: 'Delete' }, ['data-db-0', 'data-db-1'], 0],
  ])('keeps its claims under %j', (persistentVolumeClaimRetentionPolicy, afterScaling, afterDeletion) => {
    const volumeClaimTemplates = [{ metadata: { name: 'data' }, spec: claimSpec('fast') }];
    const spec = { volumeClaimTemplates, persistentVolumeClaimRetentionPolicy };
    const cluster = clusterAtRest(...hosts(1), storageClass('fast'), statefulSet('db', 2, { spec }));
    apply(cluster, statefulSet('db', 1, { spec }));
    expect(
      cluster
        .list('PersistentVolumeClaim')
        .map(({ metadata }) => metadata.name)
        .sort(),
    ).toEqual(afterScaling);
    simulate(cluster, { deletions: ['sts/db'] });
    expect(cluster.list('PersistentVolumeClaim')).toHaveLength(afterDeletion);
  });
});

describe('a DaemonSet', () => {
  it('keeps its pod under a new NoSchedule taint until the next update', () => {
    const cluster = clusterAtRest(...hosts(2), daemonSet('agent'));
    apply(cluster, host('n2', '32', {}, { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }));
    expect(nodesOf(cluster, 'agent')).toEqual(['n1', 'n2']);
    apply(cluster, daemonSet('agent', NEW));
    expect(nodesOf(cluster, 'agent')).toEqual(['n1']);
  });

  it('follows the nodes, past a cordon but not past a taint', () => {
    const taints = [{ key: 'gpu', effect: 'NoSchedule' }];
    const cluster = clusterAtRest(
      host('n1'),
      host('n2', '8', {}, { unschedulable: true }),
      host('n3', '8', {}, { taints }),
      daemonSet('agent'),
    );
    expect(apply(cluster, host('n4')).workloads).toMatchObject([
      { name: 'agent', action: 'affected', desired: 3 },
    ]);
    expect(nodesOf(cluster, 'agent')).toEqual(['n1', 'n2', 'n4']);
  });

  it.each([
    [{ maxUnavailable: 1 }, 4, 5],
    [{ maxUnavailable: '30%' }, 3, 3],
    [{ maxUnavailable: 0, maxSurge: 2 }, 5, 4],
  ])('updates with %j', (rollingUpdate, fewestReady, steps) => {
    const spec = { updateStrategy: { rollingUpdate } };
    const cluster = clusterAtRest(...hosts(5), daemonSet('agent', { spec }));
    const [agent] = apply(cluster, daemonSet('agent', { ...NEW, spec })).workloads;
    expect([agent!.ready, agent!.fewestReady, agent!.timeline.length]).toEqual([5, fewestReady, steps]);
    expect(images(cluster, 'agent')).toEqual(Array(5).fill('app:2'));
  });
});

describe('a Job', () => {
  it.each([
    [{}, 1],
    [{ parallelism: 5, completions: 3 }, 3],
    [{ parallelism: 2, completions: 9, completionMode: 'Indexed' }, 2],
    [{ parallelism: 2, suspend: true }, 0],
  ])('with %j runs %i pods', (spec, ready) => {
    expect(apply(clusterAtRest(...hosts(1)), job('batch', { spec })).workloads).toMatchObject([
      { ready, desired: ready, problems: [] },
    ]);
  });

  it('fails when an eviction uses up its backoffLimit', () => {
    const cluster = clusterAtRest(...hosts(2), job('batch', { spec: { backoffLimit: 0 } }));
    expect(simulate(cluster, { drains: ['n1'] }).warnings).toMatchObject([{ kind: 'job-fails' }]);
    expect(podsOfApp(cluster, 'batch')).toEqual([]);
  });

  it('stands for one run of a CronJob', () => {
    const spec = {
      schedule: '@daily',
      jobTemplate: { spec: jobSpec('report', { spec: { parallelism: 2 } }) },
    };
    const plan = apply(clusterAtRest(...hosts(1)), object('batch/v1', 'CronJob', 'report', { spec }));
    expect(plan).toMatchObject({
      workloads: [{ kind: 'CronJob', ready: 2 }],
      warnings: [{ kind: 'cron-job' }],
    });
  });
});

describe('a node', () => {
  it('evicts the pods that do not tolerate its new NoExecute taint', () => {
    const tolerations = [{ key: 'broken', operator: 'Exists' as const }];
    const cluster = clusterAtRest(host('n1'), deployment('web', 1), barePod('probe', { tolerations }));
    const plan = apply(cluster, host('n1', '8', {}, { taints: [{ key: 'broken', effect: 'NoExecute' }] }));
    expect([nodesOf(cluster, 'web'), nodesOf(cluster, 'probe'), problemKinds(plan)]).toEqual([
      [''],
      ['n1'],
      ['pending'],
    ]);
  });
});
