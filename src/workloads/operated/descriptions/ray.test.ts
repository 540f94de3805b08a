import { describe, expect, it } from 'vitest';
import { gpuNodes, gpuPods } from '../../../../test/support/operated.js';
import { apply, clusterAtRest, object } from '../../../../test/support/simulation.js';
import { demandOf } from '../../../cluster/demand.js';

const cluster = (template: object = gpuPods(8), settings: object = {}) => ({
  headGroupSpec: { template: gpuPods(0) },
  workerGroupSpecs: [{ groupName: 'gpu', replicas: 5, template }],
  ...settings,
});
const service = (rayClusterConfig: object, spec: object = {}) =>
  object('ray.io/v1', 'RayService', 'x', { spec: { rayClusterConfig, ...spec } });

describe('a RayService with one node to spare', () => {
  const newer = cluster(gpuPods(8, {}, {}, 'app:2'));
  const inSteps = (maxSurgePercent: number) => ({
    upgradeStrategy: { type: 'NewClusterWithIncrementalUpgrade', clusterUpgradeOptions: { maxSurgePercent } },
  });

  it.each([
    ['a toleration', service(cluster(gpuPods(8, { tolerations: [{ operator: 'Exists' }] }))), 'ready', 0],
    [
      "the autoscaler's options",
      service(cluster(undefined, { autoscalerOptions: { idleTimeoutSeconds: 9 } })),
      'blocked',
      2,
    ],
    ['an image, in steps of 20%', service(newer, inSteps(20)), 'ready', 6],
    ['an image, in steps of 40%', service(newer, inSteps(40)), 'blocked', 2],
  ])('takes a change of %s', (_, next, verdict, placed) => {
    const plan = apply(clusterAtRest(...gpuNodes(6), service(cluster())), next);
    expect([plan.verdict, plan.workloads[0]!.placements.length]).toEqual([verdict, placed]);
  });

  it.each([
    ['keeps its workers where it asks for fewer', gpuPods(8), 'ready'],
    ['starts a smaller cluster beside all of the old one', gpuPods(8, {}, {}, 'app:2'), 'blocked'],
  ])('%s', (_, template, verdict) => {
    const running = clusterAtRest(...gpuNodes(6), service(cluster()));
    const old = running.list('Pod');
    const smaller = cluster(template, { workerGroupSpecs: [{ groupName: 'gpu', replicas: 2, template }] });
    expect(apply(running, service(smaller)).verdict).toBe(verdict);
    expect(old.filter((pod) => !running.current(pod))).toEqual([]);
  });

  it('stops its pods when it is suspended', () => {
    const running = clusterAtRest(...gpuNodes(6), service(cluster()));
    apply(running, service(cluster(), { suspend: true }));
    expect(running.list('Pod')).toEqual([]);
  });
});

it("a RayJob's submitter may run beside its head", () => {
  const job = object('ray.io/v1', 'RayJob', 'x', {
    spec: { submissionMode: 'SidecarMode', rayClusterSpec: { headGroupSpec: { template: gpuPods(0) } } },
  });
  const pods = clusterAtRest(...gpuNodes(1), job).list('Pod');
  expect(pods.map((pod) => demandOf(pod).requests.get('cpu'))).toEqual([500]);
});
