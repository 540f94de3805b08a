/** Counts by division, for pods that vie with each other for nothing but a node's resources. It places none. */
import type { Pod, Volume } from '../../api/generated/types.js';
import { isKind } from '../../api/objects.js';
import { isExtendedResource } from '../../api/resources.js';
import { termsOf } from '../../cluster/affinity-terms.js';
import { demandOf } from '../../cluster/demand.js';
import type { NodeIndex } from '../../cluster/nodes.js';
import { NOMINEES } from '../../scheduler/attempt.js';
import { causesOf, plainVoice } from '../../scheduler/causes.js';
import type { Shortage } from '../../scheduler/reasons/placement.js';
import { gaugeOf } from '../../scheduler/rules/gauge.js';
import { resources } from '../../scheduler/rules/resources.js';
import { isNodeReady } from '../../simulation/nodes.js';
import { hasHardSpread } from '../../simulation/outcome/skew.js';
import type { World } from '../../simulation/world.js';
import type { Filling } from './fill.js';
import type { Mould } from './mould.js';

/** Kinds of volume that no rule of the scheduler looks at. */
const INERT_VOLUMES: readonly (keyof Volume)[] = [
  'configMap',
  'secret',
  'projected',
  'downwardAPI',
  'emptyDir',
  'hostPath',
];

/** Undefined where division could give another answer than placing pod after pod would. */
export function divide({ owner, sample }: Mould, world: World): [Filling] | undefined {
  const { cluster, scheduler } = world;
  const hasClaims = isKind(owner, 'StatefulSet') && owner.spec.volumeClaimTemplates?.length;
  if (!sample || hasClaims || !isSelfContained(sample) || !isUnhindered(sample, world)) return undefined;
  const fitting = scheduler.feasibleNodes(sample);
  if (fitting.length === 0 || !fitting.every((node) => isNodeReady(cluster.nodes.at(node)))) return undefined;

  const demand = demandOf(sample);
  const gauges = [...demand.requests.keys()].map((name) => gaugeOf(name, demand, cluster, 'requested'));
  const roomOn = (node: NodeIndex): number =>
    Math.min(
      ...gauges.map(({ allocatable, used, needed }) =>
        Math.floor((allocatable[node]! - used[node]!) / needed),
      ),
    );
  const shortagesOnceFull = (node: NodeIndex): Shortage[] =>
    gauges.flatMap(({ resource, needed, allocatable, used }): Shortage | [] => {
      const free = allocatable[node]! - used[node]! - roomOn(node) * needed;
      const amounts = { needed, free, allocatable: allocatable[node]! };
      return free < needed ? { kind: 'insufficient', resource, ...amounts, holders: [] } : [];
    });

  const nodes = scheduler.explain(sample).nodes.map(({ name, fits, reasons }) => ({
    name,
    fits: false,
    reasons: fits ? shortagesOnceFull(cluster.nodes.indexOf(name)!) : reasons,
  }));
  const causes = causesOf({ reasons: [], nodes }, cluster, plainVoice(sample.metadata.namespace));
  const message = 'every node that suits it is full';
  return [
    {
      podsByNode: new Map(fitting.map((node) => [cluster.nodes.name(node), roomOn(node)])),
      problems: [{ kind: 'pending', pods: [], outcome: 'unschedulable', summary: '', causes, message }],
    },
  ];
}

function isSelfContained(pod: Pod): boolean {
  const { nodeName, resourceClaims = [], volumes = [] } = pod.spec;
  const { requests, hostPorts } = demandOf(pod);
  return (
    !nodeName &&
    resourceClaims.length + hostPorts.length === 0 &&
    ![...requests.keys()].some(isExtendedResource) &&
    volumes.every((volume) => INERT_VOLUMES.some((kind) => volume[kind])) &&
    !hasHardSpread(pod) &&
    !termsOf(pod).some(({ role }) => role === 'attracts' || role === 'repels')
  );
}

/** No quota and no nominated pod has a say, and the profile counts resources as usual. */
function isUnhindered(pod: Pod, { cluster, scheduler }: World): boolean {
  const { rules, settings } = scheduler.profileOf(pod)!;
  return (
    cluster.list('ResourceQuota', pod.metadata.namespace).length === 0 &&
    !cluster.hasKeys(NOMINEES) &&
    rules.some(({ rule, filters }) => rule === resources && filters) &&
    !settings.defaultConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === 'DoNotSchedule')
  );
}
