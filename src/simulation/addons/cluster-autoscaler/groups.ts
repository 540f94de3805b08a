/** The node groups as they stand: how large each is, what a new node of it looks like, and how many more it may get. */
import type { Node } from '../../../api/generated/types.js';
import type { NodeGroupTemplate } from '../../../api/machines/machines.js';
import { ARCH, OS, ZONE } from '../../../api/objects/labels.js';
import { byName, entry, type KubeObject } from '../../../api/objects/objects.js';
import { withField } from '../../../api/objects/plain-data.js';
import { amountOf } from '../../../api/objects/resources.js';
import type { Cluster, Index } from '../../../cluster/cluster.js';
import { oncePer } from '../../../cluster/memo.js';
import { ensure } from '../../../cluster/multimap.js';
import { daemonPodsFor, daemonsOf } from '../../controllers/daemon-set/next-pods.js';
import type { World } from '../../core/world.js';
import { nodeGroupLabelOf } from '../../node-pools/machine-facts.js';
import { type NodeTemplate, templateLike } from '../../node-pools/node-template.js';
import { isScaledToZero } from '../../node-pools/own-deployment.js';
import { bestSample, SampleNodes } from '../../node-pools/sample-nodes.js';
import { AUTOSCALERS, type Flags, flagsOf } from './flags.js';
import { groupOf, nodeNameStemOf, shortNameOf } from './membership.js';
import { groupsIn, type GroupStatus, isClusterUnhealthy, statusMapOf } from './status.js';

const DISK = 'ephemeral-storage';

export interface NodeGroup {
  readonly status: GroupStatus;
  /** The name of its pool, if that is known. Several groups may share one, each in its zone. */
  readonly name: string;
  readonly size: number;
  /** Undefined if it has no node and the machines file doesn't describe it. */
  readonly template: NodeTemplate | undefined;
  owns(node: Node): boolean;
}

/** Each node's group is worked out once, and the sizes that the status counts but no node shows are kept. */
export class Members implements Index {
  readonly handlers = {};
  readonly #cluster: Cluster;
  readonly #finders = oncePer((map: KubeObject) => {
    const names = groupsIn(map).map(({ name }) => name);
    return oncePer((node: Node) => groupOf(node, names, this.#cluster.machines.nodeGroups ?? []));
  });
  /** For groups none of whose nodes Berth can tell. */
  unseen = new Map<string, number>();
  /** What the flags said when the status was written. */
  maximums: Flags['maximums'] = new Map();

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  take(): void {
    this.maximums = flagsOf(this.#cluster).maximums;
    const map = statusMapOf(this.#cluster);
    const members = map && this.of(map);
    const lacking = map ? groupsIn(map).filter(({ name }) => !members?.has(name)) : [];
    this.unseen = new Map(lacking.map(({ name, health }) => [name, health.cloudProviderTarget ?? 0]));
  }

  groupOf(node: Node, map: KubeObject): string | undefined {
    return this.#finders(map)(node);
  }

  of(map: KubeObject): Map<string | undefined, Node[]> {
    const members = new Map<string | undefined, Node[]>();
    for (const node of this.#cluster.list('Node'))
      ensure(members, this.groupOf(node, map), () => []).push(node);
    return members;
  }
}

export function nodeGroupsOf(world: World): NodeGroup[] {
  const { cluster } = world;
  const map = statusMapOf(cluster)!;
  const index = cluster.index(Members);
  const members = index.of(map);
  const { maximums } = flagsOf(cluster);
  return groupsIn(map).map((reported) => {
    const most = maximums.get(reported.name);
    const isChanged = most !== undefined && most !== index.maximums.get(reported.name);
    const status = isChanged ? withField(reported, ['health', 'maxSize'], most) : reported;
    const owns = (node: Node): boolean => index.groupOf(node, map) === status.name;
    const [first, ...others] = members.get(status.name)?.sort(byName) ?? [];
    const described = cluster.machines.nodeGroups?.find(({ name }) => name === status.name);
    const template =
      (first && templateLike(bestSample([first, ...others]), cluster)) ??
      cluster.index(SampleNodes).templates.find(({ node }) => owns(node)) ??
      (described && templateFor(described, world));
    const stem = nodeNameStemOf(status.name);
    return {
      status,
      name: (template && nodeGroupLabelOf(template.node)) ?? shortNameOf(status.name),
      size: (first ? others.length + 1 : 0) + (index.unseen.get(status.name) ?? 0),
      template: template && { ...template, stem },
      owns,
    };
  });
}

function templateFor({ name, labels, taints, allocatable }: NodeGroupTemplate, world: World): NodeTemplate {
  const samples = world.cluster.index(SampleNodes).templates;
  // On Google Cloud a group's name is a URL with its zone.
  const zone = /\/zones\/([^/]+)\//.exec(name)?.[1];
  const disks = samples
    .map((each) => amountOf(DISK, entry(each.node.status?.allocatable, DISK) ?? '0'))
    .filter(Boolean);
  const node: Node = {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: {
      name: nodeNameStemOf(name),
      labels: { [OS]: 'linux', [ARCH]: 'amd64', ...(zone && { [ZONE]: zone }), ...labels },
    },
    spec: { taints },
    status: {
      allocatable: {
        pods: '110',
        ...(disks.length > 0 && { [DISK]: `${Math.min(...disks)}` }),
        ...allocatable,
      },
    },
  };
  const csiNode = samples.find((each) => each.csiNode)?.csiNode;
  return { node, csiNode, slices: [], capacities: [], daemonPods: daemonPodsFor(node, daemonsOf(world)) };
}

export function capacityOf({ status }: Node, resource: string): number {
  return resource === 'nodes'
    ? 1
    : amountOf(resource, entry(status?.capacity ?? status?.allocatable, resource) ?? '0');
}

/** How many more such nodes each limit on the whole cluster allows. */
export function roomUnder(
  { limits }: Flags,
  node: Node,
  cluster: Cluster,
): [resource: string, nodes: number][] {
  return [...limits].map(([resource, limit]) => {
    const used = cluster.list('Node').reduce((sum, each) => sum + capacityOf(each, resource), 0);
    return [resource, Math.max(Math.floor((limit - used) / capacityOf(node, resource)), 0)];
  });
}

/** Why the autoscaler passes over the group for now, as a clause. */
export function whyPassedOver(
  { status: { health, scaleUp } }: NodeGroup,
  cluster: Cluster,
): string | undefined {
  if (isScaledToZero(AUTOSCALERS, cluster)) return "the autoscaler's own Deployment has 0 replicas";
  if (isClusterUnhealthy(statusMapOf(cluster)!))
    return "too many of the cluster's nodes are not ready, so the autoscaler has halted";
  if (health.status === 'Unhealthy') return 'too many of its nodes are not ready';
  if (scaleUp?.status !== 'Backoff') return undefined;
  const { errorCode, errorMessage = errorCode } = scaleUp.backoffInfo ?? {};
  return `its last scale-up failed${errorMessage ? ` (${errorMessage})` : ''}, and the autoscaler is backing off`;
}
