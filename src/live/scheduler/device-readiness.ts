/** Devices that must be prepared, as by attaching them to the node, before their pod is bound. */
import type { DeviceRequestAllocationResult, Pod, ResourceClaim } from '../../api/generated/types.js';
import type { Cluster } from '../../cluster/cluster.js';
import { claimsOf, leftOverClaim } from '../../scheduler/rules/devices/claims.js';
import { Outdated } from './writer.js';

/** The devices of a claim that have binding conditions. */
export function conditionalDevices({ status }: ResourceClaim): DeviceRequestAllocationResult[] {
  return status?.allocation?.devices?.results?.filter((each) => each.bindingConditions?.length) ?? [];
}

/** Names a device that the pod still waits for. Throws if one never will be ready. */
export function awaitedDevice(pod: Pod, cluster: Cluster): string | undefined {
  const named = claimsOf(pod, cluster).claims.map(({ claim }) => claim);
  const generated = leftOverClaim(pod, cluster);
  return [...named, ...(generated ? [generated] : [])].flatMap(unreadyDevices)[0];
}

function unreadyDevices(claim: ResourceClaim): string[] {
  const { metadata, status } = claim;
  if (!status?.allocation) throw new Outdated(`claim ${metadata.name} has lost its allocation`);
  return conditionalDevices(claim).flatMap((result) => {
    const name = `device ${result.device} of claim ${metadata.name}`;
    const report = status.devices?.find((each) =>
      (['driver', 'pool', 'device', 'shareID'] as const).every((field) => each[field] === result[field]),
    );
    const holds = (type: string): boolean =>
      report?.conditions?.some((each) => each.type === type && each.status === 'True') ?? false;
    const failure = result.bindingFailureConditions?.find(holds);
    if (failure) throw new Outdated(`${name} can't be prepared: ${failure}`);
    return result.bindingConditions?.every(holds) ? [] : name;
  });
}
