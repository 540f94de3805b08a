/** A node like one that exists, on a machine of another type. */
import { BerthError } from '../../api/error.js';
import type { Node, Taint } from '../../api/generated/types.js';
import { ARCH, INSTANCE_TYPE, ZONE } from '../../api/objects/labels.js';
import { labelOf } from '../../api/objects/objects.js';
import { pickLabels, type Labels } from '../../api/objects/selectors.js';
import { nearestName } from '../../api/schema/nearest.js';
import type { Cluster } from '../../cluster/cluster.js';
import { DISCOVERED_LABEL, machineNamed, resourcesOf } from './machine-facts.js';
import type { NodeTemplate } from './node-template.js';
import { SampleNodes } from './sample-nodes.js';

/** Labels that the cloud sets by the machine. */
const OF_MACHINE =
  /\/(instance-(?!id)[\w-]+|sku-[\w-]+|machine-family|gke-accelerator[\w-]*|accelerator)$|^(beta\.)?kubernetes\.io\/arch$/;

/** The pool sets its boot disk, whatever the machine. */
const OF_POOL = /^ephemeral-storage$/;
const OF_GPU = /^nvidia\.com\/|\/gke-accelerator/;

/** What AKS has in the zone label of a node that is in no zone. */
const FAULT_DOMAIN = /^\d$/;
const GKE_ARM: Taint = { key: ARCH, value: 'arm64', effect: 'NoSchedule' };

function isOfHardware(key: string): boolean {
  return OF_MACHINE.test(key) || DISCOVERED_LABEL.test(key);
}

/** A node of that type shows best what it is like. Without one, the machines file must list it. */
export function onMachine(template: NodeTemplate, name: string, cluster: Cluster): NodeTemplate {
  const { node } = template;
  const samples = cluster.index(SampleNodes).templates;
  const sample = samples.find((each) => labelOf(each.node, INSTANCE_TYPE) === name);
  const machine = machineNamed(name, cluster);
  const own = sample?.node.status ?? (machine && resourcesOf(machine));
  if (!own) {
    const known = [
      ...samples.flatMap((each) => labelOf(each.node, INSTANCE_TYPE) ?? []),
      ...(cluster.machines.machines ?? []).map((each) => each.name),
    ];
    const meant = nearestName(name, known);
    throw new BerthError(
      'usage',
      `no node is a ${name}, and --machines lists none${meant ? `; did you mean ${meant}?` : ''}`,
    );
  }
  const zone = labelOf(node, ZONE);
  if (zone && !FAULT_DOMAIN.test(zone) && machine?.offerings?.every((each) => (each.zone ?? zone) !== zone))
    throw new BerthError(
      'usage',
      `--machines doesn't offer ${name} in zone ${zone}, where ${node.metadata.name} is`,
    );
  // On Google Cloud a GPU is attached to an N1 machine by its pool.
  const keepsGpus = [name, labelOf(node, INSTANCE_TYPE)].every((each) => each?.startsWith('n1-'));
  const isPools = (key: string): boolean => OF_POOL.test(key) || (keepsGpus && OF_GPU.test(key));
  const merged = (old: Labels | undefined, next: Labels | undefined): Labels => ({
    ...pickLabels(next, (key) => !(keepsGpus && OF_GPU.test(key))),
    ...pickLabels(old, isPools),
  });
  const labels: Labels = {
    ...pickLabels(node.metadata.labels, (key) => !isOfHardware(key) || key === ARCH),
    ...merged(node.metadata.labels, {
      ...machine?.labels,
      ...pickLabels(sample?.node.metadata.labels, isOfHardware),
    }),
    [INSTANCE_TYPE]: name,
  };
  const status = {
    ...own,
    capacity: merged(node.status?.capacity, own.capacity),
    allocatable: merged(node.status?.allocatable, own.allocatable),
  };
  return {
    ...template,
    node: { ...node, metadata: { ...node.metadata, labels }, spec: specFor(node, labels[ARCH]), status },
    slices: keepsGpus ? template.slices : (sample?.slices ?? []),
  };
}

/** GKE taints its Arm nodes. */
function specFor(node: Node, arch: string | undefined): Node['spec'] {
  if (!labelOf(node, 'cloud.google.com/gke-nodepool') || arch === labelOf(node, ARCH)) return node.spec;
  const others = (node.spec?.taints ?? []).filter(({ key }) => key !== GKE_ARM.key);
  return { ...node.spec, taints: arch === GKE_ARM.value ? [...others, GKE_ARM] : others };
}
