/** The custom kinds whose pods Berth plans: the built-in ones, and those that a user describes. */
import { groupKindOf } from '../../api/objects/objects.js';
import { describedKind } from './described.js';
import { type KindDescription, readKinds } from './description.js';
import { ARGO } from './descriptions/argo.js';
import { BATCH } from './descriptions/batch.js';
import { elasticsearch } from './descriptions/elasticsearch.js';
import { KAFKA } from './descriptions/kafka.js';
import { KSERVE } from './descriptions/kserve.js';
import { KUBEFLOW } from './descriptions/kubeflow.js';
import { MONITORING } from './descriptions/monitoring.js';
import { postgres } from './descriptions/postgres.js';
import { RAY } from './descriptions/ray.js';
import { SERVING } from './descriptions/serving.js';
import { jobSet } from './job-set.js';
import type { ObjectType, OperatedKind } from './kind.js';
import { leaderWorkerSet } from './leader-worker-set.js';

/** By kind and API group, as `groupKindOf` spells them. */
export type OperatedKinds = ReadonlyMap<string, OperatedKind>;

const DESCRIPTIONS = [
  ARGO,
  BATCH,
  elasticsearch,
  KAFKA,
  KSERVE,
  KUBEFLOW,
  MONITORING,
  postgres,
  RAY,
  SERVING,
].flat();

const byGroupKind = (kinds: readonly OperatedKind[]): OperatedKinds =>
  new Map(kinds.map((kind) => [groupKindOf(kind), kind]));

export const BUILT_IN_KINDS = byGroupKind([leaderWorkerSet, jobSet, ...DESCRIPTIONS.map(describedKind)]);

/** A user's description takes the place of a built-in one. A program's is checked as a file's is. */
export function operatedKindsOf(descriptions: readonly KindDescription[] = []): OperatedKinds {
  if (descriptions.length === 0) return BUILT_IN_KINDS;
  const { kinds } = readKinds({ value: { kinds: structuredClone(descriptions) } });
  return byGroupKind([...BUILT_IN_KINDS.values(), ...kinds.map(describedKind)]);
}

/** All that must be read of a cluster to plan these kinds. */
export function typesBehind(
  kinds: Iterable<Pick<OperatedKind, 'apiVersion' | 'kind' | 'via' | 'uses'>>,
): ObjectType[] {
  return [...kinds].flatMap(({ apiVersion, kind, via, uses }) => [{ apiVersion, kind }, ...via, ...uses]);
}
