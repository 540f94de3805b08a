import { describe, expect, it } from 'vitest';
import { described, RESTRICTED, SAFE_POD, SETTING } from '../../../../test/support/descriptions.js';
import { apply, clusterAtRest, object, quota } from '../../../../test/support/simulation.js';
import type { KubeObject } from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { Planner } from '../../../planner/planner.js';

const HUGE = { requests: { memory: '1Ti' } };
const SMALL = { limits: { cpu: '1', memory: '1Gi' } };
const onePerHost = (matchLabels: object) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [
    { topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels } },
  ],
});

const postgres = (spec: object = {}, metadata?: object) =>
  described('Cluster.', { instances: 3, storage: { size: '1Gi' }, ...spec }, metadata);
const kafka = (own: object = {}, spec: object = {}) => described('Kafka.', { kafka: own, ...spec });
const pool = (replicas: number, spec: object = {}) =>
  described(
    'KafkaNodePool',
    { replicas, roles: ['broker'], ...spec },
    { labels: { 'strimzi.io/cluster': 'x' } },
  );
const search = (set: object = {}, spec: object = {}) =>
  described('Elasticsearch', { nodeSets: [{ name: 'a', count: 3, ...set }], ...spec });
const prometheus = (spec: object) => described('Prometheus', spec);

const verdictOn = (existing: KubeObject[], ...change: KubeObject[]) =>
  apply(clusterAtRest(...SETTING, ...existing), ...change).verdict;

describe.each([
  postgres({ resources: SMALL }),
  search({ resources: SMALL, podTemplate: { spec: { initContainers: [{ name: 'plugins' }] } } }),
  prometheus({ resources: SMALL, securityContext: SAFE_POD }),
  described('Alertmanager', { resources: SMALL, securityContext: SAFE_POD }),
])('the pods of a $kind', (workload) => {
  it('pass the restricted level, and a quota of limits', () => {
    expect(verdictOn([RESTRICTED, quota({ 'limits.cpu': '99', 'limits.memory': '99Gi' })], workload)).toBe(
      'ready',
    );
  });
});

it.each([
  ['a Thanos sidecar', [prometheus({ thanos: { resources: HUGE } })]],
  [
    "a claim's selector",
    [
      prometheus({
        storage: {
          volumeClaimTemplate: {
            spec: {
              storageClassName: '',
              selector: { matchLabels: { a: 'b' } },
              resources: { requests: { storage: '1Gi' } },
            },
          },
        },
      }),
    ],
  ],
  ['Cruise Control', [kafka({}, { cruiseControl: { resources: HUGE } }), pool(1)]],
  ['racks', [kafka({ rack: { topologyKey: 'rack' } }), pool(1)]],
  [
    'an inherited anti-affinity',
    [
      kafka({
        template: {
          pod: { affinity: { podAntiAffinity: onePerHost({ 'strimzi.io/broker-role': 'true' }) } },
        },
      }),
      pool(4, { template: { perPodService: {} } }),
    ],
  ],
  ["a node set's resources", [search({ resources: HUGE })]],
  ['zone awareness', [search({ zoneAwareness: {} })]],
  [
    "a tablespace's class",
    [postgres({ tablespaces: [{ name: 'cold', storage: { size: '1Gi', storageClass: 'gone' } }] })],
  ],
  [
    'its own anti-affinity beside another',
    [
      postgres({
        instances: 4,
        affinity: {
          podAntiAffinityType: 'required',
          additionalPodAntiAffinity: onePerHost({ app: 'other' }),
        },
      }),
    ],
  ],
  [
    'an inherited label',
    [
      postgres({
        instances: 4,
        inheritedMetadata: { labels: { app: 'db' } },
        affinity: { additionalPodAntiAffinity: onePerHost({ app: 'db' }) },
      }),
    ],
  ],
])('a workload can be blocked by %s', (_, change) => {
  expect(verdictOn([], ...change)).toBe('blocked');
});

describe('budgets follow their workload', () => {
  const masters = (count: number) => [
    { name: 'master', count, config: { 'node.roles': ['master'] } },
    { name: 'data', count: 2, config: { 'node.roles': ['data_hot', 'ingest'] } },
  ];

  it.each([
    [[postgres()], [postgres({ instances: 4 })], { x: 2, 'x-primary': 1 }],
    [[postgres()], [postgres({ instances: 2 })], { 'x-primary': 1 }],
    [[postgres()], [postgres({ enablePDB: false })], {}],
    [
      [postgres({ instances: 1 })],
      [postgres({ instances: 1, nodeMaintenanceWindow: { inProgress: true } })],
      {},
    ],
    [[kafka(), pool(3)], [pool(2)], { 'x-kafka': 1 }],
    [
      [kafka(), pool(3)],
      [kafka({ template: { podDisruptionBudget: { maxUnavailable: 0 } } })],
      { 'x-kafka': 3 },
    ],
    [[], [search({}, { nodeSets: masters(3) })], { 'x-es-default': 4 }],
    [[], [search({}, { nodeSets: masters(1) })], { 'x-es-default': 3 }],
    [[search()], [search({}, { podDisruptionBudget: {} })], {}],
  ])('%#', (existing, change, expected) => {
    const stored = Planner.of([...SETTING, ...existing]).predict({ manifests: [{ object: SETTING[0]! }] });
    const objects = Planner.of(stored).predict({ manifests: change.map((each) => ({ object: each })) });
    const budgets = objects.filter(({ kind }) => kind === 'PodDisruptionBudget');
    expect(
      Object.fromEntries(budgets.map(({ metadata, spec }) => [metadata.name, spec.minAvailable])),
    ).toEqual(expected);
  });

  it('and one that the operator never made stays away', () => {
    const cluster = clusterAtRest(...SETTING, kafka(), pool(3));
    cluster.remove(cluster.list('PodDisruptionBudget')[0]!);
    apply(cluster, pool(4));
    expect(cluster.list('PodDisruptionBudget')).toEqual([]);
  });
});

it("Elasticsearch's operator replaces the pods of an OnDelete StatefulSet itself", () => {
  const cluster = clusterAtRest(...SETTING, search());
  cluster.put(withField(cluster.list('StatefulSet')[0]!, ['spec', 'updateStrategy'], { type: 'OnDelete' }));
  expect(apply(cluster, search({}, { version: '9.1.0' })).workloads[0]!.placements).toHaveLength(3);
});

it('a hibernating database runs no pods', () => {
  const cluster = clusterAtRest(...SETTING, postgres());
  apply(cluster, postgres({}, { annotations: { 'cnpg.io/hibernation': 'on' } }));
  expect(cluster.list('Pod')).toEqual([]);
});

it('a catalogue of images makes no pods', () => {
  const catalogue = object('postgresql.cnpg.io/v1', 'ImageCatalog', 'x', {
    spec: { images: [{ major: 18, image: 'pg:18' }] },
  });
  expect(verdictOn([], catalogue)).toBe('ready');
});
