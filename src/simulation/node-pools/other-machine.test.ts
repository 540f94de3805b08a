import { expect, it } from 'vitest';
import { host } from '../../../test/support/simulation.js';
import type { Node } from '../../api/generated/types.js';
import { ARCH, ZONE } from '../../api/objects/labels.js';
import { Cluster } from '../../cluster/cluster.js';
import { onMachine } from './other-machine.js';

const ARM_TAINT = { key: ARCH, value: 'arm64', effect: 'NoSchedule' };
const GKE = { 'cloud.google.com/gke-nodepool': 'general' };

function moved(labels: object, to: string, taints: object[] = []) {
  const cluster = new Cluster([]);
  cluster.machines = {
    machines: ['amd64', 'arm64'].map((name) => ({
      name,
      labels: { [ARCH]: name },
      capacity: { cpu: '4' },
      offerings: [{ zone: 'a', capacityType: 'on-demand' }],
    })),
  };
  const node = host('n1', '4', labels, { taints }) as Node;
  return onMachine({ node, slices: [], capacities: [], daemonPods: [] }, to, cluster).node;
}

it.each([
  [{ ...GKE, [ARCH]: 'amd64' }, [], 'arm64', [ARM_TAINT]],
  [{ ...GKE, [ARCH]: 'arm64' }, [ARM_TAINT], 'amd64', []],
  [{ [ARCH]: 'amd64' }, [], 'arm64', []],
])('a node with %j and %j has on %s the taints %j', (labels, taints, to, expected) => {
  expect(moved(labels, to, taints).spec?.taints).toEqual(expected);
});

it("a machine must be offered in the node's zone, unless AKS has put the node in none", () => {
  expect(() => moved({ [ZONE]: 'b' }, 'amd64')).toThrow('in zone b');
  expect(moved({ [ZONE]: '0' }, 'amd64').metadata.labels).toMatchObject({ [ZONE]: '0' });
});
