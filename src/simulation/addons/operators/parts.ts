/** What every operator does with the objects that it makes. */
import type { Pod, PodAffinityTerm } from '../../../api/generated/types.js';
import {
  displayName,
  type FieldPath,
  formatPath,
  type KubeObject,
  refTo,
} from '../../../api/objects/objects.js';
import { valueAt, withField } from '../../../api/objects/plain-data.js';
import { REQUIRED } from '../../../api/objects/selectors.js';
import type { Refuse } from '../../../api/schema/decode.js';
import { withDefaults } from '../../../api/schema/defaults.js';
import { controlledBy } from '../../../cluster/owners.js';
import { type Denial, isDenial } from '../../core/denial.js';
import type { World } from '../../core/world.js';

class Invalid extends Error {
  readonly path: FieldPath;

  constructor(path: FieldPath, problem: string) {
    super(`${formatPath(path)} ${problem}`);
    this.path = path;
  }
}

/** The API server's refusal, if the check finds a fault. */
export function invalidity(check: (refuse: Refuse) => void): Denial | undefined {
  try {
    check((path, problem) => {
      throw new Invalid(path, problem);
    });
    return undefined;
  } catch (error) {
    if (!(error instanceof Invalid)) throw error;
    return { kind: 'invalid', path: error.path, message: error.message, summary: error.message };
  }
}

/** In its owner's namespace, and with its defaults. */
export function partOf<T extends KubeObject>(owner: KubeObject, object: T): T {
  const { namespace } = owner.metadata;
  return withDefaults({
    ...object,
    metadata: { ...object.metadata, namespace, ownerReferences: [controlledBy(owner)] },
  });
}

export function withoutOwners<T extends KubeObject>(object: T): T {
  return withField(object, ['metadata', 'ownerReferences'], undefined);
}

/** False if it is refused, which is noted against the object that is being reconciled. */
export function createPart(part: KubeObject, world: World, fault?: Denial): boolean {
  const message = `there is already a ${displayName(refTo(part))} that isn't its own`;
  const denial = world.cluster.current(part)
    ? { kind: 'name-taken' as const, message, summary: message }
    : fault;
  return !isDenial(denial ? world.deny(part.kind, denial) : world.create(part));
}

/** Keeps the pods that share the label's value in one domain, and those with another value out of it. */
export function withOwnDomain(pod: Pod, key: string, value: string, topologyKey: string): Pod {
  const append = (target: Pod, field: string, ...matchExpressions: object[]): Pod => {
    const path = ['spec', 'affinity', field, REQUIRED];
    const terms = (valueAt(target, path) ?? []) as PodAffinityTerm[];
    return withField(target, path, [...terms, { topologyKey, labelSelector: { matchExpressions } }]);
  };
  const together = append(pod, 'podAffinity', { key, operator: 'In', values: [value] });
  return append(
    together,
    'podAntiAffinity',
    { key, operator: 'Exists' },
    { key, operator: 'NotIn', values: [value] },
  );
}

/** Ends a workload that runs to completion, as its operator would. */
export function failWorkload(workload: KubeObject, why: string, world: World): void {
  const object = refTo(workload);
  world.notes.warn({ kind: 'job-fails', object, message: `${displayName(object)} fails for good: ${why}` });
  world.update(
    withField(workload, ['status', 'conditions'], [{ type: 'Failed', status: 'True', message: why }]),
  );
}
