/** Kubeflow's training jobs. */
import type { KindDescription, PodSetDescription } from '../description.js';
import { claimsFrom, volumesFor } from './shared-claims.js';

const RUN = { runsToCompletion: true, suspendField: 'self.spec.runPolicy.suspend' };
const OF_JOB = { metadata: { labels: { 'training.kubeflow.org/job-name': '=self.metadata.name' } } };

/** A set for each role, such as `Master` and `Worker`. */
const rolesIn = (field: string): PodSetDescription => ({
  name: '=key.lowerAscii()',
  forEach: `=self.spec.${field}`,
  countField: 'item.replicas',
  labels: { 'training.kubeflow.org/replica-type': '=key.lowerAscii()' },
  defaults: OF_JOB,
  fields: { template: 'item.template' },
});

const FRAMEWORKS = {
  PyTorchJob: 'pytorchReplicaSpecs',
  TFJob: 'tfReplicaSpecs',
  JAXJob: 'jaxReplicaSpecs',
  PaddleJob: 'paddleReplicaSpecs',
  XGBoostJob: 'xgbReplicaSpecs',
};

const mpiJob: KindDescription = {
  ...RUN,
  apiVersion: 'kubeflow.org/v2beta1',
  kind: 'MPIJob',
  readAgainst: 'MPI Operator 0.8.0',
  podSets: [
    {
      name: 'worker',
      when: '=has(self.spec.mpiReplicaSpecs.Worker)',
      countField: 'self.spec.mpiReplicaSpecs.Worker.replicas',
      labels: { 'training.kubeflow.org/job-role': 'worker' },
      defaults: OF_JOB,
      fields: { template: 'self.spec.mpiReplicaSpecs.Worker.template' },
    },
    {
      name: 'launcher',
      runsAs: 'Job',
      startsAfter: "=self.spec.?launcherCreationPolicy.orValue('') == 'WaitForWorkersReady' ? 'Ready' : ''",
      labels: { 'training.kubeflow.org/job-role': 'launcher' },
      defaults: OF_JOB,
      fields: { template: 'self.spec.mpiReplicaSpecs.Launcher.template' },
    },
  ],
};

const TRAINER = 'trainer.kubeflow.org/v1alpha1';

const trainJob: KindDescription = {
  apiVersion: TRAINER,
  kind: 'TrainJob',
  readAgainst: 'Kubeflow Trainer 2.3.0',
  runsToCompletion: true,
  suspendField: 'self.spec.suspend',
  uses: {
    ownRuntimes: { apiVersion: TRAINER, kind: 'TrainingRuntime' },
    clusterRuntimes: { apiVersion: TRAINER, kind: 'ClusterTrainingRuntime' },
  },
  variables: {
    named: `=(self.spec.runtimeRef.?kind.orValue('') != 'TrainingRuntime' ? clusterRuntimes
      : ownRuntimes.filter(r, r.metadata.?namespace.orValue('default') == self.metadata.namespace))
      .filter(r, r.metadata.name == self.spec.runtimeRef.name)`,
    runtime: '=named[0].spec',
    nodes: '=self.spec.?trainer.numNodes.or(runtime.?mlPolicy.numNodes).orValue(1)',
    launcherIsNode: '=runtime.?mlPolicy.mpi.runLauncherAsNode.orValue(false)',
    claims:
      '=runtime.template.spec.?volumeClaimPolicies.orValue([]).map(p, p.?templates.orValue([])).flatten()',
  },
  creates: claimsFrom('claims'),
  requires: [
    {
      that: '=size(named) > 0',
      otherwise: "='it has no runtime named ' + self.spec.runtimeRef.name",
      missing: { from: 'clusterRuntimes', name: '=self.spec.runtimeRef.name' },
    },
  ],
  podSets: [
    {
      name: '=item.name',
      forEach: '=runtime.template.spec.replicatedJobs',
      variables: {
        step: "=item.template.?metadata.labels['trainer.kubeflow.org/trainjob-ancestor-step'].orValue('')",
        // With MPI that label is on the launcher.
        isNodes: "=item.name == 'node' || (step == 'trainer' && !runtime.?mlPolicy.mpi.hasValue())",
        trainer:
          "=step == 'trainer' || (item.name == 'node' && launcherIsNode) ? self.spec.?trainer.orValue({}) : {}",
        awaited: '=item.?dependsOn.orValue([]).map(d, d.status)',
        pod: '=item.template.spec.template.spec',
        mounted: `=claims.filter(claim, (pod.containers + pod.?initContainers.orValue([]))
          .exists(c, c.?volumeMounts.orValue([]).exists(mount, mount.name == claim.metadata.name)))`,
      },
      runsAs: 'Job',
      objectName: "=self.metadata.name + '-' + item.name + '-0'",
      container: "=pod.containers.exists(c, c.name == 'node') ? 'node' : pod.containers[0].name",
      count: `=!isNodes ? item.?replicas.orValue(1) * item.template.spec.?parallelism.orValue(1)
        : launcherIsNode ? [nodes - 1, 1].max() : nodes`,
      startsAfter: "='Complete' in awaited ? 'Complete' : size(awaited) > 0 ? 'Ready' : ''",
      labels: { 'jobset.sigs.k8s.io/replicatedjob-name': '=item.name' },
      defaults: ['=item.template.spec.template', volumesFor('mounted')],
      fields: { 'container.image': 'trainer.image', 'container.resources': 'trainer.resourcesPerNode' },
      overrides: `=self.spec.?podTemplateOverrides.orValue([]).filter(o, o.targetJobs.exists(t, t.name == item.name))
        + self.spec.?runtimePatches.orValue([])
          .map(p, p.?trainingRuntimeSpec.template.spec.replicatedJobs.orValue([])).flatten()
          .filter(job, job.name == item.name).map(job, job.?template.spec.template.orValue({}))`,
    },
  ],
};

export const KUBEFLOW: readonly KindDescription[] = [
  ...Object.entries(FRAMEWORKS).map(([kind, field]) => ({
    ...RUN,
    apiVersion: 'kubeflow.org/v1',
    kind,
    readAgainst: 'Kubeflow Training Operator 1.9.3',
    podSets: [rolesIn(field)],
  })),
  mpiJob,
  trainJob,
];
