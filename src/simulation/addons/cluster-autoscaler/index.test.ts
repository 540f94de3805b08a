import { describe, expect, it } from 'vitest';
import { adviceIn, withContainer } from '../../../../test/support/advice.js';
import {
  autoscalerStatus,
  configMap,
  launchesIn,
  planWith,
  poolMessages,
} from '../../../../test/support/autoscalers.js';
import { applying, deployment, host, object, withMetadata } from '../../../../test/support/simulation.js';
import { ZONE } from '../../../api/objects/labels.js';
import { withField } from '../../../api/objects/plain-data.js';

/** Cordoned, so that it only shows what its group launches. */
const member = (name: string, cpu: string, labels: object) =>
  host(name, cpu, labels, { unschedulable: true });
const inGroup = (group: string, cpu: string, labels = {}) =>
  member(`${group}-1`, cpu, { 'eks.amazonaws.com/nodegroup': group, ...labels });
const flags = (...args: string[]) =>
  withMetadata(
    deployment('cluster-autoscaler', 1, {
      ...withContainer({ args }),
      schedulingGates: [{ name: 'elsewhere' }],
    }),
    { namespace: 'kube-system' },
  );
const TWO_SIZES = [inGroup('small', '4'), inGroup('large', '16'), autoscalerStatus({ small: 9, large: 9 })];
const plan = (existing, workload = deployment('web', 4, { cpu: '3' }), machines = {}) =>
  planWith(existing, applying(workload), machines);

describe('expanders', () => {
  const priorities = configMap('cluster-autoscaler-priority-expander', {
    priorities: '10: [".*"]\n50: ["^lar"]',
  });
  it.each([
    ['least-waste', deployment('web', 1, { cpu: '3' }), '1 node group small'],
    ['least-nodes', deployment('web', 4, { cpu: '3' }), '1 node group large'],
    ['priority', deployment('web', 1, { cpu: '3' }), '1 node group large'],
  ])('%s', (expander, workload, launch) => {
    expect(launchesIn(plan([...TWO_SIZES, priorities, flags(`--expander=${expander}`)], workload))).toEqual([
      launch,
    ]);
  });
});

describe('finds the nodes of a group', () => {
  const gke =
    'https://www.googleapis.com/compute/v1/projects/p/zones/a/instanceGroups/gke-prod-gpu-1a2b3c4d-grp';
  it.each([
    ['on GKE', gke, member('gke-prod-gpu-1a2b3c4d-x9z1', '4', { 'cloud.google.com/gke-nodepool': 'gpu' })],
    ['on AKS', 'aks-gpu-12345678-vmss', member('aks-gpu-12345678-vmss000000', '4', { agentpool: 'gpu' })],
    ['on EKS', 'eks-gpu-0ac2e1f3-1111-2222-3333-444455556666', inGroup('gpu', '4')],
  ])('%s', (_, name, node) => {
    expect(launchesIn(plan([node, autoscalerStatus({ [name]: 9 })]))).toEqual(['4 node group gpu']);
  });
});

it('balances like groups if it is told to', () => {
  const zones = [
    inGroup('a', '4', { [ZONE]: 'a' }),
    inGroup('b', '4', { [ZONE]: 'b' }),
    autoscalerStatus({ a: 9, b: 9 }),
  ];
  expect(launchesIn(plan(zones))).toEqual(['4 node group a a']);
  expect(launchesIn(plan([...zones, flags('--balance-similar-node-groups')]))).toEqual([
    '2 node group a a',
    '2 node group b b',
  ]);
});

it('stops at the maximum, which a fix raises by hand', () => {
  const result = plan([inGroup('small', '4'), autoscalerStatus({ small: 3 })]);
  expect([result.verdict, poolMessages(result)]).toEqual(['blocked', ['it is at its maximum of 3 nodes']]);
  expect(adviceIn(result).fixes).toContainEqual(
    expect.objectContaining({ title: 'a maximum of 5 for node group small', revisions: [] }),
  );
});

it("stops at the cluster's limit", () => {
  const result = plan([inGroup('small', '4'), autoscalerStatus({ small: 9 }), flags('--max-nodes-total=2')]);
  expect(poolMessages(result)).toEqual([
    "another node would pass the autoscaler's limit of 2 nodes for the cluster",
  ]);
});

it('launches nothing for an expendable pod', () => {
  const low = object('scheduling.k8s.io/v1', 'PriorityClass', 'low', { value: -11 });
  const result = plan([...TWO_SIZES, low], deployment('web', 1, { priorityClassName: 'low' }));
  expect([result.verdict, poolMessages(result)[0]]).toEqual([
    'blocked',
    expect.stringContaining('-11, is below -10'),
  ]);
});

describe('a group with no nodes', () => {
  const empty = [host('n1', '1'), autoscalerStatus({ gpu: 9 })];

  it('scales from its template in the machines file', () => {
    const nodeGroups = [
      { name: 'gpu', labels: { pool: 'gpu' }, allocatable: { cpu: '8', memory: '8Gi' }, price: 1.5 },
    ];
    const result = plan(empty, undefined, { nodeGroups });
    expect([launchesIn(result), result.nodes.hourlyCost]).toEqual([['2 node group gpu'], 3]);
  });

  it("takes its zone from its URL, and its disk from the cluster's nodes", () => {
    const name =
      'https://www.googleapis.com/compute/v1/projects/p/zones/b/instanceGroups/gke-c-gpu-1234abcd-grp';
    const existing = [
      withField(inGroup('small', '1'), ['status', 'allocatable', 'ephemeral-storage'], '40Gi'),
      autoscalerStatus({ [name]: 9 }),
    ];
    const workload = deployment('web', 1, {
      nodeSelector: { [ZONE]: 'b' },
      ...withContainer({ resources: { requests: { 'ephemeral-storage': '1Gi' } } }),
    });
    expect(
      plan(existing, workload, { nodeGroups: [{ name, allocatable: { cpu: '8', memory: '8Gi' } }] }).verdict,
    ).toBe('ready');
  });

  it('leaves the verdict unknown without one', () => {
    expect(plan(empty).unknowns).toMatchObject([
      { settle: expect.stringContaining('nodeGroups describe gpu') },
    ]);
  });
});

it("can't tell when a group that is backing off will scale", () => {
  const scaleUp = { status: 'Backoff', backoffInfo: { errorMessage: 'out of stock' } };
  const result = plan([inGroup('small', '4'), autoscalerStatus({ small: 9 }, { small: { scaleUp } })]);
  expect([result.verdict, poolMessages(result)[0]]).toEqual([
    'unknown',
    expect.stringContaining('out of stock'),
  ]);
});

describe('the autoscaler', () => {
  const small = [inGroup('small', '4'), autoscalerStatus({ small: 9 })];

  it('takes a flag and its value as two words', () => {
    expect(launchesIn(plan([...small, flags('--max-nodes-total', '3')]))).toEqual(['2 node group small']);
  });

  it('follows a change to --nodes', () => {
    const change = applying(flags('--nodes=0:2:small'), deployment('web', 4, { cpu: '3' }));
    expect(launchesIn(planWith([...small, flags('--nodes=0:9:small')], change, {}))).toEqual([
      '1 node group small',
    ]);
  });

  it('launches nothing while it is scaled to zero, or has halted', () => {
    const status = JSON.stringify({
      clusterWide: { health: { status: 'Unhealthy' } },
      nodeGroups: [{ name: 'small', health: { maxSize: 9 } }],
    });
    const halted = [small[0], configMap('cluster-autoscaler-status', { status })];
    expect([plan([...small, deployment('cluster-autoscaler', 0)]).verdict, plan(halted).verdict]).toEqual([
      'unknown',
      'unknown',
    ]);
  });
});
