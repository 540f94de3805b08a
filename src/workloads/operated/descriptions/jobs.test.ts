import { expect, it } from 'vitest';
import { described, RESTRICTED, SAFE_CONTAINER, SETTING } from '../../../../test/support/descriptions.js';
import { gpuJob, gpuPods } from '../../../../test/support/operated.js';
import { apply, clusterAtRest, quota } from '../../../../test/support/simulation.js';
import { claimSpec } from '../../../../test/support/storage.js';
import { withField } from '../../../api/objects/plain-data.js';
import { simulate } from '../../../simulation/simulate.js';

const securityContext = SAFE_CONTAINER;
const volumeMounts = [{ name: 'data', mountPath: '/data' }];
const step = { name: 'step', container: { image: 'a', volumeMounts } };
const task = { name: 'worker', replicas: 1, template: gpuPods(1) };

const spark = (role: object = {}, spec: object = {}) =>
  described('SparkApplication', { type: 'Scala', driver: role, executor: role, ...spec });
const workflow = (spec: object) => described('Workflow', { templates: [step], ...spec });
const volcano = (spec: object) => described('Job.batch.volcano', { tasks: [task], ...spec });
const knative = (container: object, pod: object = {}) =>
  described('Service.serving', {
    template: { spec: { containers: [{ image: 'a', ...container }], ...pod } },
  });

it.each([
  spark({ securityContext }),
  workflow({ templates: [{ name: 'step', container: { image: 'a', securityContext } }] }),
  knative({ securityContext }),
])("a $kind's own security context passes the restricted level", (workload) => {
  expect(apply(clusterAtRest(...SETTING, RESTRICTED), workload).verdict).toBe('ready');
});

it.each([
  [
    'blocked',
    spark({ volumeMounts }, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'gone' } }] }),
  ],
  ['ready', spark({}, { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'gone' } }] })],
  ['blocked', spark({}, { sparkConf: { 'spark.executor.memoryOverhead': '1t' } })],
  ['unknown', spark({}, { batchScheduler: 'yunikorn' })],
  ['ready', spark({}, { batchScheduler: 'volcano' })],
  ['blocked', volcano({ volumes: [{ mountPath: '/data', volumeClaimName: 'gone' }] })],
  ['ready', volcano({ volumes: [{ mountPath: '/data', volumeClaim: claimSpec('fast') }] })],
  ['unknown', volcano({ tasks: [task, task] })],
  ['blocked', workflow({ volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec('gone') }] })],
  ['ready', workflow({ volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claimSpec('fast') }] })],
  ['unknown', workflow({ nodeSelector: { pool: '{{workflow.parameters.pool}}' } })],
  ['unknown', workflow({ templateDefaults: { nodeSelector: { pool: 'gpu' } } })],
  ['unknown', workflow({ templates: [{ name: 'all', steps: [[{ name: 'one', inline: step }]] }] })],
  [
    'ready',
    described('AppWrapper', {
      components: [{ template: withField(gpuJob('inner', 9, 8), ['spec', 'completions'], 2) }],
    }),
  ],
])('it is %s (%#)', (verdict, workload) => {
  expect(apply(clusterAtRest(...SETTING), workload).verdict).toBe(verdict);
});

it("Spark's coreLimit satisfies a quota", () => {
  const verdicts = [{}, { coreLimit: '1200m' }].map(
    (role) => apply(clusterAtRest(...SETTING, quota({ 'limits.cpu': '9' })), spark(role)).verdict,
  );
  expect(verdicts).toEqual(['blocked', 'ready']);
});

it.each([
  [{}, 0],
  [{ cores: 2 }, 2],
])('a SparkApplication that has completed and gets %j runs %d pods', (role, pods) => {
  const cluster = clusterAtRest(...SETTING, {
    ...spark(),
    status: { applicationState: { state: 'COMPLETED' } },
  });
  apply(cluster, spark(role));
  expect(cluster.list('Pod')).toHaveLength(pods);
});

it.each([
  [0, ['job-fails']],
  [1, []],
])("with %d retries on failure, the drain of Spark's driver warns of %j", (onFailureRetries, warnings) => {
  const cluster = clusterAtRest(
    ...SETTING,
    spark({}, { restartPolicy: { type: 'OnFailure', onFailureRetries } }),
  );
  const driver = cluster.list('Pod').find(({ metadata }) => metadata.name.includes('driver'))!;
  expect(simulate(cluster, { drains: [driver.spec.nodeName!] }).warnings.map(({ kind }) => kind)).toEqual(
    warnings,
  );
});

it("what Knative's webhook filled in is no change", () => {
  const pod = { volumes: [{ name: 'data', downwardAPI: {} }] };
  const stored = knative(
    {
      name: 'user-container',
      readinessProbe: { tcpSocket: { port: 0 }, successThreshold: 1 },
      volumeMounts: [{ ...volumeMounts[0], readOnly: true }],
    },
    pod,
  );
  expect(apply(clusterAtRest(...SETTING, stored), knative({ volumeMounts }, pod)).workloads).toMatchObject([
    { ready: 1, placements: [] },
  ]);
});
