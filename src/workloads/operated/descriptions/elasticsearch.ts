/** Elastic Cloud on Kubernetes' Elasticsearch. */
import type { KindDescription } from '../description.js';
import { budget, DEFAULT_SECCOMP, requiringOfNodes, UNPRIVILEGED } from './layers.js';

const CLUSTER_NAME = 'elasticsearch.k8s.elastic.co/cluster-name';
const SET_NAME = 'elasticsearch.k8s.elastic.co/statefulset-name';

/** A set that names no roles has them all. */
const nodesWith = (role: string): string => `self.spec.nodeSets
  .filter(set, set.?config[?'node.roles'].or(set.?config.node.roles).orValue(['${role}']).exists(each, each.startsWith('${role}')))
  .map(set, set.?count.orValue(0)).sum()`;

export const elasticsearch: KindDescription = {
  apiVersion: 'elasticsearch.k8s.elastic.co/v1',
  kind: 'Elasticsearch',
  readAgainst: 'ECK 3.5.0',
  variables: {
    nodes: '=self.spec.nodeSets.map(set, set.?count.orValue(0)).sum()',
    hasSpares: `=!(1 in [${['master', 'data', 'ingest'].map(nodesWith).join(', ')}])`,
    zoneKeys:
      "=self.spec.nodeSets.filter(set, has(set.zoneAwareness)).map(set, set.zoneAwareness.?topologyKey.orValue('topology.kubernetes.io/zone'))",
  },
  creates: `=has(self.spec.podDisruptionBudget) && !has(self.spec.podDisruptionBudget.spec) ? [] : [${budget(
    "self.metadata.name + '-es-default'",
    `self.spec.?podDisruptionBudget.spec.orValue({
      'minAvailable': nodes - (nodes == 1 || hasSpares ? 1 : 0), 'selector': {'matchLabels': {'${CLUSTER_NAME}': self.metadata.name}}
    })`,
  )}]`,
  podSets: [
    {
      name: '=item.name',
      forEach: '=self.spec.nodeSets',
      variables: {
        setName: "=self.metadata.name + '-es-' + item.name",
        pod: '=item.?podTemplate.spec.orValue({})',
        stated: "=pod.?containers.orValue([]).filter(c, c.name == 'elasticsearch')[?0].resources",
        resources: "=stated.or(item.?resources).orValue({'limits': {'memory': '2Gi'}})",
      },
      runsAs: 'StatefulSet',
      objectName: '=setName',
      countField: 'item.count',
      container: 'elasticsearch',
      labels: { [SET_NAME]: '=setName' },
      defaults: [
        { metadata: { labels: { [CLUSTER_NAME]: '=self.metadata.name' } } },
        `={'spec': {'securityContext': {${DEFAULT_SECCOMP}},
          'containers': [{'name': 'elasticsearch', 'resources': resources, 'securityContext': {${UNPRIVILEGED}, 'runAsNonRoot': true}}],
          'initContainers': pod.?initContainers.orValue([]).map(c, {'name': c.name,
            'resources': c.?resources.orValue(resources), 'securityContext': c.?securityContext.orValue({${UNPRIVILEGED}, 'runAsNonRoot': true})})
        }}`,
        `=!has(item.zoneAwareness) ? {} : {'spec': {'topologySpreadConstraints': [{
          'topologyKey': zoneKeys[0], 'maxSkew': 1, 'whenUnsatisfiable': 'DoNotSchedule',
          'labelSelector': {'matchLabels': {'${CLUSTER_NAME}': self.metadata.name, '${SET_NAME}': setName}}
        }]}}`,
      ],
      fields: { template: 'item.podTemplate', 'container.resources': 'item.resources' },
      overrides: requiringOfNodes(
        'pod',
        `size(zoneKeys) == 0 ? [] : [{'key': zoneKeys[0],
          'operator': item.?zoneAwareness.zones.hasValue() ? 'In' : 'Exists', 'values': item.?zoneAwareness.zones}]`,
      ),
      claims: `=item.?volumeClaimTemplates.orValue(pod.?volumes.orValue([]).exists(v, v.name == 'elasticsearch-data') ? [] : [{
        'metadata': {'name': 'elasticsearch-data'},
        'spec': {'accessModes': ['ReadWriteOnce'], 'resources': {'requests': {'storage': '1Gi'}}}
      }])`,
      update: { type: 'RollingUpdate', restartsOn: ['self.spec.version', 'self.spec.image', 'item.config'] },
    },
  ],
  status: {
    ready: "=self.status.phase == 'Ready' && self.status.health != 'red'",
    failed: "=self.status.phase == 'Invalid'",
  },
};
