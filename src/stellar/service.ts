/** What placement reads of Stellar's messages. */
import { BerthError } from '../api/error.js';

export interface StellarNode {
  readonly id: string;
  readonly address: string;
  readonly labels: Readonly<Record<string, string>>;
}

export interface Preference {
  readonly nodeIds: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
}

export interface StellarService {
  readonly name: string;
  /** Each is `KEY=VALUE`. */
  readonly labels: readonly string[];
  readonly replicas: bigint;
  readonly placementPreference?: Preference;
}

const MAX_SERVICE_REPLICAS = 100_000;

export function replicasOf({ replicas }: StellarService): number {
  if (replicas <= MAX_SERVICE_REPLICAS) return Number(replicas) || 1;
  throw new BerthError(
    'limit-exceeded',
    `service.replicas is ${replicas}, and the limit is ${MAX_SERVICE_REPLICAS}`,
  );
}

/** Undefined if every node is a candidate. */
export function preferenceOf({ placementPreference: preference }: StellarService): Preference | undefined {
  const narrows = preference && (preference.nodeIds.length > 0 || Object.keys(preference.labels).length > 0);
  return narrows ? preference : undefined;
}
