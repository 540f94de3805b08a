/** CloudNativePG's Cluster. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { budget, DEFAULT_SECCOMP, UNPRIVILEGED } from './layers.js';

const ROLE = 'cnpg.io/instanceRole';
const OF_INSTANCES = { 'cnpg.io/cluster': '=self.metadata.name', 'cnpg.io/podRole': 'instance' };
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

const INSTANCES = {
  objectName: '=self.metadata.name',
  container: 'postgres',
  defaults: [
    {
      metadata: {
        labels: {
          ...OF_INSTANCES,
          'app.kubernetes.io/name': 'postgresql',
          'app.kubernetes.io/instance': '=self.metadata.name',
        },
      },
    },
    `={'spec': {'containers': [{'name': 'postgres', 'securityContext': {${UNPRIVILEGED}, ${DEFAULT_SECCOMP}, 'runAsNonRoot': true}}]}}`,
  ],
  fields: {
    'container.image': 'self.spec.imageName',
    'container.resources': 'self.spec.resources',
    'container.securityContext': 'self.spec.securityContext',
    'template.metadata.labels': 'self.spec.inheritedMetadata.labels',
    'template.spec.securityContext': 'self.spec.podSecurityContext',
    'template.spec.nodeSelector': 'self.spec.affinity.nodeSelector',
    'template.spec.tolerations': 'self.spec.affinity.tolerations',
    'template.spec.affinity.nodeAffinity': 'self.spec.affinity.nodeAffinity',
    'template.spec.affinity.podAffinity': 'self.spec.affinity.additionalPodAffinity',
    'template.spec.affinity.podAntiAffinity': 'self.spec.affinity.additionalPodAntiAffinity',
    'template.spec.topologySpreadConstraints': 'self.spec.topologySpreadConstraints',
    'template.spec.priorityClassName': 'self.spec.priorityClassName',
    'template.spec.schedulerName': 'self.spec.schedulerName',
  },
  overrides: `=!placement.?enablePodAntiAffinity.orValue(true) ? {} : {'spec': {'affinity': {'podAntiAffinity':
    placement.?podAntiAffinityType.orValue('') == 'required'
      ? {'${REQUIRED}': [apart] + placement.?additionalPodAntiAffinity.${REQUIRED}.orValue([])}
      : {'${PREFERRED}': [{'weight': 100, 'podAffinityTerm': apart}] + placement.?additionalPodAntiAffinity.${PREFERRED}.orValue([])}}}}`,
  claims: `=([{'name': 'pgdata', 'storage': self.spec.?storage.orValue({})}, {'name': 'pg-wal', 'storage': self.spec.?walStorage.orValue({})}]
      + self.spec.?tablespaces.orValue([]).transformList(index, space, {'name': 'tbs-' + string(index), 'storage': space.storage}))
    .filter(each, size(each.storage) > 0)
    .map(each, cel.bind(disk, each.storage, {'metadata': {'name': each.name}, 'spec': {
      'accessModes': disk.?pvcTemplate.accessModes.orValue(['ReadWriteOnce']),
      'selector': disk.?pvcTemplate.selector,
      'storageClassName': disk.?storageClass.or(disk.?pvcTemplate.storageClassName),
      'resources': {'requests': {'storage': disk.?size.or(disk.?pvcTemplate.resources.requests.storage)}}
    }}))`,
  update: { type: 'RollingUpdate' },
} satisfies Partial<PodSetDescription>;

export const postgres: KindDescription = {
  apiVersion: 'postgresql.cnpg.io/v1',
  kind: 'Cluster',
  readAgainst: 'CloudNativePG 1.30.0',
  scalable: true,
  variables: {
    instances:
      "=self.metadata.?annotations['cnpg.io/hibernation'].orValue('') == 'on' ? 0 : self.spec.?instances.orValue(1)",
    placement: '=self.spec.?affinity.orValue({})',
    apart: {
      topologyKey: "=placement.?topologyKey.orValue('kubernetes.io/hostname')",
      labelSelector: { matchLabels: OF_INSTANCES },
    },
    waitsForNode:
      '=self.spec.?nodeMaintenanceWindow.inProgress.orValue(false) && self.spec.nodeMaintenanceWindow.?reusePVC.orValue(true)',
    guarded: {
      primary: '=waitsForNode && instances == 1 ? 0 : 1',
      replica: '=waitsForNode ? 0 : instances - 2',
    },
  },
  podSets: [
    { ...INSTANCES, name: 'primary', labels: { [ROLE]: 'primary' }, count: '=[instances, 1].min()' },
    {
      ...INSTANCES,
      name: 'replica',
      labels: { [ROLE]: 'replica' },
      count: '=instances - 1',
      startsAfter: 'Ready',
    },
  ],
  creates: `=!self.spec.?enablePDB.orValue(true) ? [] : guarded.transformList(role, least, least > 0, ${budget(
    "self.metadata.name + (role == 'primary' ? '-primary' : '')",
    `{'minAvailable': least, 'selector': {'matchLabels': {'cnpg.io/cluster': self.metadata.name, '${ROLE}': role}}}`,
  )})`,
  switchover: { from: 'primary', to: 'replica', labels: [ROLE, 'role'] },
};
