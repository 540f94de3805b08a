/** How a workload replaces its pods, and how many it runs. */
import type { Deployment } from '../../../api/generated/types.js';
import { isKind } from '../../../api/objects.js';
import { counted } from '../../../api/words.js';
import { type Proposal, set, single, WEIGHT } from '../remedy.js';
import { ofKind, problemsOfKind, type Situation, type Subject } from '../situation.js';
import { isStuck } from '../trouble.js';

export function proposeForRollout(situation: Situation): Proposal[] {
  const { subject } = situation;
  if (!subject) return [];
  return [
    ...strategies(subject, situation),
    ...podsToDelete(subject, situation),
    ...fewerReplicas(subject, situation),
  ];
}

function strategies({ ref, object }: Subject, situation: Situation): Proposal[] {
  const { trouble, reasons, obstacles } = situation;
  const [stall] = problemsOfKind(trouble, 'stalled');
  const sharesDisk =
    ofKind(reasons, 'claim-held-by-pod', 'disk-held-by-pod').length +
      ofKind(obstacles, 'attached-elsewhere').length >
      0 ||
    (trouble.warning?.kind === 'luck' && trouble.warning.cause === 'read-write-once');
  const mayHelp = stall ? stall.oldReady > 0 || stall.waitsOnOldPods : !isStuck(trouble);
  if (!mayHelp) return [];

  const withoutSurge = (field: string, doses: number): Proposal => ({
    topic: 'strategy',
    doses,
    remedy: (maxUnavailable) => ({
      title: `maxSurge: 0, maxUnavailable: ${maxUnavailable}`,
      weight: WEIGHT.tuning,
      edits: [
        set(ref, ['spec', field, 'rollingUpdate', 'maxSurge'], 0),
        set(ref, ['spec', field, 'rollingUpdate', 'maxUnavailable'], maxUnavailable),
      ],
    }),
  });
  if (isKind(object, 'DaemonSet'))
    return object.spec.updateStrategy?.rollingUpdate?.maxSurge ? [withoutSurge('updateStrategy', 1)] : [];
  if (!isKind(object, 'Deployment') || !isRolling(object)) return [];
  if (!sharesDisk) return [withoutSurge('strategy', object.spec.replicas ?? 1)];
  const edits = [
    set(ref, ['spec', 'strategy', 'type'], 'Recreate'),
    set(ref, ['spec', 'strategy', 'rollingUpdate'], undefined),
  ];
  return [single({ title: 'strategy: Recreate', weight: WEIGHT.tuning, edits }, 'strategy')];
}

function isRolling({ spec }: Deployment): boolean {
  return spec.strategy?.type !== 'Recreate';
}

function podsToDelete({ ref: { namespace } }: Subject, { trouble }: Situation): Proposal[] {
  const stuck = problemsOfKind(trouble, 'stalled').flatMap(({ stuckOldPod: name }) =>
    name
      ? single({
          title: `delete pod ${name}`,
          weight: WEIGHT.tuning,
          edits: [{ kind: 'delete', target: { kind: 'Pod', namespace, name } }],
        })
      : [],
  );
  const terminating = problemsOfKind(trouble, 'stuck-terminating').map(({ pods }) =>
    single({
      title: `force the deletion of ${counted(pods.length, 'pod')}`,
      cost: 'safe only once the node is known to be off',
      weight: WEIGHT.compromise,
      edits: pods.map((name) => ({ kind: 'delete', target: { kind: 'Pod', namespace, name }, force: true })),
    }),
  );
  return [...stuck, ...terminating];
}

function fewerReplicas({ ref, object }: Subject, { trouble }: Situation): Proposal[] {
  if (!isKind(object, 'Deployment') && !isKind(object, 'StatefulSet')) return [];
  const { ready = 0, desired = 0, timeline = [] } = trouble.workload ?? {};
  if (!isStuck(trouble) || timeline.length > 0 || ready === 0 || ready >= desired) return [];
  const cost = `runs ${counted(desired - ready, 'replica')} fewer`;
  return [
    single(
      {
        title: `replicas: ${ready}`,
        cost,
        weight: WEIGHT.lastResort,
        edits: [set(ref, ['spec', 'replicas'], ready)],
      },
      'replicas',
    ),
  ];
}
