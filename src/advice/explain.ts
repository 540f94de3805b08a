/** Every node's verdict on some pods, each judged alone against the cluster. */
import { BerthError } from '../api/error.js';
import type { Manifest } from '../api/formats/manifest.js';
import type { Pod, PodTemplateSpec } from '../api/generated/types.js';
import {
  byName,
  displayName,
  isKind,
  type KubeObject,
  type ObjectRef,
  refTo,
} from '../api/objects/objects.js';
import { withEntries } from '../api/objects/plain-data.js';
import { boundTo } from '../api/objects/pods.js';
import { meetsAll, type Requirement } from '../api/objects/selectors.js';
import type { Cluster } from '../cluster/cluster.js';
import { operatedPodSetsOf, operatedKindOf } from '../cluster/operated.js';
import { makesPods } from '../cluster/workloads.js';
import { type Cause, causesOf, clusterAudience, describeReason } from '../scheduler/causes.js';
import type { SchedulerConfig } from '../scheduler/config.js';
import type { Reason } from '../scheduler/reason.js';
import type { NodeVerdict } from '../scheduler/scheduler.js';
import { afterQueue } from '../simulation/addons/kueue/preview.js';
import { partOf, withoutOwners } from '../simulation/addons/operators/parts.js';
import { createWorld, learnFrom } from '../simulation/control-plane.js';
import { isDenial } from '../simulation/core/denial.js';
import type { Warning } from '../simulation/core/notes.js';
import { pendingPods } from '../simulation/core/pending.js';
import type { World, WorldOptions } from '../simulation/core/world.js';
import { createNextPod } from '../simulation/next-pod.js';
import { type PoolVerdict, poolVerdicts } from '../simulation/node-pools/new-nodes.js';
import { applied } from '../simulation/operations/apply.js';
import { checkOperated, submit } from '../simulation/operations/submit.js';
import { objectsNamed } from '../simulation/operations/targets.js';
import type { Verdict } from '../simulation/plan.js';
import { bringToRest } from '../simulation/rest.js';
import { Unplanned, ifReadable } from '../workloads/operated/kind.js';

export interface ExplainRequest {
  /** Their pods and workloads are judged. Their other objects, such as claims, are applied first. */
  readonly manifests?: readonly Manifest[];
  /** Pods and workloads of the cluster, as `KIND/NAME`. With neither these nor manifests: every pending pod. */
  readonly targets?: readonly string[];
  /** For manifests and targets that name none. */
  readonly namespace?: string;
  /** Look for the targets in every namespace. */
  readonly allNamespaces?: boolean;
  /** Which of the pending pods. */
  readonly pending?: { readonly namespace?: string; readonly requirements?: readonly Requirement[] };
  /** Leaves the nodes that refuse a pod out of its `nodes`. Its `causes` still tell of them. */
  readonly isBrief?: boolean;
}

export interface ExplainedNode extends NodeVerdict {
  readonly reasons: readonly (Reason & { readonly message: string })[];
}

/** A pod, or the workload whose next pod was judged. */
export interface ExplainedPod extends ObjectRef {
  /** Set where the workload has several sets of pods. Each is judged. */
  readonly podSet?: string;
  readonly schedulable: boolean;
  /** Ready too if an autoscaler launches a node for it. Unknown where that, or the scheduler's answer, can't be told. */
  readonly verdict: Verdict;
  /** kube-scheduler's summary, or the API server's refusal. */
  readonly message?: string;
  readonly causes: readonly Cause[];
  readonly nodes: readonly ExplainedNode[];
  /** What each autoscaled pool does for a pod that fits no node. */
  readonly pools?: readonly PoolVerdict[];
}

export interface Explanations {
  readonly verdict: Verdict;
  readonly pods: readonly ExplainedPod[];
  readonly warnings: readonly Warning[];
}

/** Pods times nodes. Each verdict is an object in the answer. */
const MOST_VERDICTS = 5_000_000;

/** A dump is explained as it stands, since it may show pods as pending that fit. A hand-written file is rolled out. */
export function prepareToExplain(cluster: Cluster, options: WorldOptions): Warning[] {
  if (cluster.all().some(({ metadata }) => !metadata.uid)) return bringToRest(cluster, options);
  learnFrom(cluster);
  return [];
}

/** Leaves the cluster as it was. */
export function explainPods(
  cluster: Cluster,
  request: ExplainRequest,
  config?: SchedulerConfig,
): Explanations {
  return cluster.whatIf(() => {
    const world = createWorld(cluster, { config });
    const subjects = subjectsOf(request, world);
    if (subjects.length * cluster.nodes.count > MOST_VERDICTS) {
      const size = `${subjects.length} pods on ${cluster.nodes.count} nodes`;
      throw new BerthError(
        'limit-exceeded',
        `${size} are more than ${MOST_VERDICTS} verdicts: name the pods to explain`,
      );
    }
    const pods = subjects.flatMap((subject) => explainSets(subject, request, world));
    const verdict = (['blocked', 'unknown'] as const).find((each) =>
      pods.some((pod) => pod.verdict === each),
    );
    return { verdict: verdict ?? 'ready', pods, warnings: world.notes.warnings };
  });
}

function subjectsOf(request: ExplainRequest, world: World): KubeObject[] {
  const { manifests = [], targets = [], namespace = 'default', pending = {} } = request;
  const { cluster } = world;
  if (manifests.length + targets.length === 0) {
    return pendingPods(cluster)
      .filter(({ metadata }) => (pending.namespace ?? metadata.namespace) === metadata.namespace)
      .filter(({ metadata }) => meetsAll(metadata.labels, pending.requirements ?? []))
      .sort(byName);
  }

  for (const manifest of manifests.filter(({ object }) => !makesPods(object, cluster))) {
    const { object, denial } = submit(manifest, namespace, world);
    if (denial)
      world.notes.warn({
        kind: 'input',
        object: refTo(object),
        message: `${displayName(refTo(object))} is refused: ${denial.message}`,
      });
  }
  world.runControllers();
  const written = manifests
    .filter(({ object }) => makesPods(object, cluster))
    .map((manifest) => asApplied(manifest, namespace, world));
  for (const workload of written) createParts(workload, world);
  world.runControllers();
  const subjects = [...targets.flatMap((target) => named(target, request, cluster)), ...written];
  if (subjects.length === 0)
    throw new BerthError('usage', 'the manifests hold no pod and no workload to explain');
  return subjects;
}

/** Its pods may need what its operator makes first, such as claims. The workload itself is not there to own them. */
function createParts(workload: KubeObject, world: World): void {
  const { cluster } = world;
  for (const object of ifReadable(() => operatedKindOf(workload, cluster)?.creates?.(workload, cluster)) ??
    []) {
    const part = withoutOwners(partOf(workload, object));
    if (!cluster.current(part)) world.create(part);
  }
}

/** A pod's spec can't be changed, so its manifest is judged as a new pod. */
export function asApplied(manifest: Manifest, namespace: string, world: World): KubeObject {
  const { after } = applied(manifest, {
    namespace,
    find: (kind, home, name, apiVersion) =>
      kind === 'Pod' ? undefined : world.cluster.find({ apiVersion, kind, namespace: home, name }),
    release: world.cluster.release,
    warn: (message) => world.notes.warn({ kind: 'input', message }),
  });
  checkOperated(after, manifest, world.cluster);
  return after;
}

function named(
  target: string,
  { namespace = 'default', allNamespaces }: ExplainRequest,
  cluster: Cluster,
): KubeObject[] {
  const found = objectsNamed(target, allNamespaces ? undefined : namespace, 'explain', cluster);
  if (found.every((object) => makesPods(object, cluster))) return found;
  throw new BerthError(
    'usage',
    `can't explain ${displayName(refTo(found[0]!))}: it is no pod and has no pod template`,
  );
}

function explainSets(subject: KubeObject, request: ExplainRequest, world: World): ExplainedPod[] {
  const { cluster } = world;
  const sets = operatedPodSetsOf(subject, cluster);
  if (sets instanceof Unplanned) return [{ ...notJudged(subject, sets.message), verdict: 'unknown' }];
  if (!sets) return [cluster.whatIf(() => explainSubject(subject, undefined, request, world))];
  return sets.map(({ name, template }) => ({
    ...cluster.whatIf(() => explainSubject(subject, template, request, world)),
    podSet: sets.length > 1 ? name : undefined,
  }));
}

function notJudged(subject: KubeObject, why: string, message?: string): ExplainedPod {
  const causes = [{ nodes: [], where: '', messages: [why], reasons: [] }];
  return { ...refTo(subject), schedulable: false, verdict: 'blocked', message, causes, nodes: [] };
}

function explainSubject(
  subject: KubeObject,
  template: PodTemplateSpec | undefined,
  { isBrief }: ExplainRequest,
  world: World,
): ExplainedPod {
  const { cluster, scheduler } = world;
  const created =
    isKind(subject, 'Pod') && subject.metadata.uid
      ? unbound(subject, cluster)
      : createNextPod(subject, cluster, template);
  if (!created || isDenial(created))
    return notJudged(subject, created?.message ?? 'it has no pod template', created?.summary);
  const pod = afterQueue(created, subject, world);
  if (typeof pod === 'string') return notJudged(subject, pod);
  const audience = clusterAudience(pod.metadata.namespace, cluster);
  const explanation = scheduler.explain(pod);
  const nodes = explanation.nodes
    .filter(({ fits }) => fits || !isBrief)
    .map((verdict) => ({
      ...verdict,
      reasons: verdict.reasons.map((reason) => ({
        ...reason,
        message: describeReason(reason, verdict.name, audience),
      })),
    }));
  const { refusal } = explanation;
  warnOfSharing(pod, subject, explanation.nodes, world);
  const causes = causesOf(explanation, cluster, audience);
  const pools = refusal ? poolVerdicts({ pod, causes }, world.nodePools(), world) : [];
  const isUnknown =
    refusal?.outcome === 'undecided' || !scheduler.profileOf(pod) || pools.some(({ settle }) => settle);
  const verdict =
    !refusal || pools.some(({ launches }) => launches) ? 'ready' : isUnknown ? 'unknown' : 'blocked';
  return {
    ...refTo(subject),
    schedulable: !refusal,
    verdict,
    message: refusal?.summary || undefined,
    causes,
    nodes,
    ...(pools.length > 0 && { pools }),
  };
}

/** A pod that has a node is judged as if it had yet to get one, so that it doesn't stand in its own way. */
function unbound(pod: Pod, cluster: Cluster): Pod {
  if (!pod.spec.nodeName) return pod;
  const lifted = { ...pod, spec: withEntries(pod.spec, { nodeName: undefined }) };
  cluster.put(lifted);
  return lifted;
}

/** The scheduler can't know that a device plugin will refuse the pod. */
function warnOfSharing(pod: Pod, subject: KubeObject, nodes: readonly NodeVerdict[], world: World): void {
  const fitting = nodes.find(({ fits }) => fits);
  const reasons = fitting ? world.waitingReasonsOf(boundTo(pod, fitting.name)) : [];
  const object = refTo(subject);
  for (const { message } of reasons.filter(({ kind }) => kind === 'shared-gpu'))
    world.notes.warn({
      kind: 'input',
      object,
      message: `${displayName(object)} would never start: ${message}`,
    });
}
