/** The verdict on an operated workload by its own status, as its description reads that. */
import type { KubeObject } from '../../api/objects/objects.js';
import { reasonAndMessage } from '../../api/objects/conditions.js';
import { withField } from '../../api/objects/plain-data.js';
import { type OperatedKind, type OperatedState, ifReadable } from '../../workloads/operated/kind.js';
import { isSuspended } from '../../workloads/operated/state.js';
import type { ClusterView } from '../core/cluster-view.js';
import { newestWarning } from '../core/events.js';
import { done, type Finding, finding, isProblem } from '../core/finding.js';
import { SECOND } from '../core/time.js';
import { diagnoseCustom, reportsStatus, eventsAdvice } from './custom-resource.js';
import { conditionsIn, integerOf, isOutdated, sectionOf, stringOf } from './reported-status.js';

const IN_PROGRESS = 'STATUSCHECK_CUSTOM_RESOURCE_IN_PROGRESS';
/** How long a watch gives an operator that may never report the generation which it has seen. */
const TIME_TO_OBSERVE = 10 * SECOND;

export function diagnoseOwnState(reported: KubeObject, kind: OperatedKind, view: ClusterView): Finding {
  const isObserved = kind.lagsGeneration && view.now - (view.watchedSince ?? -Infinity) > TIME_TO_OBSERVE;
  const workload = isObserved ? withField(reported, ['status', 'observedGeneration'], undefined) : reported;
  const usual = diagnoseCustom(workload, view);
  const status = sectionOf(workload, 'status');
  if (workload.metadata.deletionTimestamp) return usual;
  const state = stateOf(workload, kind);
  if (state === 'complete') return done('complete');
  if (!kind.runsToCompletion && isOutdated(integerOf(status.observedGeneration), workload)) return usual;
  const report = ifReadable(() => kind.reportOf?.(workload));
  if (state === 'failed') {
    const failure = conditionsIn(status).find(({ type }) => type === 'Failed');
    const why = report?.message ?? (failure ? reasonAndMessage(failure) : stringOf(status.message));
    return finding(
      'fatal',
      'STATUSCHECK_CUSTOM_RESOURCE_FAILED',
      why ? `failed: ${why}` : 'failed',
      eventsAdvice(workload),
    );
  }
  if (isSuspended(workload, kind))
    return finding(
      'stuck',
      'STATUSCHECK_PAUSED',
      'suspended',
      `Set ${kind.suspendPath!.join('.')} to false, or wait for its queue to admit it.`,
    );
  if (state === 'ready') return done('ready');
  if (report)
    return finding(
      report.isProblem ? 'trouble' : 'waiting',
      IN_PROGRESS,
      report.message,
      eventsAdvice(workload),
    );
  if (state === undefined || isProblem(usual) || (usual.severity === 'waiting' && reportsStatus(workload)))
    return usual;
  // Some operators tell of a spec that they refuse by an event alone.
  const warning = newestWarning(workload, view);
  const notYet = kind.runsToCompletion ? 'not yet complete' : 'not yet ready';
  return finding('waiting', IN_PROGRESS, warning ? `${notYet}; its last warning is ${warning}` : notYet);
}

/** A spec that can't be read says nothing of what is wanted. */
function stateOf(workload: KubeObject, kind: OperatedKind): OperatedState | undefined {
  return ifReadable(() => kind.stateOf(workload));
}
