/** The objects that an operator makes beside its pods. Its budgets follow the workload, and the rest are made once. */
import type { PodDisruptionBudget } from '../../../api/generated/types.js';
import { isKind, type KubeObject } from '../../../api/objects/objects.js';
import { semanticallyEqual } from '../../../api/schema/model.js';
import type { World } from '../../core/world.js';
import { createPart, partOf } from './parts.js';

export function keepParts(
  earlier: readonly KubeObject[],
  wanted: readonly KubeObject[],
  workload: KubeObject,
  world: World,
): void {
  const { cluster } = world;
  const parts = wanted.map((object) => partOf(workload, object));
  const [was, is] = [budgetsAmong(earlier.map((object) => partOf(workload, object))), budgetsAmong(parts)];
  for (const [name, before] of was) {
    const [current, after] = [
      cluster.get('PodDisruptionBudget', workload.metadata.namespace, name),
      is.get(name),
    ];
    if (current && !after) world.delete(current);
    if (current && after && !semanticallyEqual('PodDisruptionBudgetSpec', before.spec, after.spec))
      world.update({ ...current, spec: after.spec });
  }
  for (const part of parts) {
    // A budget that was due before and isn't there has been turned off in the operator.
    const wasDue = isKind(part, 'PodDisruptionBudget') && was.has(part.metadata.name);
    if (!wasDue && !cluster.current(part)) createPart(part, world);
  }
}

function budgetsAmong(parts: readonly KubeObject[]): Map<string, PodDisruptionBudget> {
  return new Map(
    parts.flatMap((part) => (isKind(part, 'PodDisruptionBudget') ? [[part.metadata.name, part]] : [])),
  );
}
