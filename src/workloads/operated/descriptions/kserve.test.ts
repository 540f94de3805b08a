import { describe, expect, it } from 'vitest';
import { asking, GPU, gpuNode, gpuNodes } from '../../../../test/support/operated.js';
import {
  apply,
  clusterAtRest,
  object,
  problemMessages,
  withMetadata,
} from '../../../../test/support/simulation.js';
import { demandOf } from '../../../cluster/demand.js';
import { Planner } from '../../../planner/planner.js';

const runtime = (spec: object = {}) =>
  object('serving.kserve.io/v1alpha1', 'ClusterServingRuntime', 'vllm', {
    spec: {
      supportedModelFormats: [{ name: 'hf', autoSelect: true }],
      containers: [{ name: 'kserve-container', image: 'vllm' }],
      ...spec,
    },
  });
const service = (model: object, predictor: object = {}, spec: object = {}, annotations: object = {}) =>
  withMetadata(
    object('serving.kserve.io/v1beta1', 'InferenceService', 'x', {
      spec: { predictor: { model: { modelFormat: { name: 'hf' }, ...model }, ...predictor }, ...spec },
    }),
    { annotations: { 'serving.kserve.io/deploymentMode': 'Standard', ...annotations } },
  );
const llm = (spec: object, annotations: object = {}) =>
  withMetadata(
    object('serving.kserve.io/v1alpha2', 'LLMInferenceService', 'x', {
      spec: { template: { containers: [{ name: 'main', resources: asking(1) }] }, ...spec },
    }),
    { annotations },
  );
const requesting = (gpus: number) => (gpus > 0 ? { requests: { [GPU]: `${gpus}` } } : {});

function requested(resource: string, ...objects: Parameters<typeof clusterAtRest>) {
  const pods = clusterAtRest(...gpuNodes(2), ...objects).list('Pod');
  return pods.map((pod) => demandOf(pod).requests.get(resource)!).sort((a, b) => b - a);
}

describe.each([
  service({ storageUri: 'pvc://weights/llama' }),
  service({}, { storageUris: [{ uri: 's3://bucket/adapter' }, { uri: 'pvc://weights' }] }),
  llm({ model: { uri: 'pvc://weights/llama' } }),
  llm({ kvCacheOffloading: { secondary: [{ fileSystem: { pvc: { ref: { name: 'weights' } } } }] } }),
])('a $kind that names a claim (%#)', (workload) => {
  it('needs it', () => {
    const plan = Planner.of([...gpuNodes(1), runtime()]).plan(
      { manifests: [{ object: workload }] },
      { fixes: false },
    );
    expect(JSON.stringify(plan.workloads[0]!.problems)).toContain("claim weights doesn't exist");
  });
});

describe('an InferenceService', () => {
  it.each([
    [0, 0, {}, [1, 1, 1, 1, 1, 1, 1, 1]],
    [0, 3, {}, [3, 3, 2]],
    [6, 0, {}, [6, 1, 1]],
    [8, 4, {}, [8]],
    [0, 0, { 'multinode/executor-backend': 'mp' }, [4, 4]],
  ])(
    'of 8 GPUs whose head asks for %d and workers for %d, with %j, has pods of %j',
    (head, worker, annotations, gpus) => {
      const workerSpec = {
        containers: [{ name: 'worker-container', image: 'vllm', resources: requesting(worker) }],
      };
      const spread = service(
        { resources: requesting(head) },
        { workerSpec: { tensorParallelSize: 4, pipelineParallelSize: 2 } },
      );
      expect(requested(GPU, runtime({ annotations, workerSpec }), spread)).toEqual(gpus);
    },
  );

  it('gives a share of its replicas to a canary', () => {
    const canary = [{ trafficPercent: 20, predictor: { name: 'next', model: { resources: asking(2) } } }];
    expect(
      requested(GPU, runtime(), service({ resources: asking(1) }, { minReplicas: 3 }, { canary })),
    ).toEqual([2, 1, 1]);
  });

  it('gets an agent for its logger', () => {
    const logged = service({ resources: { requests: { cpu: '1' } } }, { logger: { mode: 'all' } });
    expect(requested('cpu', runtime(), logged)).toEqual([1100]);
  });

  it.each([
    ['nvidia-l4', 'ready'],
    ['nvidia-tesla-t4', 'blocked'],
  ])("that asks GKE for %s is %s on an L4's node", (type, verdict) => {
    const node = gpuNode('g1', 1, { 'cloud.google.com/gke-accelerator': 'nvidia-l4' });
    const workload = service({ resources: asking(1) }, {}, {}, { 'serving.kserve.io/gke-accelerator': type });
    expect(apply(clusterAtRest(node, runtime()), workload).verdict).toBe(verdict);
  });
});

describe('an LLMInferenceService', () => {
  it('runs no pods while it is stopped', () => {
    expect(requested(GPU, llm({ router: { scheduler: {} } }, { 'serving.kserve.io/stop': 'true' }))).toEqual(
      [],
    );
  });

  it.each([{ team: 'search' }, { 'app.kubernetes.io/name': 'x' }])('labels its pods %j', (matchLabels) => {
    const terms = [{ topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels } }];
    const template = {
      containers: [{ name: 'main', image: 'vllm' }],
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
    };
    const plan = apply(
      clusterAtRest(...gpuNodes(1)),
      llm({ replicas: 2, labels: { team: 'search' }, template }),
    );
    expect(problemMessages(plan)).toEqual([expect.stringContaining('anti-affinity')]);
  });
});
