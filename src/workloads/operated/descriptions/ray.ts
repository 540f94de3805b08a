/** KubeRay's kinds, which all hold the spec of one Ray cluster. */
import type { KindDescription, PodSetDescription } from '../description.js';

const KUBERAY = { apiVersion: 'ray.io/v1', readAgainst: 'KubeRay 1.7.0' };
const RAY_CLUSTER = { apiVersion: 'ray.io/v1', kind: 'RayCluster' };
const OF_CLUSTER = {
  metadata: { labels: { 'ray.io/cluster': '=self.metadata.name' } },
  spec: {
    schedulerName: `=cel.bind(labels, self.metadata.?labels.orValue({}), 'volcano.sh/queue-name' in labels
      ? optional.of('volcano') : labels[?'ray.io/scheduler-name'])`,
  },
};

const SUBMITTER_CONTAINER = `{
  'name': 'ray-job-submitter',
  'resources': {'requests': {'cpu': '500m', 'memory': '200Mi'}, 'limits': {'cpu': '1', 'memory': '1Gi'}}
}`;

/** Kueue writes these, so KubeRay overlooks them. */
const IGNORED = ['spec.tolerations', 'spec.schedulingGates'];
const OF_GROUP = ['rayStartParams', 'resources', 'labels'];
const SETTINGS = [
  'rayVersion',
  'enableInTreeAutoscaling',
  'autoscalerOptions',
  'authOptions',
  'gcsFaultToleranceOptions',
  'headServiceAnnotations',
  ...[...OF_GROUP, 'serviceType'].map((field) => `headGroupSpec.${field}`),
];

/** What the sets below need beside `cluster`, unless a kind says otherwise. */
const USUALLY = {
  update: 'None',
  surgePercent: 100,
  endsWithHead: false,
  isStopped: false,
  hasSidecar: false,
  keepsSize: false,
};

const NODES: readonly PodSetDescription[] = [
  {
    name: 'head',
    when: '=has(cluster.headGroupSpec)',
    count: '=isStopped ? 0 : 1',
    labels: { 'ray.io/node-type': 'head' },
    failsOnEviction: '=endsWithHead',
    defaults: OF_CLUSTER,
    fields: { template: 'cluster.headGroupSpec.template' },
    overrides: [
      `=!cluster.?enableInTreeAutoscaling.orValue(false) ? {} : {'spec': {'containers': [{
        'name': 'autoscaler',
        'securityContext': cluster.?autoscalerOptions.securityContext,
        'resources': cluster.?autoscalerOptions.resources.orValue({'limits': {'cpu': '500m', 'memory': '512Mi'}})
      }]}}`,
      `=hasSidecar ? {'spec': {'containers': [${SUBMITTER_CONTAINER}]}} : {}`,
    ],
    update: { type: '=update', ignores: IGNORED, restartsOn: SETTINGS.map((field) => `cluster.${field}`) },
  },
  {
    name: '=item.groupName',
    forEach: '=cluster.?workerGroupSpecs.orValue([])',
    objectName: "=self.metadata.name + '-' + item.groupName + '-worker'",
    variables: {
      isOff: '=isStopped || item.?suspend.orValue(false)',
      hosts: '=item.?numOfHosts.orValue(1)',
      least: '=item.?minReplicas.orValue(0)',
      replicas: '=[[item.?replicas.orValue(0), item.?maxReplicas.orValue(2147483647)].min(), least].max()',
    },
    count: '=isOff ? 0 : hosts * replicas',
    autoscaled: '=!isOff && (keepsSize || cluster.?enableInTreeAutoscaling.orValue(false))',
    countField: 'item.replicas',
    labels: { 'ray.io/node-type': 'worker', 'ray.io/group': '=item.groupName' },
    defaults: OF_CLUSTER,
    fields: { template: 'item.template' },
    update: {
      type: '=update',
      // In an incremental upgrade both clusters keep their minimum.
      maxSurge: '=hosts * [(replicas * surgePercent + 99) / 100, least].max()',
      ignores: IGNORED,
      restartsOn: ['hosts', ...[...OF_GROUP, 'idleTimeoutSeconds'].map((field) => `item.${field}`)],
    },
  },
];

/** It needs the variable `job`. */
const SUBMITTER: PodSetDescription = {
  name: 'submitter',
  when: "=job.?submissionMode.orValue('K8sJobMode') == 'K8sJobMode'",
  runsAs: 'Job',
  objectName: '=self.metadata.name',
  startsAfter: 'Ready',
  defaults: `=has(job.submitterPodTemplate) ? {} : {'spec': {'containers': [${SUBMITTER_CONTAINER}]}}`,
  fields: { template: 'job.submitterPodTemplate' },
};

const OF_JOB = {
  ...USUALLY,
  cluster: '=job.?rayClusterSpec.orValue({})',
  endsWithHead: '=job.?backoffLimit.orValue(0) == 0',
  hasSidecar: "=job.?submissionMode.orValue('') == 'SidecarMode'",
};

const conditions = (test: string): string => `self.status.?conditions.orValue([]).filter(c, ${test})`;
const CLUSTER_FAULTS = conditions("c.type == 'ReplicaFailure' && c.status == 'True'");
const SERVICE_FAULTS = conditions("c.?reason.orValue('') in ['InitializingTimeout', 'ValidationFailed']");
const applications = (test: string): string => `['activeServiceStatus', 'pendingServiceStatus']
  .map(cluster, self.status[?cluster].applicationStatuses.orValue({}).transformList(name, app, ${test},
    'application ' + name + ' is ' + app.status + app.?message.optMap(message, ': ' + message).orValue('')))
  .flatten()`;

export const RAY: readonly KindDescription[] = [
  {
    ...KUBERAY,
    kind: 'RayCluster',
    suspendField: 'self.spec.suspend',
    variables: {
      ...USUALLY,
      cluster: '=self.spec',
      update: "=self.spec.?upgradeStrategy.type.orValue('None')",
    },
    podSets: NODES,
    updatesTogether: true,
    status: {
      // Its state stays `ready` once it has been.
      ready: `=self.status.state == 'ready' && size(${CLUSTER_FAULTS}) == 0
        && size(${conditions("c.type == 'HeadPodReady' && c.status == 'False'")}) == 0
        && self.status.?readyWorkerReplicas.orValue(0) >= self.status.?desiredWorkerReplicas.orValue(0)`,
      failed: "=self.status.state == 'failed'",
      problem: `=${CLUSTER_FAULTS}[?0].message`,
      lagsGeneration: true,
    },
  },
  {
    ...KUBERAY,
    kind: 'RayJob',
    runsToCompletion: true,
    suspendField: 'self.spec.suspend',
    via: [RAY_CLUSTER],
    uses: { clusters: RAY_CLUSTER },
    variables: {
      job: '=self.spec',
      ...OF_JOB,
      selected: "=job.?clusterSelector['ray.io/cluster'].orValue('')",
    },
    requires: [
      {
        that: `=selected == '' || clusters.exists(c,
          c.metadata.name == selected && c.metadata.?namespace.orValue('default') == self.metadata.namespace)`,
        otherwise: "='it has no RayCluster named ' + selected",
        missing: { from: 'clusters', name: '=selected' },
      },
    ],
    podSets: [...NODES, SUBMITTER],
    status: {
      complete: "=self.status.jobDeploymentStatus == 'Complete'",
      // Between two attempts it is `Retrying`, and its job has failed.
      failed: `=self.status.jobDeploymentStatus in ['Failed', 'ValidationFailed']
        || (self.status.jobDeploymentStatus == 'Complete' && self.status.jobStatus in ['FAILED', 'STOPPED'])`,
    },
  },
  {
    ...KUBERAY,
    kind: 'RayCronJob',
    suspendField: 'self.spec.suspend',
    via: [RAY_CLUSTER, { apiVersion: 'ray.io/v1', kind: 'RayJob' }],
    variables: { job: '=self.spec.jobTemplate', ...OF_JOB, endsWithHead: false },
    podSets: [...NODES, SUBMITTER],
  },
  {
    ...KUBERAY,
    kind: 'RayService',
    suspendField: 'self.spec.rayClusterConfig.suspend',
    via: [RAY_CLUSTER],
    variables: {
      ...USUALLY,
      cluster: '=self.spec.rayClusterConfig',
      update: "=self.spec.?upgradeStrategy.type.orValue('') == 'None' ? 'None' : 'BlueGreen'",
      surgePercent: `=self.spec.?upgradeStrategy.type.orValue('') != 'NewClusterWithIncrementalUpgrade' ? 100
        : self.spec.upgradeStrategy.?clusterUpgradeOptions.maxSurgePercent.orValue(100)`,
      isStopped: '=self.spec.?suspend.orValue(false)',
      // Its counts hold only for a new cluster.
      keepsSize: true,
    },
    podSets: NODES,
    updatesTogether: true,
    status: {
      // `Ready` says only that something serves. Before KubeRay 1.3 there was `serviceStatus` alone.
      ready: `=(size(${conditions("c.type == 'Ready' && c.status == 'True'")}) > 0 || self.status.?serviceStatus.orValue('') == 'Running')
        && size(${conditions("c.type.endsWith('InProgress') && c.status == 'True'")}) == 0
        && size(${applications("app.status != 'RUNNING'")}) == 0`,
      failed: `=size(${SERVICE_FAULTS}) + size(${applications("app.status == 'DEPLOY_FAILED'")}) > 0`,
      problem: `=${SERVICE_FAULTS}[?0].message.or(${applications("app.status in ['DEPLOY_FAILED', 'UNHEALTHY']")}[?0])`,
    },
  },
];
