/** Does `berth schedule` keep anything of pods that are gone? Usage: npm run bench:memory [-- PODS] */
import type { Named } from '../test/support/admin.js';
import { ControlPlane } from '../test/support/control-plane.js';
import { addNode, install, podFor, SCHEDULED, startReplica } from '../test/support/live-scheduler.js';
import { container } from '../test/support/objects.js';
import { eventually } from '../test/support/wait.js';

const PODS = Number(process.argv[2] ?? 20_000);
const WAVE = 500;
/** One pod in this many fits nowhere. */
const MISFIT_EVERY = 20;
const MIB = 2 ** 20;
/** Less than one small object for each pod. */
const ALLOWED_BYTES_PER_POD = 100;

const REPORT_HEAP = `process.on('SIGUSR2', () => { gc(); console.log('heap', process.memoryUsage().heapUsed) })`;

const plane = await ControlPlane.start();
const { admin } = plane;
const replica = await startReplica(plane, await install(plane), {
  flags: ['--no-leader-elect'],
  nodeFlags: ['--expose-gc', `--import=data:text/javascript,${REPORT_HEAP}`],
});

async function liveHeap(): Promise<number> {
  const reports = (): string[] => replica.daemon.log().match(/(?<=^heap )\d+/gm) ?? [];
  const before = reports().length;
  replica.daemon.signal('SIGUSR2');
  return Number(await eventually('the heap', () => reports()[before]));
}

/** Each wave is a new workload, with labels, a selector and requests of its own. */
async function wave(first: number): Promise<void> {
  const labels = { app: `app-${first}` };
  const spread = {
    maxSkew: 5,
    topologyKey: 'zone',
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: labels },
  };
  const create = (_: unknown, index: number): Promise<Named> => {
    const cpu = index % MISFIT_EVERY === 0 ? '100' : `${10 + ((first / WAVE) % 50)}m`;
    const pod = podFor(`pod-${first + index}`, {
      containers: [container({ cpu })],
      topologySpreadConstraints: [spread],
    });
    return admin.create({ ...pod, metadata: { ...pod.metadata, labels } });
  };
  const pods = await Promise.all(Array.from({ length: WAVE }, create));
  const bound = (first + WAVE) * (1 - 1 / MISFIT_EVERY);
  await eventually('the bindings', async () => (await replica.metric(SCHEDULED)) >= bound);
  await Promise.all(
    pods.map(({ metadata }) => admin.delete({ kind: 'Pod', metadata }, { gracePeriodSeconds: 0 })),
  );
}

try {
  await Promise.all(
    Array.from({ length: 20 }, (_, index) =>
      addNode(plane, `node-${index}`, { labels: { zone: `z${index % 4}` } }),
    ),
  );
  const heaps: number[] = [];
  console.log('  pods  heap after GC  resident');
  for (let done = WAVE; done <= PODS; done += WAVE) {
    await wave(done - WAVE);
    if (done % (4 * WAVE) !== 0) continue;
    // Events are paced, and hold their notes until they are sent.
    const regarding = `/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3Dpod-${done - 1}`;
    await eventually(
      'the events',
      async () => (await admin.request<{ items: unknown[] }>('GET', regarding)).items.length,
    );
    heaps.push(await liveHeap());
    const cells = [heaps.at(-1)!, await replica.metric('process_resident_memory_bytes')].map(
      (bytes) => `${(bytes / MIB).toFixed(1)} MiB`,
    );
    console.log(`${String(done).padStart(6)}${cells[0]!.padStart(15)}${cells[1]!.padStart(11)}`);
  }
  // The first half warms up the compiler and the bounded caches.
  const growth = (heaps.at(-1)! - heaps[Math.floor((heaps.length - 1) / 2)]!) / (PODS / 2);
  console.log(`Over the second half the heap grew by ${growth.toFixed(0)} bytes a pod.`);
  process.exitCode = growth < ALLOWED_BYTES_PER_POD ? 0 : 1;
} finally {
  await replica.daemon.stop();
  await plane.stop();
}
