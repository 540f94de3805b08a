/** One verdict for a resource, from its own status and its pods'. A pod's error outranks its rollout's. */
import type { Pod } from '../../api/generated/types.js';
import {
  byName,
  isKind,
  type KubeObject,
  displayName,
  refTo,
  controllerOf,
} from '../../api/objects/objects.js';
import { isActive, isTerminating } from '../../api/objects/pods.js';
import { counted } from '../../api/words.js';
import { operatedKindOf, podsUnder, dependentsUnder } from '../../cluster/operated.js';
import { ownerBehind } from '../../cluster/owners.js';
import { isWorkload, type Workload, workloadKindOf } from '../../workloads/index.js';
import { type OperatedKind, ifReadable } from '../../workloads/operated/kind.js';
import { hasEnded, reportedCount } from '../../workloads/operated/state.js';
import type { Progress, RolloutStatus } from '../../workloads/rollout.js';
import { diagnoseQueue } from '../core/queue.js';
import { diagnoseOwnState } from '../custom/operated.js';
import { diagnoseUnobserved } from './observed-generation.js';
import { diagnoseCustom } from '../custom/custom-resource.js';
import { type Finding, finding, isProblem, kubectl, worstOf } from '../core/finding.js';
import { diagnosePod } from '../pods/pod.js';
import type { ClusterView } from '../core/cluster-view.js';
import { withSchedulingAnalysis } from '../pods/scheduling.js';
import { MINUTE, newestTimestamp } from '../core/time.js';
import { diagnoseFailure, diagnosePhase, rolloutStatusOf, runsToCompletion } from './workload-status.js';

export interface PodFinding extends Finding {
  readonly pod: Pod;
}

export interface Diagnosis {
  /** It has a pod when the cause lies in one. */
  readonly verdict: Finding & { readonly pod?: Pod };
  readonly pods: readonly PodFinding[];
  readonly progress?: Progress;
  /** No amount of waiting can change the verdict. */
  readonly isFinal?: boolean;
}

/** A pod that failed longer ago says nothing about its replacement. */
const RECENT = 5 * MINUTE;

export function diagnose(object: KubeObject, view: ClusterView): Diagnosis {
  if (isKind(object, 'Pod')) return diagnoseStandalonePod(object, view);
  const kind = operatedKindOf(object, view.cluster);
  if (kind) return diagnoseOperated(object, kind, view);
  const rollout = rolloutStatusOf(object, view.cluster);
  return rollout && isWorkload(object)
    ? diagnoseWorkload(object, rollout, view)
    : { verdict: diagnoseCustom(object, view), pods: [] };
}

function diagnoseStandalonePod(pod: Pod, view: ClusterView): Diagnosis {
  const found = { ...withSchedulingAnalysis(diagnosePod(pod, view), pod, view), pod };
  const code = found.severity === 'waiting' ? 'STATUSCHECK_STANDALONE_PODS_PENDING' : found.code;
  return { verdict: { ...found, code }, pods: [found], isFinal: pod.status?.phase === 'Failed' };
}

/** What its operator says of it stands, unless its queue, a controller under it or a pod can name the cause. */
function diagnoseOperated(workload: KubeObject, kind: OperatedKind, view: ClusterView): Diagnosis {
  const { cluster } = view;
  const own = diagnoseOwnState(workload, kind, view);
  if (workload.metadata.deletionTimestamp)
    return { verdict: own, pods: [], isFinal: hasEnded(workload, kind) };
  const all = podsUnder(workload, cluster).sort(byName);
  if (hasEnded(workload, kind)) {
    const failed = own.severity === 'done' ? [] : all.filter(({ status }) => status?.phase === 'Failed');
    const pods = failed.map((pod) => ({ ...diagnosePod(pod, view), pod }));
    const worst = worstOf(pods);
    const message = worst ? `${own.message}; pod ${worst.pod.metadata.name}: ${worst.message}` : own.message;
    return { verdict: { ...own, message, pod: worst?.pod, log: worst?.log }, pods, isFinal: true };
  }
  const pods = all.filter(isActive).map((pod) => {
    const reference = controllerOf(pod);
    const owner = reference && ownerBehind(reference, pod, cluster);
    return owner && isWorkload(owner)
      ? judgePod(pod, owner, false, view)
      : { ...diagnosePod(pod, view), pod };
  });
  const ofParts = dependentsUnder(workload, cluster)
    .sort(byName)
    .flatMap((part) => diagnosePart(part, own.severity === 'done', view) ?? []);
  return { verdict: outrank(diagnoseQueue(workload, view) ?? worstOf([own, ...ofParts])!, pods, view), pods };
}

/** An operator may call itself ready while a part still rolls out. Otherwise only a part's problem adds anything. */
function diagnosePart(part: KubeObject, isOwnerReady: boolean, view: ClusterView): Finding | undefined {
  if (!isWorkload(part)) {
    const kind = isOwnerReady ? undefined : operatedKindOf(part, view.cluster);
    const report = ifReadable(() => kind?.reportOf?.(part));
    return report?.isProblem
      ? finding(
          'trouble',
          'STATUSCHECK_CUSTOM_RESOURCE_IN_PROGRESS',
          `${displayName(refTo(part))}: ${report.message}`,
        )
      : undefined;
  }
  const rollout = rolloutStatusOf(part, view.cluster);
  if (!rollout || rollout.phase.type === 'paused') return undefined;
  const found = diagnosePhase(part, rollout, view);
  const rollsOut =
    workloadKindOf(part).podOwnerKind !== undefined &&
    reportedCount(part, 'replicas') > rollout.progress.updated;
  return (isOwnerReady ? rollsOut : isProblem(found)) ? found : undefined;
}

function diagnoseWorkload(workload: Workload, rollout: RolloutStatus, view: ClusterView): Diagnosis {
  const { progress, failure, isFinal } = rollout;
  const overriding =
    workload.metadata.deletionTimestamp && !isFinal
      ? finding('fatal', 'STATUSCHECK_TERMINATING', 'it is being deleted', 'Apply it again once it is gone.')
      : diagnoseUnobserved(workload, view);
  if (overriding) return { verdict: overriding, pods: [], progress };

  const pods = diagnosePods(workload, rollout, view);
  const own = diagnosePhase(workload, rollout, view);
  const worst = outrank(own, pods, view);
  // A pod that is still starting or stopping may yet free the room or the quota that another lacks.
  const isMoving = worst.code !== 'STATUSCHECK_PAUSED' && pods.some(({ severity }) => severity === 'waiting');
  const verdict: Diagnosis['verdict'] =
    worst.severity === 'stuck' && isMoving ? { ...worst, severity: 'trouble' } : worst;
  if (!failure || own.severity === 'done') return { verdict, pods, progress };
  return { verdict: giveUp(diagnoseFailure(failure), verdict), pods, progress, isFinal };
}

function diagnosePods(workload: Workload, rollout: RolloutStatus, view: ClusterView): PodFinding[] {
  const { phase, pods, oldPods = [], blockingPods = [], failure } = rollout;
  const isBatch = runsToCompletion(workload);
  const matters = (pod: Pod): boolean => {
    if (phase.type === 'complete') return !isTerminating(pod) && pod.status?.phase !== 'Failed';
    return isBatch || pod.status?.phase !== 'Failed' || view.now - newestTimestamp([pod]) < RECENT;
  };

  const judge = (pod: Pod): PodFinding => judgePod(pod, workload, failure !== undefined, view);
  const judgeBlocker = (pod: Pod): PodFinding => {
    const found = judge(pod);
    const advice = `It has the old template, and is not replaced until it is ready. Delete it: ${kubectl(pod, 'delete', 'pod', pod.metadata.name)}`;
    return isProblem(found) ? { ...found, suggestions: [advice] } : found;
  };
  return [
    ...[...pods, ...oldPods.filter(isTerminating)].filter(matters).sort(byName).map(judge),
    ...blockingPods.map(judgeBlocker),
  ];
}

/** Its controller replaces a failed pod, and batch work expects some attempts to fail. */
function judgePod(pod: Pod, owner: Workload, hasGivenUp: boolean, view: ClusterView): PodFinding {
  const found = { ...diagnosePod(pod, view), pod };
  const isRetried = runsToCompletion(owner)
    ? !hasGivenUp && (pod.status?.phase === 'Failed' || found.log)
    : pod.status?.phase === 'Failed';
  if (!isRetried || found.severity !== 'fatal') return found;
  return { ...found, severity: 'trouble', message: `${found.message}; the ${owner.kind} tries again` };
}

function outrank(own: Finding, pods: readonly PodFinding[], view: ClusterView): Diagnosis['verdict'] {
  const unready = pods.filter((pod) => (own.severity === 'done' ? isProblem(pod) : pod.severity !== 'done'));
  const worst = worstOf(unready);
  if (!worst || worstOf([worst, own]) === own) return own;
  const alike = unready.filter(({ code }) => code === worst.code).length - 1;
  const subject = `pod ${worst.pod.metadata.name}${alike > 0 ? ` (and ${counted(alike, 'other')})` : ''}`;
  const explained = withSchedulingAnalysis(worst, worst.pod, view);
  const cause = `${subject}: ${explained.message}`;
  return { ...explained, message: isProblem(worst) ? cause : `${own.message}; ${cause}` };
}

/** Time or attempts have run out. A known cause keeps its code. */
export function giveUp(reason: Finding, verdict: Diagnosis['verdict']): Diagnosis['verdict'] {
  return {
    ...verdict,
    severity: 'fatal',
    code: isProblem(verdict) ? verdict.code : reason.code,
    message: `${reason.message}; ${verdict.message}`,
    suggestions: [...verdict.suggestions, ...reason.suggestions],
  };
}
