/** Other kinds that serve requests, agents' sandboxes, and NVIDIA's ComputeDomain. */
import type { KindDescription } from '../description.js';
import { DEFAULT_SECCOMP, UNPRIVILEGED } from './layers.js';
import { claimsFrom, volumesFor } from './shared-claims.js';

const KNATIVE = 'serving.knative.dev/v1';
export const KNATIVE_KINDS = ['Service', 'Configuration', 'Revision'].map((kind) => ({
  apiVersion: KNATIVE,
  kind,
}));
export const QUEUE_PROXY = `{'spec': {'containers': [{
  'name': 'queue-proxy',
  'resources': {'requests': {'cpu': '25m'}},
  'securityContext': {${UNPRIVILEGED}, ${DEFAULT_SECCOMP}, 'runAsNonRoot': true}
}]}}`;

/** What Knative's webhook fills in. A manifest that is applied again lacks it, and is no change. */
const REVISION_DEFAULTS = `=cel.bind(pod, self.spec.template.spec, {'spec': {'containers': pod.containers
  .transformList(index, c, has(c.name) || index == 0, {
    'name': c.?name.orValue('user-container'),
    ?'readinessProbe': (size(pod.containers) == 1 || has(c.ports))
      && !['exec', 'grpc', 'httpGet', 'tcpSocket'].exists(handler, c.?readinessProbe[?handler].hasValue())
      ? optional.of({'tcpSocket': {}}) : optional.none(),
    ?'volumeMounts': c.?volumeMounts.optMap(mounts, mounts
      .filter(mount, pod.?volumes.orValue([]).exists(v, v.name == mount.name
        && !has(v.emptyDir) && !has(v.persistentVolumeClaim) && !has(v.ephemeral)))
      .map(mount, {'name': mount.name, 'mountPath': mount.mountPath, 'readOnly': true}))
  })}})`;

export const SERVING: readonly KindDescription[] = [
  {
    apiVersion: KNATIVE,
    kind: 'Service',
    readAgainst: 'Knative Serving 1.23',
    via: KNATIVE_KINDS.slice(1),
    variables: { notes: '=self.spec.template.?metadata.annotations.orValue({})' },
    podSets: [
      {
        name: 'deployment',
        runsAs: 'Deployment',
        container: 'user-container',
        count: `=[
          int(notes[?'autoscaling.knative.dev/min-scale'].or(notes[?'autoscaling.knative.dev/minScale']).orValue('0')),
          int(notes[?'autoscaling.knative.dev/initial-scale'].or(notes[?'autoscaling.knative.dev/initialScale']).orValue('1'))
        ].max()`,
        autoscaled: true,
        labels: { 'serving.knative.dev/service': '=self.metadata.name' },
        fields: { template: 'self.spec.template' },
        overrides: [REVISION_DEFAULTS, `=${QUEUE_PROXY}`],
        update: { type: 'BlueGreen' },
      },
    ],
  },
  {
    apiVersion: 'production-stack.vllm.ai/v1alpha1',
    kind: 'VLLMRuntime',
    readAgainst: "vLLM's production stack, operator v1alpha1",
    variables: { config: '=self.spec.deploymentConfig', sidecar: '=config.?sidecarConfig.orValue({})' },
    requires: [{ that: '=has(self.spec.deploymentConfig)', otherwise: 'it has no spec.deploymentConfig' }],
    podSets: [
      {
        name: 'main',
        runsAs: 'Deployment',
        objectName: '=self.metadata.name',
        countField: 'config.replicas',
        defaults: {
          metadata: { labels: { app: '=self.metadata.name' } },
          spec: {
            containers: `=(sidecar.?enabled.orValue(false) ? {'vllm': config, 'sidecar': sidecar} : {'vllm': config})
              .transformList(name, part, cel.bind(asks, part.?resources.orValue({}), {'name': name, 'resources': {'limits': {
                'cpu': asks.?cpu, 'memory': asks.?memory, asks.?gpuType.orValue('nvidia.com/gpu'): asks.?gpu
              }}}))`,
          },
        },
        fields: {
          'template.spec.runtimeClassName': 'config.runtimeClass',
          'template.spec.tolerations': 'config.toleration',
          'template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms':
            'config.nodeSelectorTerms',
        },
        update: {
          type: "=config.?deploymentStrategy.orValue('RollingUpdate')",
          maxSurge: '25%',
          maxUnavailable: '25%',
          restartsOn: ['self.spec.model', 'self.spec.vllmConfig', 'config.image'],
        },
      },
    ],
  },
  {
    apiVersion: 'agents.x-k8s.io/v1beta1',
    kind: 'Sandbox',
    readAgainst: 'Agent Sandbox 0.5.6',
    variables: {
      claims: '=self.spec.?volumeClaimTemplates.orValue([])',
      hasExpired: "=self.?status.conditions.orValue([]).exists(c, c.?reason.orValue('') == 'SandboxExpired')",
    },
    creates: claimsFrom('claims'),
    podSets: [
      {
        name: 'main',
        objectName: '=self.metadata.name',
        // In v1alpha1 it is suspended by a count of 0.
        count:
          "=hasExpired || self.spec.?operatingMode.orValue('') == 'Suspended' ? 0 : self.spec.?replicas.orValue(1)",
        fields: { template: 'self.spec.podTemplate' },
        overrides: volumesFor('claims'),
      },
    ],
  },
  {
    apiVersion: 'resource.nvidia.com/v1beta1',
    kind: 'ComputeDomain',
    readAgainst: 'NVIDIA DRA driver 25.12.0',
    creates: [
      {
        apiVersion: 'resource.k8s.io/v1',
        kind: 'ResourceClaimTemplate',
        metadata: { name: '=self.spec.channel.resourceClaimTemplate.name' },
        spec: {
          spec: {
            devices: {
              requests: [
                {
                  name: 'channel',
                  exactly: { deviceClassName: 'compute-domain-default-channel.nvidia.com' },
                },
              ],
            },
          },
        },
      },
    ],
  },
];
