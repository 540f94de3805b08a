/** The work that runs on a worker thread. Each job leaves the thread's cluster as it found it. */
import type { Cluster } from '../cluster/cluster.js';
import type { SchedulerConfig } from '../scheduler/config.js';
import { type CheckOptions, checkStatus } from '../status/check.js';
import type { StatusResult } from '../status/result.js';
import { placeOnCluster } from '../stellar/on-cluster.js';
import type { StellarService } from '../stellar/service.js';
import { CallError } from './failure.js';
import { encodeNodes } from './stellar-answer.js';
import { statusOptionsOf } from './status-messages.js';

export interface Held {
  readonly cluster: Cluster;
  readonly config: SchedulerConfig;
}

export const JOBS = {
  schedule(service: StellarService, { cluster, config }: Held): Uint8Array {
    const placement = placeOnCluster(service, cluster, config);
    if (placement.kind === 'no-room') throw new CallError('RESOURCE_EXHAUSTED', placement.explanation);
    return encodeNodes(placement.nodes);
  },

  /** It parses manifests, which can take long. */
  readStatusRequest: statusOptionsOf,

  status(options: CheckOptions, { cluster }: Held): StatusResult {
    return checkStatus(cluster.objects(), options);
  },
};

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobOutput<Name extends JobName> = ReturnType<(typeof JOBS)[Name]>;
