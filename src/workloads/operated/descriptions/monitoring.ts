/** The Prometheus Operator's kinds, which state a pod's fields beside their own. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { UNPRIVILEGED } from './layers.js';

const OPERATOR = {
  apiVersion: 'monitoring.coreos.com/v1',
  readAgainst: 'Prometheus Operator 0.93.0',
  scalable: true,
};

const POD_FIELDS =
  `containers initContainers volumes nodeSelector affinity tolerations topologySpreadConstraints
  priorityClassName serviceAccountName securityContext hostNetwork`.split(/\s+/);

/** It needs the variables `program` and `requests`. */
const SERVER = {
  runsAs: 'StatefulSet',
  countField: 'self.spec.replicas',
  container: '=program',
  defaults: [
    {
      metadata: {
        labels: { 'app.kubernetes.io/name': '=program', 'app.kubernetes.io/instance': '=self.metadata.name' },
      },
    },
    `={'spec': {'containers': ([
      {'name': program, 'resources': {'requests': requests}},
      {'name': 'config-reloader', 'resources': {'limits': {'cpu': '10m', 'memory': '50Mi'}}}
    ] + [?self.spec.?thanos.optMap(thanos, {'name': 'thanos-sidecar', 'resources': thanos.?resources.orValue({})})])
      .map(c, {'name': c.name, 'resources': c.resources, 'securityContext': {${UNPRIVILEGED}}})}}`,
  ],
  fields: {
    'template.metadata': 'self.spec.podMetadata',
    ...Object.fromEntries(POD_FIELDS.map((field) => [`template.spec.${field}`, `self.spec.${field}`])),
    'container.image': 'self.spec.image',
    'container.resources': 'self.spec.resources',
  },
  claims: `=self.spec.?storage.emptyDir.or(self.spec.?storage.ephemeral).hasValue() ? optional.none()
    : self.spec.?storage.volumeClaimTemplate.optMap(claim, [{
    'metadata': {'name': claim.?metadata.name.orValue(program + '-' + self.metadata.name + '-db')},
    'spec': {
      'accessModes': claim.spec.?accessModes.orValue(['ReadWriteOnce']),
      'storageClassName': claim.spec.?storageClassName,
      'selector': claim.spec.?selector,
      'resources': claim.spec.resources
    }
  }])`,
  update: {
    type: "=self.spec.?updateStrategy.type.orValue('') == 'OnDelete' ? 'None' : 'RollingUpdate'",
    restartsOn: [
      'version',
      'retention',
      'retentionSize',
      'logLevel',
      'externalUrl',
      'secrets',
      'configMaps',
    ].map((field) => `self.spec.${field}`),
  },
} satisfies Partial<PodSetDescription>;

export const MONITORING: readonly KindDescription[] = [
  {
    ...OPERATOR,
    kind: 'Prometheus',
    variables: { program: 'prometheus', requests: {} },
    podSets: [
      {
        ...SERVER,
        name: "='shard-' + string(item)",
        forEach: '=lists.range(self.spec.?shards.orValue(1))',
        objectName: "='prometheus-' + self.metadata.name + (item > 0 ? '-shard-' + string(item) : '')",
        labels: { 'operator.prometheus.io/shard': '=string(item)', prometheus: '=self.metadata.name' },
        overrides: { metadata: { labels: { 'operator.prometheus.io/name': '=self.metadata.name' } } },
      },
    ],
  },
  {
    ...OPERATOR,
    kind: 'Alertmanager',
    variables: { program: 'alertmanager', requests: { memory: '200Mi' } },
    podSets: [
      {
        ...SERVER,
        name: 'main',
        objectName: "='alertmanager-' + self.metadata.name",
        labels: { alertmanager: '=self.metadata.name' },
      },
    ],
  },
];
