/** A worker thread's program. It keeps a copy of the cluster, and answers each order with one reply. */
import { parentPort, workerData } from 'node:worker_threads';
import type { Manifest } from '../api/manifest.js';
import type { KubeObject } from '../api/objects.js';
import { Cluster } from '../cluster/cluster.js';
import { DEFAULT_CONFIG } from '../scheduler/config.js';
import { readSchedulerConfig } from '../scheduler/configuration/read.js';
import { type Failure, failureOf } from './failure.js';
import { type JobName, JOBS } from './jobs.js';
import type { Update } from './object-store.js';

export interface Setup {
  /** As written, since the rules that it selects can't cross threads. The main thread has checked it. */
  readonly schedulerConfig?: Manifest;
}

export type Order =
  /** The JSON of a list of updates. */
  | { readonly type: 'update'; readonly json: string }
  | { readonly type: 'job'; readonly name: JobName; readonly input: unknown };

export type Reply =
  { readonly type: 'done'; readonly output: unknown } | ({ readonly type: 'failed' } & Failure);

const { schedulerConfig } = workerData as Setup;
const config = schedulerConfig ? readSchedulerConfig(schedulerConfig, () => {}) : DEFAULT_CONFIG;
const cluster = new Cluster();
const byKey = new Map<string, KubeObject>();

function update([key, object]: Update): void {
  const before = byKey.get(key);
  if (object) {
    byKey.set(key, object);
    cluster.put(object);
  } else if (before) {
    byKey.delete(key);
    cluster.remove(before);
  }
}

function obey(order: Order): unknown {
  if (order.type === 'job') return JOBS[order.name](order.input as never, { cluster, config });
  return (JSON.parse(order.json) as Update[]).forEach(update);
}

parentPort?.on('message', (order: Order) => {
  const reply = (message: Reply): void => parentPort?.postMessage(message);
  try {
    reply({ type: 'done', output: obey(order) });
  } catch (error) {
    reply({ type: 'failed', ...failureOf(error) });
  }
});
