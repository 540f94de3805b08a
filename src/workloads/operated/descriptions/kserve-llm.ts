/** KServe's LLMInferenceService, whose pods come from its configurations as much as from its own spec. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { annotation, IS_STOPPED, KSERVE_VERSION, modelClaimsIn } from './kserve-common.js';
import { withVolumes } from './layers.js';

const COMPONENT_LABEL = 'app.kubernetes.io/component';
const stated = (field: string, fallback: string): string =>
  `parts.filter(p, has(p.${field})).map(p, p.${field}).last().orValue(${fallback})`;
const inherited = (field: string): string => `=parts.filter(p, has(p.${field})).map(p, {'spec': p.${field}})`;

const OF_SERVICE = {
  'app.kubernetes.io/name': '=self.metadata.name',
  'app.kubernetes.io/part-of': 'llminferenceservice',
};

/** A tier of the cache on a file system has a claim of its own, names one, or takes the node's disk. */
const CACHE_VOLUMES = `tiers.transformList(index, tier, tier.?fileSystem.pvc.hasValue(), cel.bind(pvc, tier.fileSystem.pvc, {
  'name': 'kv-cache-secondary-' + string(index),
  ?'ephemeral': pvc.?spec.optMap(spec, {'volumeClaimTemplate': {'spec': spec}}),
  ?'persistentVolumeClaim': pvc.?ref.optMap(ref, {'claimName': ref.name})
}))`;

/** What KServe adds to leaders and workers alike. */
const ADDED = [
  { metadata: { labels: OF_SERVICE } },
  "=parts.filter(p, has(p.labels)).map(p, {'metadata': {'labels': p.labels}})",
  withVolumes(`${modelClaimsIn('modelUris')} + ${CACHE_VOLUMES}`),
];

/** For the main workload, and again for that which only prefills. */
const LLM_WORKLOAD = {
  forEach: "=['', '-prefill']",
  variables: {
    own: "=item == '' ? self.spec : self.spec.?prefill.orValue({})",
    parts: "=item == '' ? specs : specs.filter(s, has(s.prefill)).map(s, s.prefill)",
    hasWorkers: '=parts.exists(p, has(p.worker))',
    parallelism: `=${stated('parallelism', '{}')}`,
    tiers: `=${stated('kvCacheOffloading', '{}')}.?secondary.orValue([])`,
    role: "=item != '' ? 'prefill' : specs.exists(s, has(s.prefill)) ? 'decode' : 'both'",
  },
  name: "=item == '' ? 'main' : 'prefill'",
  objectName: "=self.metadata.name + '-kserve' + item",
  container: 'main',
  count: `=isStopped ? 0 : ${stated('replicas', stated('scaling', '{}') + '.?minReplicas.orValue(1)')}`,
  countField: 'own.replicas',
  defaults: inherited('template'),
  fields: { 'template.spec': 'own.template' },
  overrides: [
    { metadata: { labels: { 'kserve.io/component': 'workload', 'llm-d.ai/role': '=role' } } },
    ...ADDED,
  ],
} satisfies Partial<PodSetDescription>;

export const llmInferenceService: KindDescription = {
  apiVersion: 'serving.kserve.io/v1alpha2',
  kind: 'LLMInferenceService',
  readAgainst: KSERVE_VERSION,
  uses: { configs: { apiVersion: 'serving.kserve.io/v1alpha2', kind: 'LLMInferenceServiceConfig' } },
  variables: {
    bases: `=self.spec.?baseRefs.orValue([]).map(ref, {'name': ref.name, 'found': configs
      .filter(c, c.metadata.name == ref.name)
      .sortBy(c, c.metadata.?namespace.orValue('default') != self.metadata.namespace)})`,
    lacking: '=bases.filter(base, size(base.found) == 0).map(base, base.name)',
    specs: '=bases.map(base, base.found[0].?spec.orValue({})) + [self.spec]',
    isStopped: IS_STOPPED,
    modelUris: `=specs.exists(s, s.?storageInitializer.enabled.orValue(true) == false) ? []
      : [?specs.filter(s, s.?model.uri.hasValue()).map(s, s.model.uri).last()]`,
    scheduler: '=specs.filter(s, s.?router.scheduler.hasValue()).map(s, s.router.scheduler)',
  },
  requires: [
    {
      that: '=size(lacking) == 0',
      otherwise: "='it has no configuration named ' + lacking[0]",
      missing: { from: 'configs', name: '=lacking[0]' },
    },
    {
      that: `=!${annotation('exp-dra-device-class')}.hasValue()`,
      otherwise: 'KServe makes its device claims from annotations',
    },
  ],
  podSets: [
    {
      ...LLM_WORKLOAD,
      when: '=size(parts) > 0 && !hasWorkers',
      runsAs: 'Deployment',
      labels: { [COMPONENT_LABEL]: "='llminferenceservice-workload' + item" },
      update: {
        type: 'RollingUpdate',
        maxSurge: '25%',
        maxUnavailable: '25%',
        restartsOn: ['self.spec.model', 'own.parallelism'],
      },
    },
    {
      ...LLM_WORKLOAD,
      when: '=hasWorkers',
      labels: { [COMPONENT_LABEL]: "='llminferenceservice-workload-leader' + item" },
      update: { type: 'RollingUpdate', restartsOn: ['self.spec.model', 'own.parallelism'] },
      workers: {
        count: `=[has(parallelism.data) ? parallelism.data / parallelism.?dataLocal.orValue(1)
          : parallelism.?pipeline.orValue(1), 1].max() - 1`,
        labels: { [COMPONENT_LABEL]: "='llminferenceservice-workload-worker' + item" },
        container: 'main',
        defaults: inherited('worker'),
        fields: { 'template.spec': 'own.worker' },
        overrides: ADDED,
      },
    },
    {
      name: 'router-scheduler',
      when: '=size(scheduler) > 0 && !scheduler.exists(s, s.?pool.ref.hasValue())',
      runsAs: 'Deployment',
      objectName: "=self.metadata.name + '-kserve-router-scheduler'",
      count: '=isStopped ? 0 : self.spec.?router.scheduler.replicas.orValue(1)',
      countField: 'self.spec.router.scheduler.replicas',
      labels: { [COMPONENT_LABEL]: 'llminferenceservice-router-scheduler' },
      container: 'main',
      defaults: {
        spec: { containers: [{ name: 'main', resources: { requests: { cpu: '1', memory: '2Gi' } } }] },
      },
      fields: { 'template.spec': 'self.spec.router.scheduler.template' },
      update: { type: 'Recreate' },
    },
  ],
};
