/**
 * Carries out a placement. Devices and volumes are secured first and the Binding comes last, so a scheduler
 * that dies at any point leaves a pending pod, and never a bound one that lacks what it needs.
 */
import type { Pod } from '../../api/generated/types.js';
import { boundTo, isPending } from '../../api/pods.js';
import type { Reservation } from '../../scheduler/rule.js';
import { createClaim, reserveClaim } from './claims.js';
import type { Mirror } from './mirror.js';
import { awaitVolumes, bindVolume, provisionVolume } from './volumes.js';
import { Outdated, type Writer } from './writer.js';

export interface Access {
  readonly mirror: Mirror;
  readonly writer: Writer;
}

/** A reservation, already assumed in the mirror. */
export interface Step {
  write(): Promise<unknown>;
  /** Runs after a failure, if `write` was begun. It leaves the mirror knowing what the server has. */
  undo(): Promise<unknown>;
  /** Ends the assumption. */
  readonly forget: () => void;
}

export interface Placement {
  readonly pod: Pod;
  readonly nodeName: string;
  readonly reservations: readonly Reservation[];
  /** When to stop waiting for volumes. */
  readonly patience: { readonly seconds: number; readonly signal: AbortSignal };
}

function assume(access: Access, { pod, nodeName }: Placement, reservation: Reservation): Step {
  switch (reservation.kind) {
    case 'reserve-claim':
      return reserveClaim(access, pod, reservation.object);
    case 'create-claim':
      return createClaim(access, pod, reservation.object, reservation.status);
    case 'bind-volume':
      return bindVolume(access, reservation.object);
    case 'provision-volume':
      return provisionVolume(access, reservation.object, nodeName);
  }
}

/** All is assumed before this returns, so the next decision counts on it. If it rejects, all has been undone. */
export async function bind(access: Access, placement: Placement): Promise<void> {
  const { mirror, writer } = access;
  const { pod, nodeName } = placement;
  const { name, namespace, uid } = pod.metadata;
  const steps = placement.reservations.map((reservation) => assume(access, placement, reservation));
  const forgetPod = mirror.assume(
    pod,
    (known) => boundTo(known, nodeName),
    (known) => Boolean(known.spec.nodeName),
  );

  function assertStillWanted(): void {
    const known = mirror.known(pod);
    if (!known || !isPending(known)) throw new Outdated('the pod no longer needs a node');
    if (!mirror.cluster.get('Node', undefined, nodeName)) throw new Outdated(`node ${nodeName} was deleted`);
  }

  const begun: Step[] = [];
  try {
    for (const step of steps) {
      assertStillWanted();
      begun.push(step);
      await step.write();
    }
    if (steps.length > 0) await awaitVolumes(mirror, placement, assertStillWanted);
    assertStillWanted();
    await writer.createSubresource(pod, 'binding', {
      metadata: { name, namespace, uid },
      target: { kind: 'Node', name: nodeName },
    });
  } catch (error) {
    const current = await writer.refresh(pod);
    // The Binding was stored, and only its answer was lost.
    if (current?.metadata.uid === uid && current?.spec.nodeName === nodeName) return;
    // What can't be undone now stays reserved for this pod, whose next attempt uses it or releases it.
    await Promise.allSettled(begun.map((step) => step.undo()));
    forgetPod();
    throw error;
  } finally {
    for (const step of steps) step.forget();
  }
}
