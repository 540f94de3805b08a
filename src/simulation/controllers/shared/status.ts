/** What the workload controllers share: when their objects give them work, and how they write a status. */
import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '../../../api/objects/field-patterns.js';
import { withEntries } from '../../../api/objects/plain-data.js';
import type { KubeObject } from '../../../api/objects/objects.js';
import type { Change } from '../../../cluster/cluster.js';
import type { World } from '../../core/world.js';

type WithStatus = KubeObject & { readonly status?: object };

/** The watch of a controller that needn't hear of its own status updates. */
export function whenSpecChanges<T extends KubeObject & { readonly spec?: unknown }>({
  before,
  after,
}: Change<T>): T[] | undefined {
  return after && after.spec !== before?.spec ? [after] : undefined;
}

/** Sets some fields of the status, if that changes any. An undefined field is dropped. */
export function updateStatus<T extends WithStatus>(
  object: T,
  fields: Partial<NonNullable<T['status']>>,
  world: World,
): void {
  const next = { ...fields, observedGeneration: object.metadata.generation };
  if (!object.status || !holdsAll(object.status, next))
    world.update({ ...object, status: withEntries(object.status ?? {}, next) });
}

/** Most fields are counts, which need no deep comparison. */
function holdsAll(status: object, fields: object): boolean {
  for (const key in fields) {
    const [was, is] = [(status as Fields)[key], (fields as Fields)[key]];
    if (was !== is && (typeof is !== 'object' || !isDeepStrictEqual(was, is))) return false;
  }
  return true;
}
