/** Starts the binding or provisioning of a pod's volumes, and waits for the controllers to finish it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { PersistentVolume, PersistentVolumeClaim } from '../../api/generated/types.js';
import {
  annotated,
  annotationOf,
  BOUND_BY_CONTROLLER,
  claimsOf,
  isBound,
  SELECTED_NODE,
} from '../../api/volumes.js';
import { reaches } from '../../scheduler/rules/volumes/sites.js';
import type { Access, Placement, Step } from './binding.js';
import type { Mirror } from './mirror.js';
import { Outdated } from './writer.js';

const POLL_MS = 50;

/** A volume stays promised to its claim even if the pod fails: the binder may have acted already. */
export function bindVolume({ mirror, writer }: Access, volume: PersistentVolume): Step {
  const { claimRef } = volume.spec;
  const patch = (current: PersistentVolume): { metadata: object; spec: object } | undefined => {
    const holder = current.spec.claimRef;
    if (holder?.uid && holder.uid === claimRef?.uid) return undefined;
    const isNamedForIt =
      !holder?.uid && holder?.name === claimRef?.name && holder?.namespace === claimRef?.namespace;
    if (holder && !isNamedForIt) throw new Outdated(`volume ${volume.metadata.name} went to another claim`);
    return { metadata: holder ? {} : { annotations: { [BOUND_BY_CONTROLLER]: 'yes' } }, spec: { claimRef } };
  };
  return {
    write: () => writer.update(volume, { patch }),
    undo: () => writer.refresh(volume),
    forget: mirror.assume(volume, (known) =>
      known.spec.claimRef?.uid ? known : { ...known, spec: { ...known.spec, claimRef } },
    ),
  };
}

export function provisionVolume(
  { mirror, writer }: Access,
  claim: PersistentVolumeClaim,
  nodeName: string,
): Step {
  const selected = { [SELECTED_NODE]: nodeName };
  const patch = ({ metadata }: PersistentVolumeClaim): { metadata: object } | undefined => {
    const chosen = metadata.annotations?.[SELECTED_NODE];
    if (chosen && chosen !== nodeName)
      throw new Outdated(`claim ${metadata.name} is being provisioned for ${chosen}`);
    return chosen ? undefined : { metadata: { annotations: selected } };
  };
  const forget = mirror.assume(claim, (known) =>
    annotationOf(known, SELECTED_NODE) ? known : annotated(known, selected),
  );
  return {
    async write() {
      await writer.update(claim, { patch });
      // From here on the server's word counts: a provisioner that fails takes the annotation off.
      forget();
    },
    undo: () => writer.refresh(claim),
    forget,
  };
}

/** Whether the claim is ready for a pod on this node. Throws if it never will be. */
function isReady(mirror: Mirror, { pod, nodeName, reservations }: Placement, name: string): boolean {
  const { cluster } = mirror;
  const claim = cluster.get('PersistentVolumeClaim', pod.metadata.namespace, name);
  if (!claim) throw new Outdated(`claim ${name} was deleted`);
  const { uid } = claim.metadata;
  const volume = cluster.get('PersistentVolume', undefined, claim.spec.volumeName ?? '');
  if (volume && isBound(claim)) {
    if (reaches(cluster.get('Node', undefined, nodeName)!, volume)) return true;
    throw new Outdated(
      `claim ${name} got volume ${volume.metadata.name}, which node ${nodeName} can't reach`,
    );
  }
  const promised = reservations
    .flatMap((each) => (each.kind === 'bind-volume' ? each.object : []))
    .find(({ spec }) => spec.claimRef?.uid === uid);
  if (promised) {
    if (mirror.known(promised)?.spec.claimRef?.uid === uid) return false;
    throw new Outdated(`volume ${promised.metadata.name} is no longer promised to claim ${name}`);
  }
  if (claim.spec.volumeName || annotationOf(claim, SELECTED_NODE) === nodeName) return false;
  throw new Outdated(`provisioning failed for claim ${name}`);
}

/** `check` throws to end the wait. */
export async function awaitVolumes(mirror: Mirror, placement: Placement, check: () => void): Promise<void> {
  const { pod, patience } = placement;
  const deadline = performance.now() + patience.seconds * 1000;
  for (
    let waiting = claimsOf(pod).map(({ name }) => name);
    ;
    await sleep(POLL_MS, undefined, { signal: patience.signal })
  ) {
    check();
    waiting = waiting.filter((name) => !isReady(mirror, placement, name));
    if (waiting.length === 0) return;
    if (performance.now() > deadline)
      throw new Outdated(`claim ${waiting[0]} was not bound within ${patience.seconds} s`);
  }
}
