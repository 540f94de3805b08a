/** The Deployments, StatefulSets, Jobs and LeaderWorkerSets through which an operator runs a set of pods. */
import type { PodTemplateSpec } from '../../../api/generated/types.js';
import { byAge, byName, isKind, type KubeObject } from '../../../api/objects/objects.js';
import { valueAt, withField } from '../../../api/objects/plain-data.js';
import { isReady, labelled } from '../../../api/objects/pods.js';
import { withDefaults } from '../../../api/schema/defaults.js';
import { semanticallyEqual } from '../../../api/schema/model.js';
import { dependentsOfKind } from '../../../cluster/owners.js';
import { podsOwnedBy } from '../../../cluster/workloads.js';
import { isWorkload, podSetsOf, templateOf, workloadKindOf } from '../../../workloads/index.js';
import type { DescribedPodSet } from '../../../workloads/operated/described.js';
import { leaderWorkerSet, leaderWorkerSpecOf } from '../../../workloads/operated/leader-worker-set.js';
import { adoptedBy } from '../../controllers/shared/orphans.js';
import type { World } from '../../core/world.js';
import { createPart, partOf } from './parts.js';
import { rebased } from './rebase.js';

/** It gives a stand-in a selector of its own. */
const STAND_IN = 'berth/pod-set';
const GROUP = ['spec', 'leaderWorkerTemplate'] as const;

/** For a group, that of its leader. */
export function templateOfRunner(runner: KubeObject): PodTemplateSpec | undefined {
  if (isWorkload(runner)) return templateOf(runner);
  const { leaderTemplate, workerTemplate } = leaderWorkerSpecOf(runner).leaderWorkerTemplate;
  return leaderTemplate ?? workerTemplate;
}

export function runnerFor(set: DescribedPodSet, workload: KubeObject, template = set.template): KubeObject {
  const { runsAs, objectName: name, count: replicas, workers, claims: volumeClaimTemplates } = set;
  const part = (apiVersion: string, kind: string, spec: object): KubeObject =>
    partOf(workload, { apiVersion, kind, metadata: { name }, spec });
  if (workers) {
    const group = { size: sizeOfGroup(set), leaderTemplate: template, workerTemplate: workers.template };
    return part(leaderWorkerSet.apiVersion, leaderWorkerSet.kind, { replicas, leaderWorkerTemplate: group });
  }
  if (runsAs === 'Job') {
    const once =
      template.spec.restartPolicy === 'Always'
        ? withField(template, ['spec', 'restartPolicy'], 'Never')
        : template;
    return part('batch/v1', runsAs, { parallelism: replicas, completions: replicas, template: once });
  }
  const matchLabels = { [STAND_IN]: name.slice(-63).replace(/^[.-]+/, '') };
  const common = { replicas, selector: { matchLabels }, template: labelled(template, matchLabels) };
  return runsAs === 'StatefulSet'
    ? part('apps/v1', runsAs, { ...common, podManagementPolicy: 'Parallel', volumeClaimTemplates })
    : part('apps/v1', 'Deployment', { ...common, strategy: strategyOf(set) });
}

function sizeOfGroup({ count, workers }: DescribedPodSet): number {
  return 1 + (count > 0 ? (workers?.count ?? 0) / count : 0);
}

function strategyOf({ update, maxSurge = 0, maxUnavailable = 1 }: DescribedPodSet): object {
  if (update === 'Recreate') return { type: update };
  return {
    rollingUpdate:
      update === 'BlueGreen' ? { maxSurge: '100%', maxUnavailable: 0 } : { maxSurge, maxUnavailable },
  };
}

export interface SetChange {
  readonly was: DescribedPodSet;
  readonly is: DescribedPodSet;
  /** Whether its pods are to be replaced. */
  readonly restarts: boolean;
}

/** An operator may keep one for each revision. The largest is the one that runs. */
export function updateRunners(
  runners: readonly KubeObject[],
  change: SetChange,
  workload: KubeObject,
  world: World,
): void {
  const { was, is, restarts } = change;
  const countOf = (runner: KubeObject): number => Number(valueAt(runner, ['spec', 'replicas']) ?? 1);
  const [runner] = runners.toSorted((a, b) => countOf(b) - countOf(a) || byAge(b, a) || byName(a, b));
  if (
    !runner ||
    workloadKindOf(runner)?.pods === 'run-to-completion' ||
    (!restarts && was.count === is.count)
  )
    return;
  const replicas = is.autoscaled && is.count > 0 ? Math.max(countOf(runner), is.count) : is.count;
  const next = (live: PodTemplateSpec, from = was, to = is): PodTemplateSpec =>
    restarts ? restarted(rebased(live, { was: from.template, is: to.template }), world) : live;
  const template = next(templateOfRunner(runner)!);

  if (isKind(runner, 'ReplicaSet')) {
    // Its operator scales ReplicaSets much as a Deployment does, so one stands in for it.
    const standIn = world.identified(runnerFor({ ...is, count: replicas }, workload, template));
    const own = withField(
      withField(standIn, ['spec', 'template'], template),
      ['spec', 'selector'],
      runner.spec.selector,
    );
    if (createPart(own, world)) for (const each of runners) world.update(adoptedBy(own, each));
    return;
  }
  const fields: [readonly (string | number)[], unknown][] = [[['spec', 'replicas'], replicas]];
  if (isWorkload(runner)) fields.push([podSetsOf(runner)[0]!.templatePath, template]);
  else if (was.workers && is.workers) {
    const { workerTemplate } = leaderWorkerSpecOf(runner).leaderWorkerTemplate;
    fields.push(
      [[...GROUP, 'leaderTemplate'], template],
      [[...GROUP, 'workerTemplate'], next(workerTemplate, was.workers, is.workers)],
      [[...GROUP, 'size'], sizeOfGroup(is)],
    );
  }
  // An operator may leave its StatefulSet OnDelete, and delete the pods itself.
  if (restarts && isKind(runner, 'StatefulSet'))
    fields.push([['spec', 'updateStrategy'], { type: is.update === 'None' ? 'OnDelete' : 'RollingUpdate' }]);
  if (isKind(runner, 'Deployment'))
    fields.push([['spec', 'strategy'], strategyOf(is)], [['spec', 'paused'], undefined]);
  world.update(
    withDefaults(fields.reduce((object, [path, value]) => withField(object, path, value), runner)),
  );
}

/** The operator's template changes even where the described one doesn't. */
function restarted(template: PodTemplateSpec, { now }: World): PodTemplateSpec {
  return withField(template, ['metadata', 'annotations', 'kubectl.kubernetes.io/restartedAt'], now);
}

/** A Deployment would stop an old pod for each new one that is ready. Pausing it keeps them all until the last is. */
export function holdBackBlueGreen(runner: KubeObject, world: World): void {
  if (!isKind(runner, 'Deployment')) return;
  const [newest, ...older] = dependentsOfKind('ReplicaSet', runner, world.cluster)
    .filter(({ spec }) => spec.replicas !== 0)
    .sort((a, b) => byAge(b, a));
  const isOwn = newest && semanticallyEqual('PodSpec', newest.spec.template?.spec, runner.spec.template.spec);
  const ready = isOwn ? podsOwnedBy(newest, world.cluster).filter(isReady).length : Infinity;
  const paused = older.length > 0 && ready < (runner.spec.replicas ?? 1);
  if (paused !== Boolean(runner.spec.paused)) world.update(withField(runner, ['spec', 'paused'], paused));
}
