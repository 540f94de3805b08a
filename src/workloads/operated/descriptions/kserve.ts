/** KServe's services, whose pods come from a runtime or a configuration as much as from their own spec. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { KNATIVE_KINDS, QUEUE_PROXY } from './serving.js';

const KSERVE_VERSION = 'KServe 0.20.0';
const ALPHA = 'serving.kserve.io/v1alpha1';
const OF_SERVICE = { labels: { 'serving.kserve.io/inferenceservice': '=self.metadata.name' } };

/** The older way to name a model's format: a field of the predictor. */
const FORMATS =
  "'sklearn xgboost tensorflow pytorch triton onnx huggingface pmml lightgbm paddle'.split(' ')";

/** Without a runtime, KServe gives a container these. */
const PLAIN =
  "[{'spec': {'containers': [{'name': 'kserve-container', 'resources': {'requests': {'cpu': '1', 'memory': '2Gi'}}}]}}]";

/** Each needs the variable `part`. */
const COMPONENT = {
  runsAs: 'Deployment',
  container: 'kserve-container',
  // Knative starts even a revision that may scale to zero with one pod.
  count: '=isStopped ? 0 : [part.?minReplicas.orValue(1), isRaw ? 0 : 1].max()',
  countField: 'part.minReplicas',
  autoscaled: true,
  overrides: [{ metadata: OF_SERVICE }, `=isRaw ? {} : ${QUEUE_PROXY}`],
  update: {
    type: "=!isRaw ? 'BlueGreen' : part.?deploymentStrategy.type.orValue('RollingUpdate')",
    maxSurge: "=part.?deploymentStrategy.rollingUpdate.maxSurge.orValue(isMultiNode ? '100%' : '25%')",
    maxUnavailable:
      "=part.?deploymentStrategy.rollingUpdate.maxUnavailable.orValue(isMultiNode ? '0%' : '25%')",
    limitsField: 'part.deploymentStrategy.rollingUpdate',
    restartsOn: [
      'part.storageUri',
      'model.storageUri',
      'model.storage',
      'model.runtimeVersion',
      'model.runtime',
    ],
  },
} satisfies Partial<PodSetDescription>;

const OF_PART = {
  'template.metadata.labels': 'self.metadata.labels',
  'template.metadata': 'part',
  'template.spec': 'part',
};

/** KServe writes the count of GPUs itself, on each node of a model that spans several. */
const withGpus = (container: string, count: string): string =>
  `{'spec': {'containers': [{'name': '${container}', 'resources': {
    'requests': {'nvidia.com/gpu': ${count}}, 'limits': {'nvidia.com/gpu': ${count}}
  }}]}}`;

const INFERENCE_SERVICE = { apiVersion: 'serving.kserve.io/v1beta1', kind: 'InferenceService' };

/** They need the variable `fallbackMode`. */
const MODES = {
  mode: `=self.metadata.?annotations['serving.kserve.io/deploymentMode']
    .or(self.?status.deploymentMode).orValue(fallbackMode)`,
  isRaw: "=mode in ['Standard', 'RawDeployment']",
  isStopped: "=self.metadata.?annotations['serving.kserve.io/stop'].orValue('') == 'true'",
};

const inferenceService: KindDescription = {
  ...INFERENCE_SERVICE,
  readAgainst: KSERVE_VERSION,
  via: KNATIVE_KINDS,
  uses: {
    ownRuntimes: { apiVersion: ALPHA, kind: 'ServingRuntime' },
    clusterRuntimes: { apiVersion: ALPHA, kind: 'ClusterServingRuntime' },
  },
  variables: {
    predictor: '=self.spec.predictor',
    fallbackMode: "=has(predictor.workerSpec) ? 'Standard' : 'Knative'",
    ...MODES,
    isMultiNode: '=has(predictor.workerSpec)',
    olderField: `=${FORMATS}.filter(field, field in predictor).first()`,
    model: '=olderField.optMap(field, predictor[field]).or(predictor.?model).orValue({})',
    format: "=olderField.or(model.?modelFormat.name).orValue('')",
    runtimes: `=ownRuntimes.filter(r, r.metadata.?namespace.orValue('default') == self.metadata.namespace) + clusterRuntimes`,
    suiting: `=has(model.runtime) ? runtimes.filter(r, r.metadata.name == model.runtime) : runtimes
      .filter(r, !r.spec.?disabled.orValue(false) && !r.spec.?multiModel.orValue(false)
        && has(r.spec.workerSpec) == isMultiNode)
      .map(r, {'runtime': r, 'formats': r.spec.?supportedModelFormats.orValue([])
        .filter(f, f.name == format && (olderField.hasValue() || f.?autoSelect.orValue(false)))})
      .filter(each, size(each.formats) > 0)
      .sortBy(each, (each.runtime.kind == 'ServingRuntime' ? -1000000 : 0) - each.formats[0].?priority.orValue(0))
      .map(each, each.runtime)`,
    runtime: "=format == '' ? {} : suiting[0].spec",
    gpus: `=['tensorParallelSize', 'pipelineParallelSize'].map(size,
      predictor.workerSpec[?size].or(runtime.?workerSpec[?size]).orValue(1))`,
    workerGpus: `=[int(predictor.workerSpec.?containers[?0].resources.requests[?'nvidia.com/gpu'].orValue(1)), 1].max()`,
    nodes: '=(gpus[0] * gpus[1] + workerGpus - 1) / workerGpus',
  },
  requires: [
    { that: '=has(self.spec.predictor)', otherwise: 'it has no spec.predictor' },
    { that: "=mode != 'ModelMesh'", otherwise: 'ModelMesh loads its model into pods that it shares' },
    {
      that: "=format == '' || size(suiting) > 0",
      otherwise:
        "='it has no ' + (has(model.runtime) ? 'runtime named ' + model.runtime : 'runtime for the format ' + format)",
      missing: { from: 'clusterRuntimes', name: '=model.?runtime.orValue("for " + format)' },
    },
  ],
  podSets: [
    {
      ...COMPONENT,
      name: 'predictor',
      variables: { part: '=predictor' },
      labels: {
        component: 'predictor',
        app: "=isMultiNode ? optional.of('isvc.' + self.metadata.name + '-predictor') : optional.none()",
      },
      defaults: `=format == '' ? ${PLAIN} : [{'spec': runtime}]`,
      fields: { ...OF_PART, container: 'model' },
      overrides: [
        ...COMPONENT.overrides,
        `=isMultiNode ? ${withGpus('kserve-container', 'gpus[0] * gpus[1] - workerGpus * (nodes - 1)')} : {}`,
      ],
    },
    {
      ...COMPONENT,
      name: 'predictor-worker',
      when: '=isMultiNode',
      variables: { part: '=predictor' },
      container: 'worker-container',
      count: '=isStopped ? 0 : (nodes - 1) * predictor.?minReplicas.orValue(1)',
      countField: undefined,
      labels: { app: "='isvc.' + self.metadata.name + '-predictor-worker'" },
      defaults: "=[{'spec': runtime.?workerSpec.orValue({})}]",
      fields: { 'template.spec': 'predictor.workerSpec' },
      overrides: [{ metadata: OF_SERVICE }, `=${withGpus('worker-container', 'workerGpus')}`],
    },
    {
      ...COMPONENT,
      name: '=item',
      forEach: "=['transformer', 'explainer'].filter(field, field in self.spec)",
      variables: { part: '=self.spec[item]', model: '=part.?art.orValue({})' },
      labels: { component: '=item' },
      defaults: `=${PLAIN}`,
      fields: { ...OF_PART, container: 'model' },
    },
  ],
};

const inferenceGraph: KindDescription = {
  apiVersion: ALPHA,
  kind: 'InferenceGraph',
  readAgainst: KSERVE_VERSION,
  via: KNATIVE_KINDS,
  uses: { services: INFERENCE_SERVICE },
  variables: {
    fallbackMode: 'Knative',
    ...MODES,
    lacking: `=self.spec.nodes.transformList(name, node, node.?steps.orValue([])).flatten()
      .filter(step, has(step.serviceName)).map(step, step.serviceName)
      .filter(name, !services.exists(s,
        s.metadata.name == name && s.metadata.?namespace.orValue('default') == self.metadata.namespace))`,
  },
  requires: [
    {
      that: '=isStopped || size(lacking) == 0',
      otherwise: "='it has no InferenceService named ' + lacking[0]",
      missing: { from: 'services', name: '=lacking[0]' },
    },
  ],
  podSets: [
    {
      ...COMPONENT,
      name: 'router',
      objectName: '=self.metadata.name',
      variables: { part: '=self.spec' },
      container: "=isRaw ? self.metadata.name : 'user-container'",
      labels: { 'serving.kserve.io/inferencegraph': '=self.metadata.name' },
      defaults: `=size(part.?resources.orValue({})) > 0 ? {} : {'spec': {'containers': [{'resources': {
        'requests': {'cpu': '100m', 'memory': '100Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}
      }}]}}`,
      fields: {
        'template.metadata.labels': 'self.metadata.labels',
        'container.resources': 'part.resources',
        ...Object.fromEntries(
          ['affinity', 'tolerations', 'nodeSelector', 'nodeName', 'serviceAccountName'].map((field) => [
            `template.spec.${field}`,
            `part.${field}`,
          ]),
        ),
      },
      overrides: `=isRaw ? {} : ${QUEUE_PROXY}`,
      update: {
        type: "=isRaw ? 'RollingUpdate' : 'BlueGreen'",
        maxSurge: '25%',
        maxUnavailable: '25%',
        restartsOn: ['part.nodes'],
      },
    },
  ],
};

const COMPONENT_LABEL = 'app.kubernetes.io/component';
const stated = (field: string, fallback: string): string =>
  `parts.filter(p, has(p.${field})).map(p, p.${field}).last().orValue(${fallback})`;
const inherited = (field: string): string => `=parts.filter(p, has(p.${field})).map(p, {'spec': p.${field}})`;

/** For the main workload, and again for that which only prefills. */
const LLM_WORKLOAD = {
  forEach: "=['', '-prefill']",
  variables: {
    own: "=item == '' ? self.spec : self.spec.?prefill.orValue({})",
    parts: "=item == '' ? specs : specs.filter(s, has(s.prefill)).map(s, s.prefill)",
    hasWorkers: '=parts.exists(p, has(p.worker))',
    parallelism: `=${stated('parallelism', '{}')}`,
  },
  name: "=item == '' ? 'main' : 'prefill'",
  objectName: "=self.metadata.name + '-kserve' + item",
  container: 'main',
  count: `=${stated('replicas', stated('scaling', '{}') + '.?minReplicas.orValue(1)')}`,
  countField: 'own.replicas',
  defaults: inherited('template'),
  fields: { 'template.spec': 'own.template' },
} satisfies Partial<PodSetDescription>;

const llmInferenceService: KindDescription = {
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
    scheduler: '=specs.filter(s, s.?router.scheduler.hasValue()).map(s, s.router.scheduler)',
  },
  requires: [
    {
      that: '=size(lacking) == 0',
      otherwise: "='it has no configuration named ' + lacking[0]",
      missing: { from: 'configs', name: '=lacking[0]' },
    },
    {
      that: "=!self.metadata.?annotations['serving.kserve.io/exp-dra-device-class'].hasValue()",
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
      },
    },
    {
      name: 'router-scheduler',
      when: '=size(scheduler) > 0 && !scheduler.exists(s, s.?pool.ref.hasValue())',
      runsAs: 'Deployment',
      objectName: "=self.metadata.name + '-kserve-router-scheduler'",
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

export const KSERVE: readonly KindDescription[] = [inferenceService, inferenceGraph, llmInferenceService];
