/** A small cluster for operators' kinds, and what a plan makes of them. */
import { BUILT_IN_KINDS } from '../../src/workloads/operated/index.js';
import type { KubeObject } from '../../src/api/objects/objects.js';
import { gpuNodes } from './operated.js';
import { object } from './simulation.js';

export const SETTING = [
  ...gpuNodes(3),
  object('storage.k8s.io/v1', 'StorageClass', 'fast', {
    metadata: { name: 'fast', annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
    provisioner: 'nfs.example.com',
  }),
];

export const RESTRICTED = object('v1', 'Namespace', 'default', {
  metadata: { name: 'default', labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
});
export const SAFE_POD = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
export const SAFE_CONTAINER = {
  ...SAFE_POD,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
};

/** Named `x`, of the first built-in kind that starts so. */
export function described(kindAndGroup: string, spec: object, metadata: object = {}): KubeObject {
  const [, { apiVersion, kind }] = [...BUILT_IN_KINDS].find(([name]) => name.startsWith(kindAndGroup))!;
  return object(apiVersion, kind, 'x', { metadata: { name: 'x', ...metadata }, spec });
}
