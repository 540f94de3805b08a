import { describe, expect, it } from 'vitest';
import {
  gpuNode,
  gpuNodes,
  gpuPods,
  jobSet,
  readiness,
  replicatedJob,
} from '../../../../test/support/operated.js';
import {
  apply,
  clusterAtRest,
  problemKinds,
  problemMessages,
  withMetadata,
} from '../../../../test/support/simulation.js';
import { simulate } from '../../simulate.js';

const driver = (gpus: number) => replicatedJob('driver', 1, gpuPods(gpus));
const workers = (rest: object = {}, spec: object = {}) => replicatedJob('workers', 2, gpuPods(8), rest, spec);

it.each([
  ['in any order', jobSet([driver(9), workers()]), '2/3'],
  ['in order', jobSet([driver(9), workers()], { startupPolicy: { startupPolicyOrder: 'InOrder' } }), '0/3'],
  [
    'after what they depend on',
    jobSet([driver(9), workers({ dependsOn: [{ name: 'driver', status: 'Ready' }] })]),
    '0/3',
  ],
  [
    'in the room of one that has completed',
    jobSet([driver(8), workers({ dependsOn: [{ name: 'driver', status: 'Complete' }] })]),
    '2/2',
  ],
])('starts its Jobs %s', (_, set, train) => {
  expect(readiness(apply(clusterAtRest(...gpuNodes(2)), set))).toEqual({ train });
});

it('gives each Job a domain of its own', () => {
  const nodes = ['a1', 'a2', 'b1', 'b2'].map((name) => gpuNode(name, 16, { rack: name[0] }));
  const exclusive = (replicas: number) =>
    withMetadata(jobSet([workers({ replicas })]), {
      annotations: { 'alpha.jobset.sigs.k8s.io/exclusive-topology': 'rack' },
    });
  expect(
    [2, 3].map((replicas) => readiness(apply(clusterAtRest(...nodes), exclusive(replicas))).train),
  ).toEqual(['4/4', '4/6']);
});

it('sends each Job to the nodes that were prepared for it, if it is told to', () => {
  const taints = [{ key: 'alpha.jobset.sigs.k8s.io/no-schedule', value: 'true', effect: 'NoSchedule' }];
  const prepared = gpuNode(
    'a',
    16,
    { 'alpha.jobset.sigs.k8s.io/namespaced-job': 'default_train-workers-0' },
    { taints },
  );
  const set = withMetadata(jobSet([workers()]), {
    annotations: {
      'alpha.jobset.sigs.k8s.io/exclusive-topology': 'rack',
      'alpha.jobset.sigs.k8s.io/node-selector': 'true',
    },
  });
  expect(
    [prepared, gpuNode('b', 16, { rack: 'b' })].map((node) => apply(clusterAtRest(node), set).verdict),
  ).toEqual(['ready', 'blocked']);
});

describe('when an eviction fails one of its Jobs', () => {
  const drained = (maxRestarts: number) => {
    const cluster = clusterAtRest(
      ...gpuNodes(4),
      jobSet([driver(8), workers({}, { backoffLimit: 0 })], { failurePolicy: { maxRestarts } }),
    );
    const worker = cluster.list('Pod').find(({ metadata }) => metadata.name.includes('workers'))!;
    return simulate(cluster, { drains: [worker.spec.nodeName!] });
  };

  it('starts all of them again', () => {
    expect(drained(1).workloads).toMatchObject([{ ready: 3, fewestReady: 0 }]);
  });

  it('fails once it has no restart left', () => {
    expect(drained(0).warnings).toMatchObject([
      { kind: 'job-fails', message: expect.stringContaining('maxRestarts is 0') },
    ]);
  });
});

it('refuses a new template', () => {
  const cluster = clusterAtRest(...gpuNodes(1), jobSet([driver(8)]));
  expect(problemMessages(apply(cluster, jobSet([driver(4)])))[0]).toContain('is immutable');
});

it('is blocked while suspended if its pods could never run', () => {
  expect(problemKinds(apply(clusterAtRest(...gpuNodes(1)), jobSet([driver(9)], { suspend: true })))).toEqual([
    'stuck-later',
    'pending',
  ]);
});
