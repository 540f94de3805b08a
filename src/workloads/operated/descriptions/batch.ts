/** Volcano's Job, the SparkApplication and the AppWrapper. */
import type { KindDescription } from '../description.js';
import { withVolumes } from './layers.js';

/** It needs the variable `group`, its name. The queue is an optional. */
const podGroup = (minMember: string, queue: string): string => `{
  'apiVersion': 'scheduling.volcano.sh/v1beta1', 'kind': 'PodGroup', 'metadata': {'name': group},
  'spec': {'minMember': ${minMember}, 'queue': ${queue}.orValue('default')}
}`;

const volcanoJob: KindDescription = {
  apiVersion: 'batch.volcano.sh/v1alpha1',
  kind: 'Job',
  readAgainst: 'Volcano 1.15.1',
  runsToCompletion: true,
  variables: {
    group: "=self.metadata.name + '-' + self.metadata.?uid.orValue('new')",
    least: '=self.spec.tasks.map(task, task.?minAvailable.or(task.?replicas).orValue(0)).sum()',
    disks: `=self.spec.?volumes.orValue([]).transformList(index, volume, has(volume.volumeClaimName) ? {'name': volume.volumeClaimName}
      : {'name': self.metadata.name + '-pvc-' + string(index), ?'spec': volume.?volumeClaim})`,
  },
  creates: `=[${podGroup('self.spec.?minAvailable.orValue(0) > 0 ? self.spec.minAvailable : least', 'self.spec.?queue')}]
    + disks.filter(disk, has(disk.spec)).map(disk, {
      'apiVersion': 'v1', 'kind': 'PersistentVolumeClaim', 'metadata': {'name': disk.name}, 'spec': disk.spec, 'status': {'phase': 'Pending'}
    })`,
  podSets: [
    {
      name: "=item.?name.orValue('default' + string(key))",
      forEach: '=self.spec.tasks',
      count: '=item.?replicas.orValue(0)',
      countField: 'item.replicas',
      failsOnEviction: `=(item.?policies.orValue([]) + self.spec.?policies.orValue([]))
        .filter(p, (p.?events.orValue([]) + [p.?event.orValue('')]).exists(e, e in ['PodEvicted', '*']))
        .map(p, p.?action.orValue('')).first().orValue('') in ['AbortJob', 'TerminateJob']`,
      labels: { 'volcano.sh/task-spec': "=item.?name.orValue('default' + string(key))" },
      defaults: {
        metadata: {
          labels: { 'volcano.sh/job-name': '=self.metadata.name' },
          annotations: { 'scheduling.k8s.io/group-name': '=group' },
        },
        spec: {
          schedulerName: "=self.spec.?schedulerName.orValue('volcano')",
          priorityClassName: '=self.spec.?priorityClassName',
        },
      },
      fields: { template: 'item.template' },
      overrides: withVolumes(
        "disks.transformList(index, disk, {'name': 'shared-' + string(index), 'persistentVolumeClaim': {'claimName': disk.name}})",
      ),
    },
  ],
  status: {
    complete: "=self.status.state.phase == 'Completed'",
    failed: "=self.status.state.phase in ['Failed', 'Aborted', 'Terminated']",
  },
};

/** In MiB, from the JVM's spelling. A bare number is in MiB too. */
const mebibytes = (amount: string): string =>
  `cel.bind(text, string(${amount}).lowerAscii(), int(double(text.find('^[0-9.]+')) *
    {'k': 0.0009765625, 'g': 1024.0, 't': 1048576.0}[?text.find('[kgt]')].orValue(1.0)))`;

const sparkApplication: KindDescription = {
  apiVersion: 'sparkoperator.k8s.io/v1beta2',
  kind: 'SparkApplication',
  readAgainst: 'Spark Operator 2.5.2',
  runsToCompletion: true,
  suspendField: 'self.spec.suspend',
  variables: {
    overheadShare:
      "=double(self.spec.?memoryOverheadFactor.orValue(self.spec.type in ['Python', 'R'] ? '0.4' : '0.1'))",
    group: "='spark-' + self.metadata.name + '-pg'",
    batchScheduler: "=self.spec.?batchScheduler.orValue('')",
    dynamic: '=self.spec.?dynamicAllocation.orValue({})',
    conf: '=self.spec.?sparkConf.orValue({})',
    instances: "=self.spec.executor.?instances.or(conf[?'spark.executor.instances'].optMap(text, int(text)))",
    executors: `=!dynamic.?enabled.orValue(false) ? instances.orValue(1)
      : [instances.orValue(0), dynamic.?initialExecutors.orValue(0), dynamic.?minExecutors.orValue(0)].max()`,
  },
  creates: `=batchScheduler == 'volcano' ? [${podGroup('1', 'self.spec.?batchSchedulerOptions.queue')}] : []`,
  podSets: [
    {
      name: '=item',
      forEach: ['driver', 'executor'],
      variables: {
        role: '=self.spec[item]',
        ofRole: "='spark.' + item + '.'",
        gpu: `=role.?gpu.or(conf[?(ofRole + 'resource.gpu.vendor')].optMap(vendor,
          {'name': vendor + '/gpu', 'quantity': conf[?(ofRole + 'resource.gpu.amount')].orValue('0')})).orValue({})`,
        heap: `=${mebibytes("role.?memory.or(conf[?(ofRole + 'memory')]).orValue('1g')")}`,
        statedOverhead: "=role.?memoryOverhead.or(conf[?(ofRole + 'memoryOverhead')])",
        overhead: `=statedOverhead.hasValue() ? ${mebibytes('statedOverhead.value()')}
          : [int(double(heap) * overheadShare), 384].max()`,
        name: "=item == 'driver' ? 'spark-kubernetes-driver' : 'spark-kubernetes-executor'",
      },
      count: "=item == 'driver' ? 1 : executors",
      autoscaled: '=dynamic.?enabled.orValue(false)',
      startsAfter: "=item == 'driver' ? '' : 'Ready'",
      failsOnEviction: `=item == 'driver' && cel.bind(type, self.spec.?restartPolicy.type.orValue('Never'),
        type == 'Never' || (type == 'OnFailure' && self.spec.restartPolicy.?onFailureRetries.orValue(0) == 0))`,
      labels: { 'spark-role': '=item' },
      container: '=name',
      defaults: {
        metadata: {
          labels: { 'sparkoperator.k8s.io/app-name': '=self.metadata.name' },
          annotations:
            "=batchScheduler == 'volcano' ? optional.of({'scheduling.k8s.io/group-name': group}) : optional.none()",
        },
        spec: {
          schedulerName:
            "=batchScheduler in ['volcano', 'yunikorn'] ? optional.of(batchScheduler) : optional.none()",
          nodeSelector: '=self.spec.?nodeSelector',
          volumes: `=self.spec.?volumes.optMap(volumes, volumes.filter(v, has(v.persistentVolumeClaim)
            && role.?volumeMounts.orValue([]).exists(mount, mount.name == v.name)))`,
          serviceAccountName: '=role.?serviceAccount',
          containers: [
            {
              name: '=name',
              image: '=role.?image.or(self.spec.?image)',
              resources: {
                requests: {
                  cpu: "=role.?coreRequest.or(role.?cores).or(conf[?(ofRole + 'cores')]).orValue(1)",
                },
                limits: { cpu: '=role.?coreLimit', memory: "=string(heap + overhead) + 'Mi'" },
              },
            },
          ],
        },
      },
      fields: {
        template: 'role.template',
        'template.metadata.labels': 'role.labels',
        'container.securityContext': 'role.securityContext',
        'template.spec.securityContext': 'role.podSecurityContext',
        'template.spec.containers': 'role.sidecars',
        'template.spec.initContainers': 'role.initContainers',
        'template.spec.nodeSelector': 'role.nodeSelector',
        'template.spec.affinity': 'role.affinity',
        'template.spec.tolerations': 'role.tolerations',
        'template.spec.schedulerName': 'role.schedulerName',
        'template.spec.priorityClassName': 'role.priorityClassName',
      },
      overrides: `=size(gpu) == 0 ? [] : [{'spec': {'containers': [
        {'name': name, 'resources': {'limits': {gpu.name: gpu.quantity}}}
      ]}}]`,
      update: {
        type: 'Recreate',
        restartsOn: ['self.spec.mainApplicationFile', 'self.spec.arguments', 'self.spec.sparkConf'],
      },
    },
  ],
  updatesTogether: true,
  status: {
    complete: "=self.status.applicationState.state == 'COMPLETED'",
    failed: "=self.status.applicationState.state in ['FAILED', 'SUBMISSION_FAILED']",
    problem: '=self.status.applicationState.?errorMessage',
  },
};

/** The pods of the objects that it wraps are planned as its own. */
const appWrapper: KindDescription = {
  apiVersion: 'workload.codeflare.dev/v1beta2',
  kind: 'AppWrapper',
  readAgainst: 'AppWrapper 1.2.1',
  runsToCompletion: true,
  suspendField: 'self.spec.suspend',
  via: [{ apiVersion: 'kubeflow.org/v1', kind: 'PyTorchJob' }],
  variables: {
    parts:
      "=self.spec.components.map(c, c.template).filter(t, !(t.kind in ['Service', 'ConfigMap', 'Secret']))",
    known: ['Pod', 'Job', 'Deployment', 'StatefulSet', 'PyTorchJob', 'LeaderWorkerSet'],
    hasStarted: "=self.?status.phase.orValue('') in ['Resuming', 'Running']",
  },
  requires: [
    {
      that: '=parts.all(t, t.kind in known)',
      otherwise: "='it wraps a ' + parts.filter(t, !(t.kind in known))[0].kind",
    },
  ],
  podSets: [
    {
      name: "=self.metadata.name + '-' + string(key)",
      objectName: "=self.metadata.name + '-' + string(key)",
      forEach: `=parts.map(t,
        t.kind == 'Pod' ? [{'pods': t, 'count': 1}]
        : t.kind == 'PyTorchJob' ? t.spec.pytorchReplicaSpecs.transformList(role, r,
          {'pods': r.template, 'count': r.?replicas.orValue(1)})
        : t.kind == 'LeaderWorkerSet' ? cel.bind(group, t.spec.leaderWorkerTemplate, [
          {'pods': group.?leaderTemplate.orValue(group.workerTemplate), 'count': t.spec.?replicas.orValue(1)},
          {'pods': group.workerTemplate, 'count': t.spec.?replicas.orValue(1) * (group.?size.orValue(1) - 1)}])
        : [{'pods': t.spec.template, 'count': [t.spec.?replicas.or(t.spec.?parallelism).orValue(1), ?t.spec.?completions].min()}]).flatten()`,
      variables: { pods: '=item.pods' },
      // Once it runs, the controllers of what it wraps keep the pods.
      count: '=hasStarted ? 0 : item.count',
      autoscaled: true,
      labels: {
        'workload.codeflare.dev/appwrapper': '=self.metadata.name',
        'berth/pod-set': '=hasStarted ? optional.none() : optional.of(string(key))',
      },
      fields: { template: 'pods' },
    },
  ],
  status: { complete: "=self.status.phase == 'Succeeded'", failed: "=self.status.phase == 'Failed'" },
};

export const BATCH: readonly KindDescription[] = [volcanoJob, sparkApplication, appWrapper];
