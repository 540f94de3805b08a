import { describe, expect, it } from 'vitest';
import { node, pod } from '../../test/support/objects.js';
import { Cluster } from '../cluster/cluster.js';
import { DEFAULT_CONFIG } from '../scheduler/config.js';
import { placeOnCluster } from './on-cluster.js';
import type { Preference } from './service.js';

const cluster = new Cluster([
  node('a', { labels: { env: 'prod', region: 'east' } }),
  node('b', { labels: { env: 'prod', region: '' }, allocatable: { 'nvidia.com/gpu': '2' } }),
  node('c', { labels: { env: 'qa' } }),
  node('cordoned', { unschedulable: true }),
  node('tainted', { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] }),
  pod('db', { nodeName: 'a', requests: { cpu: '3' }, priority: -10 }),
]);

function place(replicas: number, labels: string[], preference?: Partial<Preference>) {
  const placementPreference = preference && { nodeIds: [], labels: {}, ...preference };
  const service = { name: 'web', labels, replicas: BigInt(replicas), placementPreference };
  const placement = placeOnCluster(service, cluster, DEFAULT_CONFIG);
  return placement.kind === 'placed' ? placement.nodes.map(({ id }) => id).join(' ') : placement.explanation;
}

describe('placeOnCluster', () => {
  it.each<[string, number, string[], Partial<Preference> | undefined, string]>([
    ['uses only free capacity on open nodes', 4, ['berth/cpu=2', 'team=shop'], undefined, 'b b c c'],
    ['counts memory', 3, ['berth/memory=5Gi'], undefined, 'a b c'],
    ['counts an extended resource', 2, ['berth/nvidia.com/gpu=1'], undefined, 'b b'],
    ["keeps Stellar's wildcard", 2, [], { labels: { region: 'west' } }, 'b b'],
    [
      "keeps Stellar's union",
      2,
      ['berth/cpu=3'],
      { nodeIds: ['c', 'missing'], labels: { env: 'prod' } },
      'b c',
    ],
  ])('%s', (_, replicas, labels, preference, expected) => {
    expect(place(replicas, labels, preference)).toBe(expected);
  });

  it('says how many fit and why no more do, and evicts nothing', () => {
    expect(place(5, ['berth/cpu=2'])).toMatchInlineSnapshot(`
      "web has room for 4 of 5 replicas: 0/5 nodes are available: 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable, 3 Insufficient cpu.
        3 nodes (a, b, c): needs 2 cpu; at most 1 free, on a; pod default/db holds 3
        1 node (cordoned): cordoned
        1 node (tainted): taint dedicated:NoSchedule is not tolerated"
    `);
    expect(place(1, [], { nodeIds: ['missing'] })).toMatchInlineSnapshot(`
      "web has room for 0 of 1 replica: 0/5 nodes are available: 5 node(s) didn't satisfy plugin(s) [NodeAffinity].
        5 nodes (all): it may only run on missing"
    `);
  });

  it('leaves the cluster as it was', () => {
    const before = cluster.objects();
    place(4, ['berth/cpu=2']);
    place(5, ['berth/cpu=2']);
    expect(cluster.objects()).toEqual(before);
  });

  it.each([
    ['berth/cpu=lots', 'must be a quantity'],
    ['berth/cpu', 'must be a quantity'],
    ['berth/memory=-1Gi', 'must not be negative'],
    ['berth/cpus=1', 'the resource must be cpu, memory'],
    ['berth/nvidia.com/gpu=500m', 'whole units'],
  ])('refuses the label %s', (label, problem) => {
    expect(() => place(1, [label])).toThrow(problem);
  });
});
