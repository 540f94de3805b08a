/** Small objects for tests of device allocation. */
import type {
  Device,
  DeviceClass,
  DeviceClassSpec,
  DeviceConstraint,
  DeviceRequest,
  ExactDeviceRequest,
  ResourceClaim,
  ResourceClaimSpec,
  ResourceSlice,
  ResourceSliceSpec,
} from '../../src/api/generated/types.js';

export const DRIVER = 'gpu.example.com';
const apiVersion = 'resource.k8s.io/v1';

export function attribute(name: string): string {
  return `device.attributes["${DRIVER}"].${name}`;
}

export function deviceClass(spec: DeviceClassSpec = {}): DeviceClass {
  const selectors = [{ cel: { expression: `device.driver == "${DRIVER}"` } }];
  return { apiVersion, kind: 'DeviceClass', metadata: { name: 'gpu' }, spec: { selectors, ...spec } };
}

/** A pool of one slice, on the node of the same name. */
export function slice(
  name: string,
  devices: readonly Device[],
  spec: Partial<ResourceSliceSpec> = {},
): ResourceSlice {
  const pool = { name, generation: 1, resourceSliceCount: 1 };
  return {
    apiVersion,
    kind: 'ResourceSlice',
    metadata: { name },
    spec: { driver: DRIVER, nodeName: name, pool, devices, ...spec },
  };
}

export function request(
  name: string,
  exactly: Partial<ExactDeviceRequest> = {},
  ...expressions: string[]
): DeviceRequest {
  const selectors = expressions.map((expression) => ({ cel: { expression } }));
  return { name, exactly: { deviceClassName: 'gpu', selectors, ...exactly } };
}

export function claimSpec(
  requests: readonly DeviceRequest[],
  constraints: readonly DeviceConstraint[] = [],
): ResourceClaimSpec {
  return { devices: { requests, constraints } };
}

export function claim(
  name: string,
  spec: ResourceClaimSpec,
  status?: ResourceClaim['status'],
): ResourceClaim {
  return {
    apiVersion,
    kind: 'ResourceClaim',
    metadata: { name, namespace: 'default', uid: `claim-${name}` },
    spec,
    status,
  };
}

export function gpus(count: number, memory = '80Gi', rest: Partial<Device> = {}): Device[] {
  return Array.from({ length: count }, (_, index) => ({
    name: `gpu-${index}`,
    attributes: { index: { int: index } },
    capacity: { memory: { value: memory } },
    ...rest,
  }));
}
