/** JobSet's controller, and the webhook that gives each of its Jobs a domain of its own. */
import type { Pod } from '../../../api/generated/types.js';
import {
  annotationOf,
  displayName,
  groupKindOf,
  type KubeObject,
  labelOf,
  refTo,
} from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { isActive } from '../../../api/objects/pods.js';
import type { Change, Indexer } from '../../../cluster/cluster.js';
import { plannedPodSetsOf } from '../../../cluster/operated.js';
import { controllerOfKind } from '../../../cluster/owners.js';
import { podsOwnedBy } from '../../../cluster/workloads.js';
import { jobSet, jobSetSpecOf, SET_NAME } from '../../../workloads/operated/job-set.js';
import type { AdmissionStep } from '../../core/admission.js';
import type { Component } from '../../core/component.js';
import { type Controller, itself } from '../../core/controller.js';
import type { World } from '../../core/world.js';
import { withOwnDomain } from '../operators/parts.js';
import { EXCLUSIVE, JOB_KEY, OWN_CONTROLLER, runJobSet } from './controller.js';

const KIND = 'JobSet.jobset.x-k8s.io';

function setOf({ before, after }: Change, { cluster }: World): KubeObject[] | undefined {
  const part = (after ?? before)!;
  const [name, { apiVersion, kind }] = [labelOf(part, SET_NAME), jobSet];
  const set = name && cluster.find({ apiVersion, kind, namespace: part.metadata.namespace, name });
  return set ? [set] : undefined;
}

const jobSets: Controller = {
  kind: KIND,
  watches: {
    [KIND]: itself,
    Job: setOf,
    Pod: (change, world) => (change.after ? undefined : setOf(change, world)),
  },
  reconcile: runJobSet,
};

const isFirst = (pod: Pod): boolean => annotationOf(pod, 'batch.kubernetes.io/job-completion-index') === '0';

const EXCLUSIVE_JOBS: Indexer<'Job'> = {
  kind: 'Job',
  keys: ({ spec }) => (spec.template.metadata?.annotations?.[EXCLUSIVE] ? [''] : []),
};

/** A Job's first pod claims the domain. The others are refused until it has a node, and then follow it. */
const exclusivePlacement: AdmissionStep<'Pod'> = {
  kind: 'Pod',
  tellsReplicasApart: (cluster) => cluster.hasObjectsOf(KIND) && cluster.hasKeys(EXCLUSIVE_JOBS),
  admit(pod, cluster) {
    const [topologyKey, key] = [annotationOf(pod, EXCLUSIVE), labelOf(pod, JOB_KEY)];
    const job = controllerOfKind('Job', pod, cluster);
    if (!topologyKey || !key || job?.spec.completionMode !== 'Indexed') return pod;
    if (isFirst(pod)) return withOwnDomain(pod, JOB_KEY, key, topologyKey);
    const first = podsOwnedBy(job, cluster).find((each) => isActive(each) && isFirst(each));
    const node = cluster.get('Node', undefined, first?.spec.nodeName ?? '');
    if (node) return withField(pod, ['spec', 'nodeSelector', topologyKey], labelOf(node, topologyKey) ?? '');
    const message = `the first pod of job ${job.metadata.name} must have a node before the others follow it`;
    return { kind: 'forbidden', message, summary: message };
  },
};

const followers: Controller<'Job'> = {
  kind: 'Job',
  watches: {
    Pod({ before, after }, { cluster }) {
      const isPlaced =
        after?.spec.nodeName && !before?.spec.nodeName && annotationOf(after, EXCLUSIVE) && isFirst(after);
      return isPlaced ? [controllerOfKind('Job', after, cluster) ?? []].flat() : undefined;
    },
  },
  reconcile: (job, world) => world.revisit(job),
};

export const jobSetController: Component = {
  isPresent: (cluster) => cluster.hasObjectsOf(KIND),
  admission: [exclusivePlacement],
  controllers: [jobSets, followers],
  review({ applied }, cluster, notes) {
    for (const set of applied.filter(
      (each) => groupKindOf(each) === KIND && plannedPodSetsOf(each, cluster).length > 0,
    )) {
      const { managedBy = OWN_CONTROLLER } = jobSetSpecOf(set);
      if (managedBy === OWN_CONTROLLER) continue;
      notes.doubt({
        kind: 'unmodelled-workload',
        object: refTo(set),
        message: `${displayName(refTo(set))} is run by ${managedBy}, so its pods are not planned`,
        settle: 'Plan it without managedBy against the cluster that will run it',
      });
    }
  },
};
