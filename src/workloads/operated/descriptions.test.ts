import { describe, expect, it } from 'vitest';
import { adviceIn, advise, fixesIn } from '../../../test/support/advice.js';
import {
  asking,
  GPU,
  gpuJob,
  gpuNode,
  gpuNodes,
  gpuPods,
  jobSet,
  kueueObject,
  lws,
  nodesOf,
  queue,
  queued,
  replicatedJob,
} from '../../../test/support/operated.js';
import {
  apply,
  applying,
  clusterAtRest,
  object,
  problemKinds,
  problemMessages,
  withMetadata,
} from '../../../test/support/simulation.js';
import { claimSpec } from '../../../test/support/storage.js';
import { byName } from '../../api/objects/objects.js';
import { withField } from '../../api/objects/plain-data.js';
import { Planner } from '../../planner/planner.js';
import { simulate } from '../../simulation/simulate.js';
import { demandOf } from '../../cluster/demand.js';
import { isDescribed } from './described.js';
import { readKinds } from './description.js';
import { BUILT_IN_KINDS } from './index.js';

const resources = asking(8);
const template = gpuPods(8);
const ray = {
  headGroupSpec: { template: gpuPods(0) },
  workerGroupSpecs: [{ groupName: 'gpu', replicas: 2, template }],
};
const roles = (first: string) => ({ [first]: { template }, Worker: { replicas: 1, template } });
const disk = { size: '1Gi' };
const storage = object('storage.k8s.io/v1', 'StorageClass', 'fast', {
  metadata: { name: 'fast', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner: 'nfs.example.com',
});
const AS_TRAINER = { 'trainer.kubeflow.org/trainjob-ancestor-step': 'trainer' };
const runtimes = [
  object('serving.kserve.io/v1alpha1', 'ClusterServingRuntime', 'vllm', {
    spec: {
      supportedModelFormats: [{ name: 'huggingface', autoSelect: true }],
      containers: [{ name: 'kserve-container', image: 'vllm', resources }],
    },
  }),
  object('trainer.kubeflow.org/v1alpha1', 'ClusterTrainingRuntime', 'torch', {
    spec: {
      template: {
        spec: {
          replicatedJobs: [
            { name: 'node', template: { metadata: { labels: AS_TRAINER }, spec: { template: gpuPods(0) } } },
          ],
        },
      },
    },
  }),
];

/** Each needs two nodes to itself, and runs this many pods. */
const SAMPLES: Record<string, [spec: object, pods: number]> = {
  'RayCluster.ray.io': [ray, 3],
  'RayJob.ray.io': [{ rayClusterSpec: ray, backoffLimit: 1 }, 4],
  'RayCronJob.ray.io': [{ jobTemplate: { rayClusterSpec: ray } }, 4],
  'RayService.ray.io': [{ rayClusterConfig: ray }, 3],
  'InferenceService.serving.kserve.io': [
    { predictor: { minReplicas: 2, model: { modelFormat: { name: 'huggingface' } } } },
    2,
  ],
  'InferenceGraph.serving.kserve.io': [
    {
      minReplicas: 2,
      resources,
      nodes: { root: { routerType: 'Sequence', steps: [{ serviceUrl: 'http://model' }] } },
    },
    2,
  ],
  'LLMInferenceService.serving.kserve.io': [
    { parallelism: { pipeline: 2 }, template: template.spec, worker: template.spec },
    2,
  ],
  'TrainJob.trainer.kubeflow.org': [
    { runtimeRef: { name: 'torch' }, trainer: { numNodes: 2, resourcesPerNode: resources } },
    2,
  ],
  'PyTorchJob.kubeflow.org': [{ pytorchReplicaSpecs: roles('Master') }, 2],
  'TFJob.kubeflow.org': [{ tfReplicaSpecs: roles('PS') }, 2],
  'JAXJob.kubeflow.org': [{ jaxReplicaSpecs: { Worker: { replicas: 2, template } } }, 2],
  'PaddleJob.kubeflow.org': [{ paddleReplicaSpecs: roles('Master') }, 2],
  'XGBoostJob.kubeflow.org': [{ xgbReplicaSpecs: roles('Master') }, 2],
  'MPIJob.kubeflow.org': [
    { mpiReplicaSpecs: { Launcher: { template: gpuPods(0) }, Worker: { replicas: 2, template } } },
    3,
  ],
  'Job.batch.volcano.sh': [{ tasks: [{ name: 'worker', replicas: 2, template }] }, 2],
  'SparkApplication.sparkoperator.k8s.io': [
    {
      type: 'Scala',
      restartPolicy: { type: 'Always' },
      driver: {},
      executor: { instances: 2, gpu: { name: GPU, quantity: 8 } },
    },
    3,
  ],
  'AppWrapper.workload.codeflare.dev': [{ components: [{ template: gpuJob('inner', 2, 8) }] }, 2],
  'Rollout.argoproj.io': [{ replicas: 2, template }, 2],
  'Service.serving.knative.dev': [
    { template: { ...template, metadata: { annotations: { 'autoscaling.knative.dev/min-scale': '2' } } } },
    2,
  ],
  'VLLMRuntime.production-stack.vllm.ai': [{ deploymentConfig: { replicas: 2, resources: { gpu: '8' } } }, 2],
  'Cluster.postgresql.cnpg.io': [{ instances: 2, resources, storage: disk }, 2],
  'Kafka.kafka.strimzi.io': [
    { kafka: { replicas: 2, resources, storage: { type: 'persistent-claim', ...disk } } },
    2,
  ],
  'KafkaNodePool.kafka.strimzi.io': [{ replicas: 2, resources, storage: { type: 'ephemeral' } }, 2],
  'Elasticsearch.elasticsearch.k8s.elastic.co': [
    {
      nodeSets: [
        {
          name: 'hot',
          count: 2,
          podTemplate: { spec: { containers: [{ name: 'elasticsearch', resources }] } },
        },
      ],
    },
    2,
  ],
  'Prometheus.monitoring.coreos.com': [{ shards: 2, resources }, 2],
  'Alertmanager.monitoring.coreos.com': [{ replicas: 2, resources }, 2],
};

function sample(groupKind: string, spec = SAMPLES[groupKind]![0]) {
  const { apiVersion, kind } = BUILT_IN_KINDS.get(groupKind)!;
  return withMetadata(object(apiVersion, kind, 'x', { spec }), { labels: { 'strimzi.io/cluster': 'bus' } });
}
const setting = (nodes: number) => [...gpuNodes(nodes), storage, ...runtimes];

it('every built-in kind names the version that it was read against, and is tried here', () => {
  const kinds = [...BUILT_IN_KINDS.values()];
  expect(kinds.filter(({ readAgainst }) => !/\d/.test(readAgainst ?? ''))).toEqual([]);
  const others = [...BUILT_IN_KINDS].filter(([name]) => !(name in SAMPLES)).map(([, { kind }]) => kind);
  expect(others.sort()).toEqual(['ComputeDomain', 'JobSet', 'LeaderWorkerSet', 'Sandbox', 'Workflow']);
});

it("every description passes the checks that a user's must", () => {
  const kinds = JSON.parse(
    JSON.stringify([...BUILT_IN_KINDS.values()].filter(isDescribed).map(({ description }) => description)),
  );
  expect(readKinds({ value: { kinds } }).kinds).toHaveLength(BUILT_IN_KINDS.size - 2);
});

describe.each(Object.entries(SAMPLES))('%s', (groupKind, [, pods]) => {
  it('fits two nodes', () => {
    expect(apply(clusterAtRest(...setting(2)), sample(groupKind))).toMatchObject({
      verdict: 'ready',
      workloads: [{ desired: pods, ready: pods }],
    });
  });

  it("doesn't fit one, until a node is added", () => {
    const plan = advise(setting(1), applying(sample(groupKind)));
    expect([plan.verdict, problemKinds(plan).at(-1), fixesIn(plan)[0]]).toEqual([
      'blocked',
      'pending',
      expect.stringMatching(/^add 1 node/),
    ]);
  });

  it.each([
    [3, 'ready'],
    [2, 'blocked'],
  ])('in a drain of one of %d nodes is %s', (nodes, verdict) => {
    const cluster = clusterAtRest(...setting(nodes), sample(groupKind));
    const { spec } = cluster.list('Pod').find((pod) => demandOf(pod).requests.has(GPU))!;
    const plan = simulate(cluster, { drains: [spec.nodeName!] });
    expect(plan).toMatchObject({ verdict, workloads: [{ name: 'x', desired: pods }] });
  });

  it('is known again in a predicted cluster, which holds digests', () => {
    const manifests = [{ object: sample(groupKind) }];
    const next = Planner.of(Planner.of(setting(3)).predict({ manifests }));
    expect(next.plan({ manifests })).toMatchObject({
      verdict: 'ready',
      workloads: [{ desired: pods, placements: [] }],
    });
    expect(next.plan({ drains: ['g1'] }).verdict).toBe('ready');
  });

  it('stays as it is when it is applied again', () => {
    const cluster = clusterAtRest(...setting(2));
    apply(cluster, sample(groupKind));
    expect(apply(cluster, sample(groupKind)).workloads).toMatchObject([
      { action: 'unchanged', ready: pods, placements: [] },
    ]);
  });
});

describe('Workflow', () => {
  const workflow = (gpus: number, rest: object = {}) =>
    sample('Workflow.argoproj.io', {
      templates: [8, gpus].map((each, index) => ({
        name: `step-${index}`,
        container: { image: 'a', resources: asking(each) },
      })),
      ...rest,
    });

  it.each([
    [8, 'ready'],
    [9, 'blocked'],
  ])('whose second step needs %d GPUs is %s on one node', (gpus, verdict) => {
    expect(apply(clusterAtRest(...gpuNodes(1)), workflow(gpus)).verdict).toBe(verdict);
  });

  it.each([
    [{}, ['job-fails']],
    [{ retryStrategy: {} }, []],
  ])('with %j in a drain warns of %j', (rest, warnings) => {
    const cluster = clusterAtRest(...gpuNodes(2), workflow(8, rest));
    const { spec } = cluster.list('Pod').find(({ status }) => status?.phase === 'Running')!;
    expect(simulate(cluster, { drains: [spec.nodeName!] }).warnings.map(({ kind }) => kind)).toEqual(
      warnings,
    );
  });
});

describe('InferenceGraph', () => {
  const graph = sample('InferenceGraph.serving.kserve.io', {
    nodes: { root: { routerType: 'Sequence', steps: [{ serviceName: 'x' }] } },
  });
  const service = sample('InferenceService.serving.kserve.io');

  it('starts a small router once its services are there', () => {
    const cluster = clusterAtRest(...setting(2));
    expect(apply(cluster, graph, service).verdict).toBe('ready');
    const router = cluster.list('Pod').find((pod) => !demandOf(pod).requests.has(GPU))!;
    expect(demandOf(router).requests.get('cpu')).toBe(125);
  });

  it('is blocked without one of them', () => {
    const other = withMetadata(service, { name: 'other' });
    expect(problemMessages(apply(clusterAtRest(...setting(2), other), graph))).toEqual([
      expect.stringContaining('no InferenceService named x'),
    ]);
  });
});

it.each([
  [true, [2, 2]],
  [false, [2, undefined, undefined]],
])(
  'an MPI TrainJob whose runLauncherAsNode is %s gives its containers named node %j GPUs',
  (runLauncherAsNode, gpus) => {
    const spec = {
      containers: [
        { name: 'sidecar', image: 'a' },
        { name: 'node', image: 'a' },
      ],
    };
    const replicatedJobs = [
      { name: 'launcher', template: { metadata: { labels: AS_TRAINER }, spec: { template: { spec } } } },
      { name: 'node', template: { spec: { template: { spec } } } },
    ];
    const runtime = object('trainer.kubeflow.org/v1alpha1', 'ClusterTrainingRuntime', 'mpi', {
      spec: { mlPolicy: { mpi: { runLauncherAsNode } }, template: { spec: { replicatedJobs } } },
    });
    const job = sample('TrainJob.trainer.kubeflow.org', {
      runtimeRef: { name: 'mpi' },
      trainer: { numNodes: 2, resourcesPerNode: asking(2) },
    });
    const pods = clusterAtRest(...gpuNodes(1), runtime, job)
      .list('Pod')
      .sort(byName);
    const limits = pods.map(
      (pod) => pod.spec.containers.find(({ name }) => name === 'node')!.resources?.limits?.[GPU],
    );
    expect(limits.map((limit) => limit && Number(limit))).toEqual(gpus);
  },
);

describe('Sandbox', () => {
  const sandbox = (gpus: number, rest: object = {}) =>
    sample('Sandbox.agents.x-k8s.io', { podTemplate: gpuPods(gpus), ...rest });

  it.each([
    [8, {}, 'ready', 1],
    [9, {}, 'blocked', 1],
    [9, { operatingMode: 'Suspended' }, 'ready', 0],
  ])('with %d GPUs and %j is %s', (gpus, rest, verdict, desired) => {
    expect(apply(clusterAtRest(...gpuNodes(1)), sandbox(gpus, rest))).toMatchObject({
      verdict,
      workloads: [{ desired }],
    });
  });

  it.each([
    [2, 'ready'],
    [1, 'blocked'],
  ])('in a drain of one of %d nodes is %s', (nodes, verdict) => {
    expect(simulate(clusterAtRest(...gpuNodes(nodes), sandbox(8)), { drains: ['g1'] }).verdict).toBe(verdict);
  });
});

describe('claims that a whole resource shares', () => {
  const templates = [{ metadata: { name: 'work' }, spec: claimSpec('fast', '1Gi') }];
  const mounting = withField(
    gpuPods(1),
    ['spec', 'containers', 0, 'volumeMounts'],
    [{ name: 'work', mountPath: '/work' }],
  );
  const jobs = [replicatedJob('node', 1, mounting)];
  const sharing = (whenDeleted?: string) =>
    withMetadata(jobSet(jobs, { volumeClaimPolicies: [{ templates, retentionPolicy: { whenDeleted } }] }), {
      name: 'x',
    });
  const runtime = object('trainer.kubeflow.org/v1alpha1', 'ClusterTrainingRuntime', 'tune', {
    spec: { template: { spec: { replicatedJobs: jobs, volumeClaimPolicies: [{ templates }] } } },
  });

  describe.each([
    sharing(),
    sample('TrainJob.trainer.kubeflow.org', { runtimeRef: { name: 'tune' } }),
    sample('Sandbox.agents.x-k8s.io', { podTemplate: mounting, volumeClaimTemplates: templates }),
  ])('of a $kind', (workload) => {
    it('are bound for its pods', () => {
      const cluster = clusterAtRest(...setting(1), runtime);
      expect(apply(cluster, workload).verdict).toBe('ready');
      expect(cluster.list('PersistentVolumeClaim')).toMatchObject([
        { metadata: { name: 'work-x' }, status: { phase: 'Bound' } },
      ]);
    });

    it('block it where nothing can provision them', () => {
      expect(apply(clusterAtRest(...gpuNodes(1), runtime), workload).verdict).toBe('blocked');
    });

    it('are there for explain and capacity too', () => {
      const [planner, manifests] = [Planner.of([...setting(1), runtime]), [{ object: workload }]];
      expect([planner.explain({ manifests }).verdict, planner.capacity({ manifests }).verdict]).toEqual([
        'ready',
        'ready',
      ]);
    });
  });

  it.each([
    ['Delete', 0],
    ['Retain', 1],
  ])('of a deleted JobSet with %s leave %d', (whenDeleted, left) => {
    const planner = Planner.of([...setting(1), sharing(whenDeleted)]);
    const objects = planner.predict({ deletions: ['jobset/x'] });
    expect(objects.filter(({ kind }) => kind === 'PersistentVolumeClaim')).toHaveLength(left);
  });
});

describe('ComputeDomain', () => {
  const driver = 'compute-domain.nvidia.com';
  const domain = sample('ComputeDomain.resource.nvidia.com', {
    channel: { resourceClaimTemplate: { name: 'channel' } },
  });
  const job = gpuJob('train', 2, 1, {
    resourceClaims: [{ name: 'channel', resourceClaimTemplateName: 'channel' }],
  });
  const withChannels = (count: number) => [
    ...gpuNodes(3),
    object('resource.k8s.io/v1', 'DeviceClass', 'compute-domain-default-channel.nvidia.com', { spec: {} }),
    ...gpuNodes(count).map(({ metadata: { name } }) =>
      object('resource.k8s.io/v1', 'ResourceSlice', name, {
        spec: {
          driver,
          nodeName: name,
          pool: { name, generation: 1, resourceSliceCount: 1 },
          devices: [{ name: 'channel-0' }],
        },
      }),
    ),
  ];

  it.each([
    [2, 'ready'],
    [1, 'blocked'],
  ])('gives its claim template to pods, which with %d channels are %s', (count, verdict) => {
    expect(apply(clusterAtRest(...withChannels(count)), domain, job).verdict).toBe(verdict);
  });

  it('serves the pod that replaces a drained one', () => {
    expect(nodesOf(simulate(clusterAtRest(...withChannels(3), domain, job), { drains: ['g1'] }))).toEqual([
      'g3',
    ]);
  });
});

describe('an update', () => {
  const newer = gpuPods(8, {}, {}, 'app:2');
  const rayWith = (pods: object) => withField(ray, ['workerGroupSpecs', 0, 'template'], pods);

  it.each([
    ['RayService.ray.io', { rayClusterConfig: rayWith(newer) }, 3, 'blocked'],
    ['RayService.ray.io', { rayClusterConfig: rayWith(newer) }, 4, 'ready'],
    ['Rollout.argoproj.io', { replicas: 2, template: newer }, 2, 'blocked'],
    ['Rollout.argoproj.io', { replicas: 2, template: newer }, 3, 'ready'],
    ['Rollout.argoproj.io', { replicas: 2, template: newer, strategy: { blueGreen: {} } }, 3, 'blocked'],
    [
      'Cluster.postgresql.cnpg.io',
      { instances: 2, resources, storage: disk, imageName: 'pg:18' },
      2,
      'ready',
    ],
    ['Prometheus.monitoring.coreos.com', { shards: 2, resources: asking(9) }, 2, 'blocked'],
  ])('of %s (%#)', (groupKind, spec, nodes, verdict) => {
    const plan = apply(clusterAtRest(...setting(nodes), sample(groupKind)), sample(groupKind, spec));
    expect([plan.verdict, plan.workloads[0]!.timeline.length > 0]).toEqual([verdict, true]);
  });

  it('of a RayCluster replaces no pod, and says so', () => {
    const plan = apply(
      clusterAtRest(...setting(2), sample('RayCluster.ray.io')),
      sample('RayCluster.ray.io', rayWith(newer)),
    );
    expect(plan).toMatchObject({
      verdict: 'ready',
      workloads: [{ placements: [] }],
      warnings: [{ kind: 'waiting-on-purpose' }],
    });
  });

  it('of a runtime reaches the services that use it', () => {
    const cluster = clusterAtRest(...setting(4), sample('InferenceService.serving.kserve.io'));
    const larger = withField(runtimes[0]!, ['spec', 'containers', 0, 'resources'], asking(9));
    expect(apply(cluster, larger).workloads).toMatchObject([
      { kind: 'InferenceService', verdict: 'blocked' },
    ]);
  });
});

it('a fix edits the custom resource at its own path', () => {
  const existing = [gpuNode('g1', 16, {}, { taints: [{ key: 'db', effect: 'NoSchedule' }] }), storage];
  const change = applying(sample('Cluster.postgresql.cnpg.io'));
  const [fix] = adviceIn(advise(existing, change)).fixes!;
  expect(fix!.revisions).toMatchObject([
    { kind: 'Cluster', patch: [{ path: '/spec/affinity', value: { tolerations: [{ key: 'db' }] } }] },
  ]);
});

it('a missing runtime blocks where runtimes were read, and is unknown where none were', () => {
  const job = sample('TrainJob.trainer.kubeflow.org', { runtimeRef: { name: 'jax' } });
  expect([setting(1), gpuNodes(1)].map((objects) => apply(clusterAtRest(...objects), job).verdict)).toEqual([
    'blocked',
    'unknown',
  ]);
});

const trainerRuntime = object('trainer.kubeflow.org/v1alpha1', 'ClusterTrainingRuntime', 'own', {
  spec: {
    template: {
      spec: {
        replicatedJobs: [
          {
            name: 'trainer',
            template: {
              metadata: { labels: { 'trainer.kubeflow.org/trainjob-ancestor-step': 'trainer' } },
              spec: { template },
            },
          },
        ],
      },
    },
  },
});

it.each([
  ['Rollout.argoproj.io', { replicas: 0, template }, 0],
  ['RayCluster.ray.io', { ...ray, workerGroupSpecs: [{ groupName: 'gpu', replicas: 0, template }] }, 1],
  ['Cluster.postgresql.cnpg.io', { instances: 1, storage: disk }, 1],
  ['TrainJob.trainer.kubeflow.org', { runtimeRef: { name: 'own' }, trainer: { numNodes: 3 } }, 3],
  [
    'Service.serving.knative.dev',
    { template: gpuPods(1, {}, { annotations: { 'autoscaling.knative.dev/initialScale': '4' } }) },
    4,
  ],
  [
    'SparkApplication.sparkoperator.k8s.io',
    { type: 'Scala', driver: {}, executor: {}, sparkConf: { 'spark.executor.instances': '5' } },
    6,
  ],
])('%s of %j counts its pods', (groupKind, spec, desired) => {
  expect(
    apply(clusterAtRest(...setting(3), trainerRuntime), sample(groupKind, spec)).workloads,
  ).toMatchObject([{ desired, ready: desired }]);
});

it.each([
  ['RayJob.ray.io', { clusterSelector: { 'ray.io/cluster': 'gone' } }],
  [
    'SparkApplication.sparkoperator.k8s.io',
    {
      type: 'Scala',
      driver: {},
      executor: {},
      sparkConf: {
        'spark.executor.resource.gpu.vendor': 'nvidia.com',
        'spark.executor.resource.gpu.amount': '9',
      },
    },
  ],
  [
    'Workflow.argoproj.io',
    {
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'gone' } }],
      templates: [
        { name: 'step', container: { image: 'a', volumeMounts: [{ name: 'data', mountPath: '/data' }] } },
      ],
    },
  ],
])('%s of %j is blocked', (groupKind, spec) => {
  const other = withMetadata(sample('RayCluster.ray.io'), { name: 'other' });
  expect(apply(clusterAtRest(...setting(4), other), sample(groupKind, spec)).verdict).toBe('blocked');
});

it.each([
  ['RayJob.ray.io', { rayClusterSpec: { headGroupSpec: { template } } }],
  [
    'Job.batch.volcano.sh',
    {
      tasks: [{ name: 'a', replicas: 1, template }],
      policies: [{ event: 'PodEvicted', action: 'AbortJob' }],
    },
  ],
])('a drain ends %s of %j', (groupKind, spec) => {
  const cluster = clusterAtRest(...setting(2), sample(groupKind, spec));
  expect(simulate(cluster, { drains: ['g1'] }).warnings).toMatchObject([{ kind: 'job-fails' }]);
});

it("the drain of a lone Postgres instance hangs on its primary's budget", () => {
  const cluster = clusterAtRest(
    ...setting(2),
    sample('Cluster.postgresql.cnpg.io', { instances: 1, storage: disk }),
  );
  expect(simulate(cluster, { drains: ['g1'] }).verdict).toBe('blocked');
});

it.each([
  [
    'maxUnavailable comes to 0',
    lws(2, 2, template, { rolloutStrategy: { rollingUpdateConfiguration: { maxUnavailable: '25%' } } }),
  ],
  ['subGroupSize must divide', lws(1, 5, template, {}, { subGroupPolicy: { subGroupSize: 3 } })],
  [
    'without the leader',
    lws(1, 4, template, {}, { subGroupPolicy: { subGroupSize: 2, subGroupPolicyType: 'LeaderExcluded' } }),
  ],
  [
    'must name a replicated job',
    jobSet([replicatedJob('a', 1, template, { dependsOn: [{ name: 'b', status: 'Ready' }] })]),
  ],
  ['name is too long', jobSet([replicatedJob('a'.repeat(50), 1, template)])],
])("an operator's webhook says that %s", (words, workload) => {
  expect(apply(clusterAtRest(...gpuNodes(5)), workload).workloads).toMatchObject([
    { problems: [{ kind: 'refused', message: expect.stringContaining(words) }] },
  ]);
});

it.each([
  [true, 'ready'],
  [false, 'blocked'],
])('a queued RayJob whose shutdownAfterJobFinishes is %s is %s', (shutdownAfterJobFinishes, verdict) => {
  const cluster = clusterAtRest(
    ...gpuNodes(2),
    kueueObject('ResourceFlavor', 'any'),
    ...queue('research', { any: 16 }),
  );
  const spec = {
    rayClusterSpec: { headGroupSpec: { template } },
    submissionMode: 'HTTPMode',
    shutdownAfterJobFinishes,
  };
  expect(apply(cluster, queued(sample('RayJob.ray.io', spec))).verdict).toBe(verdict);
});
