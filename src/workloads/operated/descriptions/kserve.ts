/** KServe's services, whose pods come from a runtime as much as from their own spec, and the graphs that join them. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { annotation, IS_STOPPED, KSERVE_VERSION, modelClaimsIn } from './kserve-common.js';
import { llmInferenceService } from './kserve-llm.js';
import { UNPRIVILEGED, withVolumes } from './layers.js';
import { KNATIVE_KINDS, QUEUE_PROXY } from './serving.js';

const ALPHA = 'serving.kserve.io/v1alpha1';
const OF_SERVICE = { labels: { 'serving.kserve.io/inferenceservice': '=self.metadata.name' } };

/** The older way to name a model's format: a field of the predictor. */
const FORMATS =
  "'sklearn xgboost tensorflow pytorch triton onnx huggingface pmml lightgbm paddle'.split(' ')";

/** Without a runtime, KServe gives a container these. */
const PLAIN =
  "[{'spec': {'containers': [{'name': 'kserve-container', 'resources': {'requests': {'cpu': '1', 'memory': '2Gi'}}}]}}]";

/** The router of a graph has the same as the agent that logs and batches. */
const SMALL = "{'requests': {'cpu': '100m', 'memory': '100Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}}";

const MODEL_CLAIMS = withVolumes(
  modelClaimsIn(
    `([?model.?storageUri, ?part.?storageUri] + part.?storageUris.orValue([]).map(each, each.uri))`,
  ),
);

/** Only a pod that asks for a GPU is sent to that kind of node. */
const ACCELERATOR = `=!([model] + part.?containers.orValue([]) + runtime.?containers.orValue([]))
  .exists(c, c.?resources.limits[?'nvidia.com/gpu'].hasValue()) ? {}
  : ${annotation('gke-accelerator')}.optMap(type, {'spec': {'nodeSelector': {'cloud.google.com/gke-accelerator': type}}})`;

/** Each needs the variables `part` and `model`. */
const COMPONENT = {
  runsAs: 'Deployment',
  container: 'kserve-container',
  // Knative starts even a revision that may scale to zero with one pod.
  count: '=isStopped ? 0 : [part.?minReplicas.orValue(1), isRaw ? 0 : 1].max()',
  countField: 'part.minReplicas',
  autoscaled: true,
  overrides: [
    { metadata: OF_SERVICE },
    `=isRaw ? {} : ${QUEUE_PROXY}`,
    `=has(part.logger) || has(part.batcher) ? {'spec': {'containers': [{'name': 'agent', 'resources': ${SMALL},
      'securityContext': model.?securityContext.or(part.?containers[?0].securityContext).or(runtime.?containers[?0].securityContext)}]}} : {}`,
    MODEL_CLAIMS,
    ACCELERATOR,
  ],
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

const appLabel = (predictor: string): string =>
  `'isvc.' + self.metadata.name + ${predictor}.?name.optMap(name, '-' + name).orValue('') + '-predictor'`;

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

const requestedGpus = (own: string, ofRuntime: string): string =>
  `=int(${own}.requests[?'nvidia.com/gpu'].or(${ofRuntime}.requests[?'nvidia.com/gpu']).orValue(0))`;

/** With Ray the GPUs are spread by what the head and the workers ask for. Without it, each stage of the pipeline has a node. */
const MULTI_NODE = {
  sizes: `=['tensorParallelSize', 'pipelineParallelSize'].map(size,
    predictor.workerSpec[?size].or(runtime.?workerSpec[?size]).orValue(1))`,
  gpus: '=sizes[0] * sizes[1]',
  isRayless: "=runtime.?annotations[?'multinode/executor-backend'].orValue('') == 'mp'",
  headAsks: requestedGpus('model.?resources', 'runtime.?containers[?0].resources'),
  workerAsks: requestedGpus(
    'predictor.workerSpec.?containers[?0].resources',
    'runtime.?workerSpec.containers[?0].resources',
  ),
  workerGpus: '=isRayless ? sizes[0] : [workerAsks, 1].max()',
  nodes: `=isRayless ? sizes[1] : headAsks >= gpus ? 1
    : workerAsks > 0 ? (gpus + workerGpus - 1) / workerGpus : gpus - [headAsks, 1].max() + 1`,
  headGpus: `=isRayless ? sizes[0] : nodes == 1 && workerAsks > 0 ? gpus
    : headAsks > 0 ? headAsks : gpus - workerGpus * (nodes - 1)`,
};

const INFERENCE_SERVICE = { apiVersion: 'serving.kserve.io/v1beta1', kind: 'InferenceService' };

/** They need the variable `fallbackMode`. */
const MODES = {
  mode: `=${annotation('deploymentMode')}
    .or(self.?status.deploymentMode).orValue(fallbackMode)`,
  isRaw: "=mode in ['Standard', 'RawDeployment']",
  isStopped: IS_STOPPED,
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
    ...MULTI_NODE,
    canaries: `=!isRaw ? [] : self.spec.?canary.orValue([]).map(canary, canary.predictor.?minReplicas
      .orValue((predictor.?minReplicas.orValue(1) * canary.trafficPercent + 99) / 100))`,
  },
  status: {
    problem: `=self.status.modelStatus.?transitionStatus.orValue('') in ['InvalidSpec', 'BlockedByFailedLoad']
      ? self.status.modelStatus.?lastFailureInfo.message : optional.none()`,
    // It holds the generation of the Deployment or the Knative Service under it.
    lagsGeneration: true,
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
    // Canaries come first, since their pods have the stable predictor's labels too.
    {
      ...COMPONENT,
      name: "=part.name + '-predictor'",
      forEach: '=isRaw ? self.spec.?canary.orValue([]) : []',
      variables: {
        part: '=item.predictor',
        stable: '=model',
        model: '=has(part.model) ? part.model : stable',
      },
      count: '=isStopped ? 0 : canaries[key]',
      autoscaled: false,
      labels: { component: 'predictor', app: `=${appLabel('part')}` },
      // It is the stable predictor, but for what it says itself.
      defaults: [
        `=format == '' ? ${PLAIN} : [{'spec': runtime}]`,
        "={'metadata': {'labels': predictor.?labels}, 'spec': predictor}",
        "={'spec': {'containers': [{'name': 'kserve-container', 'resources': stable.?resources}]}}",
      ],
      fields: { ...OF_PART, container: 'model' },
    },
    {
      ...COMPONENT,
      name: 'predictor',
      variables: { part: '=predictor' },
      count: `=isStopped ? 0 : size(canaries) > 0 ? [part.?minReplicas.orValue(1) - canaries.sum(), 1].max()
        : [part.?minReplicas.orValue(1), isRaw ? 0 : 1].max()`,
      labels: {
        component: 'predictor',
        app: `=isMultiNode ? optional.of(${appLabel('part')}) : optional.none()`,
      },
      defaults: `=format == '' ? ${PLAIN} : [{'spec': runtime}]`,
      fields: { ...OF_PART, container: 'model' },
      overrides: [...COMPONENT.overrides, `=isMultiNode ? ${withGpus('kserve-container', 'headGpus')} : {}`],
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
      overrides: [{ metadata: OF_SERVICE }, MODEL_CLAIMS, `=${withGpus('worker-container', 'workerGpus')}`],
    },
    {
      ...COMPONENT,
      name: '=item',
      forEach: "=['transformer', 'explainer'].filter(field, field in self.spec)",
      variables: { part: '=self.spec[item]', model: '=part.?art.orValue({})', runtime: {} },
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
      defaults: `=size(part.?resources.orValue({})) > 0 ? {} : {'spec': {'containers': [{'resources': ${SMALL}}]}}`,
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
      overrides: [
        `={'spec': {'containers': [{'securityContext': {${UNPRIVILEGED}, 'runAsNonRoot': true}}]}}`,
        `=isRaw ? {} : ${QUEUE_PROXY}`,
      ],
      update: {
        type: "=isRaw ? 'RollingUpdate' : 'BlueGreen'",
        maxSurge: '25%',
        maxUnavailable: '25%',
        restartsOn: ['part.nodes'],
      },
    },
  ],
};

export const KSERVE: readonly KindDescription[] = [inferenceService, inferenceGraph, llmInferenceService];
