/** Strimzi's Kafka and its pools. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { budget, requiringOfNodes } from './layers.js';

const STRIMZI = { apiVersion: 'kafka.strimzi.io/v1', readAgainst: 'Strimzi 1.2.0' };
const POD_SETS = [{ apiVersion: 'core.strimzi.io/v1', kind: 'StrimziPodSet' }];

/** They need the variables `pool` and `kafka`, the specs of a pool and of what it inherits from, and `clusterName`. */
const KAFKA_NODES = {
  container: 'kafka',
  countField: 'pool.replicas',
  defaults: {
    metadata: {
      labels: {
        'strimzi.io/cluster': '=clusterName',
        'strimzi.io/kind': 'Kafka',
        'app.kubernetes.io/instance': '=clusterName',
      },
    },
  },
  fields: {
    'container.resources': 'sized.resources',
    'container.securityContext': 'contained.template.kafkaContainer.securityContext',
    'template.metadata': 'placed.template.pod.metadata',
    'template.spec': 'placed.template.pod',
  },
  claims: `=(pool.?storage.volumes.orValue([pool.?storage.orValue({})]))
    .filter(disk, disk.?type.orValue('') == 'persistent-claim')
    .map(disk, {'metadata': {'name': has(disk.id) ? 'data-' + string(disk.id) : 'data'}, 'spec': {
      'accessModes': ['ReadWriteOnce'], 'storageClassName': disk.?class, 'resources': {'requests': {'storage': disk.size}},
      'selector': disk.?selector.optMap(labels, {'matchLabels': labels})
    }})`,
} satisfies Partial<PodSetDescription>;

/** A pool inherits each of these parts as a whole, unless it has its own. */
const INHERITED = {
  sized: '=has(pool.resources) ? pool : kafka',
  contained: '=pool.?template.kafkaContainer.hasValue() ? pool : kafka',
  placed: '=pool.?template.pod.hasValue() ? pool : kafka',
};

const IN_RACKS = requiringOfNodes(
  'placed.?template.pod.orValue({})',
  "isBroker ? [?kafka.?rack.topologyKey.optMap(key, {'key': key, 'operator': 'Exists'})] : []",
);

const kafkaNodePool: KindDescription = {
  ...STRIMZI,
  kind: 'KafkaNodePool',
  scalable: true,
  via: POD_SETS,
  uses: { clusters: { apiVersion: STRIMZI.apiVersion, kind: 'Kafka' } },
  variables: {
    pool: '=self.spec',
    clusterName: "=self.metadata.?labels['strimzi.io/cluster'].orValue('')",
    kafka: `=clusters.filter(k, k.metadata.name == clusterName && k.metadata.?namespace.orValue('default') == self.metadata.namespace)
      .map(k, k.spec.kafka).first().orValue({})`,
    ...INHERITED,
    isBroker: "='broker' in pool.?roles.orValue([])",
  },
  podSets: [
    {
      ...KAFKA_NODES,
      name: 'nodes',
      objectName: "=clusterName + '-' + self.metadata.name",
      labels: { 'strimzi.io/pool-name': '=self.metadata.name' },
      overrides: [
        {
          metadata: {
            labels: {
              'strimzi.io/name': "=clusterName + '-kafka'",
              'strimzi.io/component-type': 'kafka',
              'strimzi.io/broker-role': '=string(isBroker)',
              'strimzi.io/controller-role': "=string('controller' in pool.?roles.orValue([]))",
              'app.kubernetes.io/name': 'kafka',
            },
          },
        },
        IN_RACKS,
      ],
      update: {
        type: 'RollingUpdate',
        restartsOn: ['kafka.version', 'kafka.image', 'kafka.listeners', 'pool.jvmOptions'],
      },
    },
  ],
};

/** Its brokers are those of its pools, unless it is from before there were any. */
const kafka: KindDescription = {
  ...STRIMZI,
  kind: 'Kafka',
  via: POD_SETS,
  uses: { pools: { apiVersion: STRIMZI.apiVersion, kind: 'KafkaNodePool' } },
  variables: {
    clusterName: '=self.metadata.name',
    ownPools: `=pools.filter(p, p.metadata.?labels['strimzi.io/cluster'].orValue('') == clusterName
      && p.metadata.?namespace.orValue('default') == self.metadata.namespace)`,
    nodes:
      '=size(ownPools) > 0 ? ownPools.map(p, p.spec.replicas).sum() : self.spec.?kafka.replicas.orValue(0)',
  },
  creates: `=nodes == 0 ? [] : [${budget(
    "clusterName + '-kafka'",
    `{'minAvailable': [nodes - self.spec.?kafka.template.podDisruptionBudget.maxUnavailable.orValue(1), 0].max(),
      'selector': {'matchLabels': {'strimzi.io/cluster': clusterName, 'strimzi.io/name': clusterName + '-kafka', 'strimzi.io/kind': 'Kafka'}}}`,
  )}]`,
  podSets: [
    {
      ...KAFKA_NODES,
      name: '=item',
      forEach:
        "=['kafka', 'zookeeper'].filter(part, size(ownPools) == 0 && self.spec[?part].replicas.hasValue())",
      variables: { pool: '=self.spec[item]', kafka: '=pool', ...INHERITED, isBroker: true },
      container: '=item',
      labels: { 'strimzi.io/name': "=clusterName + '-' + item" },
      overrides: IN_RACKS,
      update: {
        type: 'RollingUpdate',
        restartsOn: ['pool.version', 'pool.image', 'pool.listeners', 'pool.jvmOptions'],
      },
    },
    {
      name: 'entity-operator',
      when: '=has(self.spec.entityOperator)',
      runsAs: 'Deployment',
      labels: { 'strimzi.io/name': "=clusterName + '-entity-operator'" },
      defaults: `=[{'spec': {'containers': ['topic', 'user'].map(part, {
        'name': part + '-operator',
        'resources': self.spec.entityOperator[?(part + 'Operator')].resources,
        'securityContext': self.spec.entityOperator.?template[?(part + 'OperatorContainer')].securityContext
      })}}]`,
      fields: { 'template.spec': 'self.spec.entityOperator.template.pod' },
      update: { type: 'Recreate' },
    },
    {
      name: '=item',
      forEach: { cruiseControl: 'cruise-control', kafkaExporter: 'kafka-exporter' },
      when: '=key in self.spec',
      variables: { part: '=self.spec[key]' },
      runsAs: 'Deployment',
      labels: { 'strimzi.io/name': "=clusterName + '-' + item" },
      fields: { 'container.resources': 'part.resources', 'template.spec': 'part.template.pod' },
      defaults: `={'spec': {'containers': [{'name': item, 'resources': {},
        'securityContext': part.?template.cruiseControlContainer.or(part.?template.container).securityContext}]}}`,
      update: { type: 'RollingUpdate', maxSurge: 1, maxUnavailable: 0 },
    },
  ],
};

export const KAFKA: readonly KindDescription[] = [kafka, kafkaNodePool];
