/** Labels that Kubernetes gives a meaning. */
export const HOSTNAME = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';
export const REGION = 'topology.kubernetes.io/region';
export const POD_TEMPLATE_HASH = 'pod-template-hash';
